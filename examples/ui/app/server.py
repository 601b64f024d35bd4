"""Waypoint Supply, the demo's application under test: python app/server.py [--port N]"""

import argparse
import hmac
import json
import os
import re
import secrets
from contextlib import suppress
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pages
from shop import COUPON_PERCENT, PRODUCTS, SHIPPING_CENTS, Account, Shop

HERE = Path(__file__).parent


def secret(name: str) -> str:
    """From the environment, else the dummy value in .env.example."""
    lines = (HERE.parent / ".env.example").read_text(encoding="utf-8").splitlines()
    dummies = dict(line.split("=", 1) for line in lines if line.startswith("ROADTEST_"))
    return os.environ.get(f"ROADTEST_SECRET_{name}") or dummies[f"ROADTEST_SECRET_{name}"]


def is_secret(name: str, given: str) -> bool:
    return hmac.compare_digest(given.encode(), secret(name).encode())


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    shop = Shop()
    sessions: dict[str, str] = {}
    messages: dict[str, str] = {}
    """What the next page of a session says, once."""

    def do_GET(self) -> None:
        url, account = urlsplit(self.path), self.account
        if url.path == "/style.css":
            self.send(200, (HERE / "static/style.css").read_bytes(), "text/css")
        elif url.path == "/login":
            self.show("Sign in", pages.fill("login", error=""))
        elif account is None:
            self.go_to("/login")
        elif url.path == "/":
            self.show("Products", pages.products(dict(parse_qsl(url.query)).get("q", "")))
        elif url.path == "/cart":
            self.show("Your cart", pages.cart(account))
        elif url.path == "/checkout":
            self.show("Checkout", pages.checkout())
        elif url.path == "/orders":
            self.show("Your orders", pages.orders(account))
        else:
            self.show("Not found", pages.fill("empty", text="There is no such page"), 404)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        form, account = dict(parse_qsl(body.decode(errors="replace"))), self.account
        if match := re.fullmatch(r"/api/users/([^/]+)/reset", self.path):
            self.reset_user(match[1])
        elif self.path == "/login":
            self.sign_in(form.get("username", ""), form.get("password", ""))
        elif account is None or self.path == "/logout":
            self.sessions.pop(self.session, None)
            self.go_to("/login")
        elif self.path == "/cart/add" and (sku := form.get("sku", "")) in PRODUCTS:
            account.cart[sku] = account.cart.get(sku, 0) + 1
            self.go_to("/", f"{PRODUCTS[sku].name} added to your cart")
        elif self.path == "/cart/coupon":
            account.percent_off = COUPON_PERCENT.get(form.get("code", "").upper(), 0)
            self.go_to("/cart", "Coupon applied" if account.percent_off else "Unknown coupon")
        elif self.path == "/cart/empty":
            account.empty_cart()
            self.go_to("/cart")
        elif self.path == "/checkout":
            self.check_out(account, form)
        else:
            self.send_json(404, error="There is no such route.")

    def reset_user(self, user: str) -> None:
        if not is_secret("ADMIN_API_KEY", self.headers.get("X-Api-Key", "")):
            self.send_json(401, error="X-Api-Key is missing or wrong.")
        elif user not in self.shop.accounts:
            self.send_json(404, error="There is no such user.")
        else:
            self.shop.reset(user)
            self.send_json(200, reset=user)

    def sign_in(self, user: str, password: str) -> None:
        if user not in self.shop.accounts or not is_secret("SHOP_PASSWORD", password):
            self.show("Sign in", pages.fill("login", error="Wrong username or password"))
            return
        session = secrets.token_hex(16)
        self.sessions[session], self.messages[session] = user, f"Welcome back, {user}"
        cookie = f"session={session}; HttpOnly; Path=/; SameSite=Lax"
        self.send(303, headers={"Location": "/", "Set-Cookie": cookie})

    def check_out(self, account: Account, form: dict[str, str]) -> None:
        if not account.cart:
            self.go_to("/cart")
        elif not form.get("name") or form.get("country") not in SHIPPING_CENTS:
            self.show("Checkout", pages.checkout("Please enter a name and a country"))
        elif "terms" not in form:
            self.show("Checkout", pages.checkout("Please accept the terms"))
        else:
            self.shop.place_order(account, form["name"], form["country"])
            self.go_to("/orders", "Thank you for your order")

    @property
    def session(self) -> str:
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("session")
        return cookie.value if cookie else ""

    @property
    def account(self) -> Account | None:
        return self.shop.accounts.get(self.sessions.get(self.session, ""))

    def show(self, title: str, body: pages.Html, status: int = 200) -> None:
        user, message = self.sessions.get(self.session, ""), self.messages.pop(self.session, "")
        self.send(status, pages.page(title, body, user, self.account, message).encode())

    def go_to(self, path: str, message: str = "") -> None:
        if message:
            self.messages[self.session] = message
        self.send(303, headers={"Location": path})

    def send_json(self, status: int, **body: str) -> None:
        self.send(status, json.dumps(body).encode(), "application/json")

    def send(
        self,
        status: int,
        body: bytes = b"",
        kind: str = "text/html",
        headers: dict[str, str] | None = None,
    ) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # browsers drop idle connections without a word
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="0, the default, takes a free one")
    server = ThreadingHTTPServer(("127.0.0.1", parser.parse_args().port), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    with suppress(KeyboardInterrupt):
        server.serve_forever()
