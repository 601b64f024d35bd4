"""The demo shop's catalogue, carts and orders. All of it lives in memory."""

import itertools
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Product:
    name: str
    blurb: str
    cents: int
    colour: str
    drawing: str
    """An SVG path on a 24 by 24 grid."""


PRODUCTS = {
    "tent": Product(
        "Ridge Tent", "Sleeps two, weighs 1.6 kg.", 24900, "#dcebdd",
        "M2 20h20M4 20 13 4M20 20 11 4M8.5 20l3.5-6 3.5 6",
    ),
    "pack": Product(
        "Summit Pack", "28 litres for a long day.", 8900, "#fbe5d3",
        "M6 21V10a4 4 0 0 1 4-4h4a4 4 0 0 1 4 4v11zM10 6V3h4v3M9 21v-6h6v6M9 11h6",
    ),
    "lantern": Product(
        "Camp Lantern", "Forty hours on one charge.", 3450, "#fbf1c9",
        "M9 6a3 3 0 0 1 6 0M7 6h10M8 6 7 18h10L16 6M6 21h12v-3H6zM12 10v4",
    ),
    "mug": Product(
        "Enamel Mug", "Survives fire and rocks.", 1200, "#dce7f5",
        "M4 9h12v8a4 4 0 0 1-4 4H8a4 4 0 0 1-4-4zM16 11h1a3 3 0 0 1 0 6h-1M8 3v3M12 3v3",
    ),
}  # fmt: skip
SHIPPING_CENTS = {"Germany": 490, "France": 790, "Norway": 1290}
COUPON_PERCENT = {"TRAIL10": 10}
USERS = ("qa_user_1", "qa_user_2")


@dataclass(frozen=True)
class Order:
    number: int
    recipient: str
    country: str
    cents: int


@dataclass
class Account:
    cart: dict[str, int] = field(default_factory=dict)
    percent_off: int = 0
    orders: list[Order] = field(default_factory=list)

    @property
    def subtotal(self) -> int:
        return sum(PRODUCTS[sku].cents * count for sku, count in self.cart.items())

    @property
    def discount(self) -> int:
        return self.subtotal * self.percent_off // 100

    def empty_cart(self) -> None:
        self.cart, self.percent_off = {}, 0


class Shop:
    def __init__(self) -> None:
        self.accounts = {name: Account() for name in USERS}
        self._numbers = itertools.count(1001)

    def reset(self, user: str) -> None:
        self.accounts[user] = Account()

    def place_order(self, account: Account, recipient: str, country: str) -> Order:
        cents = account.subtotal - account.discount + SHIPPING_CENTS[country]
        account.orders.append(order := Order(next(self._numbers), recipient, country, cents))
        account.empty_cart()
        return order


def euros(cents: int) -> str:
    return f"€{cents / 100:,.2f}"
