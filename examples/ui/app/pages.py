"""Fills the templates. Every value is escaped, unless it is itself a filled template."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

from shop import PRODUCTS, SHIPPING_CENTS, Account, euros

TEMPLATES = Path(__file__).with_name("templates")


class Html(str):
    pass


def fill(template: str, /, **values: object) -> Html:
    text = Template((TEMPLATES / f"{template}.html").read_text(encoding="utf-8"))
    safe = {key: v if isinstance(v, Html) else escape(str(v)) for key, v in values.items()}
    return Html(text.substitute(safe))


def joined(parts: Iterable[Html]) -> Html:
    return Html("".join(parts))


def page(title: str, body: Html, user: str, account: Account | None, message: str) -> Html:
    menu = fill("menu", user=user, count=sum(account.cart.values())) if account else ""
    toast = fill("toast", message=message) if message else ""
    return fill("page", title=title, menu=menu, toast=toast, body=body)


def products(query: str) -> Html:
    cards = joined(
        fill("product", sku=sku, price=euros(product.cents), **vars(product))
        for sku, product in PRODUCTS.items()
        if query.casefold() in product.name.casefold()
    )
    nothing = fill("empty", text=f"Nothing matches {query}")
    return fill("products", query=query, cards=cards or nothing)


def cart(account: Account) -> Html:
    if not account.cart:
        return fill("empty", text="Your cart is empty")
    rows = joined(
        fill("line", name=PRODUCTS[sku].name, count=count, sum=euros(PRODUCTS[sku].cents * count))
        for sku, count in account.cart.items()
    )
    total = euros(account.subtotal - account.discount)
    return fill("cart", rows=rows, discount=euros(account.discount), total=total)


def checkout(error: str = "") -> Html:
    countries = joined(fill("option", text=country) for country in SHIPPING_CENTS)
    return fill("checkout", countries=countries, error=error)


def orders(account: Account) -> Html:
    rows = joined(
        fill("order", total=euros(order.cents), **vars(order)) for order in account.orders
    )
    return fill("orders", rows=rows) if rows else fill("empty", text="No orders yet")
