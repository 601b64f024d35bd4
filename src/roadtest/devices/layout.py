"""How boxes on a screen lie to each other."""

from collections.abc import Iterable
from typing import TypeVar

from roadtest.devices.base import Box

T = TypeVar("T")


def contains(box: Box, point: tuple[float, float]) -> bool:
    return box.x <= point[0] <= box.x + box.width and box.y <= point[1] <= box.y + box.height


def same_row(one: Box, other: Box) -> bool:
    shared = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    return shared > min(one.height, other.height) / 2


def gap_to_field(label: Box, field: Box) -> float | None:
    """How far a field lies right of or below a label; None if it cannot be that label's."""
    if same_row(label, field):
        gap = field.x - (label.x + label.width)
        return max(gap, 0) if gap > -label.height else None
    gap = field.y - (label.y + label.height)
    lined_up = field.x - 2 * label.height <= label.x < field.x + field.width / 2
    return max(gap, 0) if lined_up and -label.height / 2 < gap < 1.5 * label.height else None


def in_rows(items: Iterable[tuple[Box, T]]) -> list[list[T]]:
    """From top to bottom, and each row from left to right."""
    rows: list[list[tuple[Box, T]]] = []
    for item in sorted(items, key=lambda item: item[0].centre[1]):
        if rows and same_row(rows[-1][0][0], item[0]):
            rows[-1].append(item)
        else:
            rows.append([item])
    return [[value for _, value in sorted(row, key=lambda item: item[0].x)] for row in rows]
