"""Watching the screen after an action: when it comes to rest, and what it shows in passing."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from PIL import Image, ImageChops

Grab = Callable[[], Awaitable[Image.Image]]

_INTERVAL = 0.05
_WATCH_INTERVAL = 0.15
_WATCH_SECONDS = 15
_FRAMES_KEPT = 4
_CARET_WIDTH = 3


def alike(one: Image.Image, other: Image.Image) -> bool:
    """The same, but for a blinking caret."""
    if one.size != other.size:
        return False
    changed = ImageChops.difference(one, other).getbbox()
    return changed is None or changed[2] - changed[0] <= _CARET_WIDTH


async def comes_to_rest(grab: Grab, quiet: float, seconds: float) -> bool:
    """Whether, within `seconds`, the screen stays the same for `quiet` seconds."""
    frame = await grab()
    began = since = time.monotonic()
    while True:
        await asyncio.sleep(_INTERVAL)
        if not alike(frame, latest := await grab()):
            frame, since = latest, time.monotonic()
        elif time.monotonic() - since >= quiet:
            return True
        if time.monotonic() - began >= seconds:
            return False


async def collect(grab: Grab, frames: list[Image.Image]) -> None:
    """Keep each new picture that lasts a moment, to be read later: a toast is quicker than OCR."""
    previous, kept = await grab(), None
    for _ in range(round(_WATCH_SECONDS / _WATCH_INTERVAL)):
        await asyncio.sleep(_WATCH_INTERVAL)
        latest = await grab()
        if alike(latest, previous) and not (kept and alike(latest, kept)):
            kept = latest
            if len(frames) < _FRAMES_KEPT:
                frames.append(kept)
        previous = latest
