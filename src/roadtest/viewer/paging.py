"""Long lists, a page at a time."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, tee
from typing import Generic, TypeVar

from aiohttp import web

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: list[T]
    number: int
    first: int
    """The place of the first row in the whole list, from 1."""
    total: int | None
    """None where counting would mean reading everything."""
    has_next: bool


def page_of(
    request: web.Request, rows: Iterable[T], size: int, total: int | None, holding: T | None = None
) -> Page[T]:
    asked = request.query.get("page", "")
    number = max(1, int(asked)) if asked.isdecimal() and len(asked) < 9 else 1
    if holding is not None:
        rows, ahead = tee(rows)
        number = next((n for n, row in enumerate(ahead) if row == holding), 0) // size + 1
    if total is not None:
        number = min(number, max(1, -(-total // size)))
    start = (number - 1) * size
    found = list(islice(rows, start, start + size + 1))
    return Page(found[:size], number, start + 1, total, len(found) > size)
