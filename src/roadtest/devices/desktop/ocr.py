"""Reading the text in a picture of the screen."""

import hashlib
import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from PIL import Image

from roadtest.devices.base import Box

_SURE_ENOUGH = 0.6
_SCREENS_KEPT = 16
_STRIPS_KEPT = 2000

_reading = threading.RLock()
_screens: OrderedDict[bytes, Any] = OrderedDict()
_strips: OrderedDict[bytes, Any] = OrderedDict()


@dataclass(frozen=True, slots=True)
class Text:
    words: str
    box: Box


def read(image: Image.Image) -> list[Text]:
    """Blocks. Most of a screen stays as it was, so only text that is new is recognised."""
    with _reading:
        boxes: list[Box] = _remembered(_screens, _SCREENS_KEPT, image, _find_text)
        found = (Text(words_in(image, box), box) for box in boxes)
        return [text for text in found if text.words]


def words_in(image: Image.Image, box: Box) -> str:
    strip = image.crop((box.x, box.y, box.x + box.width, box.y + box.height))
    with _reading:
        words: str = _remembered(_strips, _STRIPS_KEPT, strip, _recognise)
    return words


def _remembered(
    known: OrderedDict[bytes, Any],
    limit: int,
    image: Image.Image,
    work: Callable[[Image.Image], Any],
) -> Any:
    key = hashlib.sha256(image.tobytes()).digest() + repr(image.size).encode()
    if key not in known:
        known[key] = work(image)
    known.move_to_end(key)
    if len(known) > limit:
        known.popitem(last=False)
    return known[key]


def _find_text(image: Image.Image) -> list[Box]:
    found = _engine()(image, use_det=True, use_cls=False, use_rec=False).boxes
    boxes = []
    for corners in () if found is None else found:
        (left, top), (right, bottom) = corners.min(0).tolist(), corners.max(0).tolist()
        boxes.append(Box(round(left), round(top), round(right - left), round(bottom - top)))
    return [box for box in boxes if box.width > 3 and box.height > 3]


def _recognise(strip: Image.Image) -> str:
    result = _engine()(strip, use_det=False, use_cls=False, use_rec=True)
    return str(result.txts[0]).strip() if result.txts and result.scores[0] >= _SURE_ENOUGH else ""


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime  # type: ignore[import-untyped]
    from rapidocr import RapidOCR

    onnxruntime.disable_telemetry_events()
    # Screen text is sharp and upright, so the picture is read at its own size.
    settings = {
        "Global.log_level": "critical",
        "Global.max_side_len": 4096,
        "Det.limit_side_len": 64,
    }
    return RapidOCR(params=settings)
