"""Finding the input field that belongs to a label, from pixels alone."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import cv2
import numpy
from PIL import Image

from roadtest.devices.base import Box
from roadtest.devices.layout import contains, gap_to_field, same_row

_SMALLEST = (24, 12)
_CARET_GAP, _CARET_CONTRAST = 5, 170
_EDGE = 6
"""Neighbouring pixels that differ by more than this belong to different surfaces."""


def rectangles(image: Image.Image) -> list[Box]:
    """Upright areas of one colour: fields, but also buttons and panels."""
    pixels = numpy.asarray(image.convert("L"))
    contrast = cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, numpy.ones((2, 2), numpy.uint8))
    flat = (contrast <= _EDGE).astype(numpy.uint8)
    outlines, nesting = cv2.findContours(flat, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    found = []
    for outline, (*_, parent) in zip(outlines, nesting[0] if outlines else (), strict=True):
        x, y, width, height = cv2.boundingRect(outline)
        if parent < 0 and width >= _SMALLEST[0] and height >= _SMALLEST[1]:
            # The hull, since text that touches the border bites pieces out of the outline.
            area = cv2.contourArea(cv2.convexHull(outline))
            if area > 0.9 * (width - 1) * (height - 1):
                found.append(Box(x, y, width, height))
    return _across_carets(found, pixels)


def _across_carets(areas: list[Box], pixels: Any) -> list[Box]:
    """A caret cuts its field in two. It differs from a cell's border by its full contrast."""
    joined = sorted(areas)
    for left, right in combinations(joined[:], 2):
        end = int(left.x + left.width)
        level = abs(left.y - right.y) <= 1 and abs(left.height - right.height) <= 2
        if level and 0 < right.x - end <= _CARET_GAP and left in joined and right in joined:
            cut = pixels[left.centre[1], end - 1 : int(right.x) + 1]
            if int(cut.max()) - int(cut.min()) > _CARET_CONTRAST:
                joined.remove(right)
                joined[joined.index(left)] = left._replace(width=right.x + right.width - left.x)
    return joined


def field_for(label: Box, areas: Sequence[Box], texts: Sequence[Box]) -> Box | None:
    """The field whose hint the label is, else the one right of it, else the one below it."""
    fields = [area for area in areas if _could_be_field(area, label, areas, texts)]

    def is_free(field: Box) -> bool:
        """No other label has a better claim to it."""
        return all(claim(label, field) <= claim(text, field) for text in labels)

    def claim(text: Box, field: Box) -> tuple[bool, float]:
        """The lower the better: beside comes before above, and near before far."""
        gap = gap_to_field(text, field)
        return (True, math.inf) if gap is None else (not same_row(text, field), gap)

    labels = [text for text in texts if not any(contains(f, text.centre) for f in fields)]
    near = [field for field in fields if claim(label, field)[1] < math.inf and is_free(field)]
    around = [f for f in fields if contains(f, label.centre) and f.height < 3 * label.height]
    return min(around or near, key=lambda field: claim(label, field), default=None)


def ink_before(image: Image.Image, label: Box) -> float:
    """How much the place left of a label stands out. In any theme, a tick adds to it."""
    left = max(0, label.x - 1.5 * label.height)
    place = image.crop((left, label.y, label.x + label.height, label.y + label.height))
    pixels = numpy.asarray(place.convert("L"), dtype=float)
    ground = numpy.median(pixels[[0, -1]])
    return float(numpy.abs(pixels - ground).mean())


def _could_be_field(area: Box, label: Box, areas: Sequence[Box], texts: Sequence[Box]) -> bool:
    """A panel holds other areas, and a button has its text in the middle."""
    if area.height < 0.4 * label.height or area.width < 1.5 * label.height:
        return False
    if any(
        other != area and contains(area, other.centre) and _smaller(other, area) for other in areas
    ):
        return False
    held = [text for text in texts if contains(area, text.centre)]
    return not (len(held) == 1 and abs(held[0].centre[0] - area.centre[0]) < label.height / 3)


def _smaller(one: Box, other: Box) -> bool:
    return one.width < other.width and one.height < other.height
