"""Keeping secrets out of screenshots, on devices whose screen we cannot restyle."""

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

from roadtest.devices.base import Box

if TYPE_CHECKING:
    from PIL.Image import Image

MASK_COLOUR = (40, 40, 40)
_MARGIN = 2


def masked_png(image: "Image", boxes: Iterable[Box]) -> bytes:
    from PIL import ImageDraw

    image = image.convert("RGB")
    for x, y, width, height in boxes:
        corners = x - _MARGIN, y - _MARGIN, x + width + _MARGIN, y + height + _MARGIN
        ImageDraw.Draw(image).rectangle(corners, fill=MASK_COLOUR)
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()
