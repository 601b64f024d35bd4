"""Screen, mouse and keyboard, in the pixels of one monitor's screenshots."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Any, TypeVar

from PIL import Image

from roadtest.core.errors import Broken, ConfigError, RoadtestError
from roadtest.devices.base import Refused
from roadtest.devices.controls import Button

T = TypeVar("T")

_KEYS = {
    "control": "ctrl",
    "controlormeta": "cmd" if sys.platform == "darwin" else "ctrl",
    "meta": "cmd",
    "escape": "esc",
    "pageup": "page_up",
    "pagedown": "page_down",
    "capslock": "caps_lock",
    "contextmenu": "menu",
    **{f"arrow{way}": way for way in ("up", "down", "left", "right")},
}
_PIXELS_PER_NOTCH = 60
_DRAG_STEPS = 10
_PAUSE = 0.02
"""Programs miss input that comes faster than a hand could give it."""


@asynccontextmanager
async def open_hardware(display_id: str | None) -> AsyncIterator["Hardware"]:
    hardware = Hardware()
    try:
        await hardware.connect(display_id or "1")
        yield hardware
    finally:
        await hardware.close()


class Hardware:
    """It works on one thread, since the system's handles belong to the one that made them."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "roadtest-desktop")
        self._screen: Any = None
        self._mouse: Any = None
        self._keyboard: Any = None
        self._scale = 1.0

    async def call(self, work: Callable[..., T], *args: Any) -> T:
        try:
            return await asyncio.wrap_future(self._thread.submit(work, *args))
        except RoadtestError:
            raise
        except Exception as error:  # each system's bindings have errors of their own
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise Broken(f"The desktop cannot be reached: {cause}") from error

    async def connect(self, display_id: str) -> None:
        def work() -> None:
            import mss
            from pynput import keyboard, mouse

            self._screen = getattr(mss, "MSS", mss.mss)()
            monitors = {str(n): m for n, m in enumerate(self._screen.monitors[1:], 1)}
            if display_id not in monitors:
                raise ConfigError(
                    f"There is no display {display_id}. Set `displayId` to {' or '.join(monitors)}."
                )
            self._monitor = monitors[display_id]
            self._scale = self._screen.grab(self._monitor).width / self._monitor["width"]
            self._mouse, self._buttons = mouse.Controller(), mouse.Button
            self._keyboard, self._keys = keyboard.Controller(), keyboard.Key

        await self.call(work)

    async def close(self) -> None:
        def work() -> None:
            # pynput closes its connections only when its controllers are dropped.
            self._mouse = self._keyboard = None
            if self._screen:
                self._screen.close()

        with suppress(Broken):
            await self.call(work)
        self._thread.shutdown(wait=False)

    async def grab(self) -> Image.Image:
        def work() -> Image.Image:
            shot = self._screen.grab(self._monitor)
            return Image.frombytes("RGB", shot.size, shot.bgra, "raw", "BGRX")

        return await self.call(work)

    async def move(self, x: int, y: int) -> None:
        await self.call(self._move, x, y)

    async def click(self, x: int, y: int, button: Button, count: int) -> None:
        await self.move(x, y)
        await self.call(self._mouse.click, self._buttons[button], count)

    async def drag(self, x: int, y: int, to_x: int, to_y: int) -> None:
        def work() -> None:
            self._position(to_x, to_y)
            self._move(x, y)
            self._mouse.press(self._buttons.left)
            try:
                for step in range(1, _DRAG_STEPS + 1):
                    share = step / _DRAG_STEPS
                    self._move(x + (to_x - x) * share, y + (to_y - y) * share)
            finally:
                self._mouse.release(self._buttons.left)

        await self.call(work)

    async def scroll(self, right: int, down: int) -> None:
        def notches(pixels: int) -> int:
            return round(pixels / _PIXELS_PER_NOTCH) or (pixels > 0) - (pixels < 0)

        await self.call(self._mouse.scroll, notches(right), -notches(down))

    async def type(self, text: str) -> None:
        def work(character: str) -> None:
            try:
                self._keyboard.type(character)
            except self._keyboard.InvalidCharacterException:
                raise Broken("The text has a character that this keyboard cannot type.") from None
            time.sleep(_PAUSE / 4)

        # One at a time, so that a cancelled trial stops typing into whatever comes next.
        for character in text:
            await self.call(work, character)

    async def press(self, chord: str) -> None:
        names = [*chord[:-1].split("+")[:-1], "+"] if chord.endswith("+") else chord.split("+")
        keys = [self._key(name) for name in names]

        def work() -> None:
            with ExitStack() as held:
                for key in keys:
                    self._keyboard.press(key)
                    held.callback(self._keyboard.release, key)
            time.sleep(_PAUSE)

        await self.call(work)

    def _key(self, name: str) -> Any:
        if len(name) == 1:
            return name
        try:
            return self._keys[_KEYS.get(name.lower(), name.lower())]
        except KeyError:
            raise Refused(f'There is no key "{name}".') from None

    def _move(self, x: float, y: float) -> None:
        self._mouse.position = self._position(x, y)
        time.sleep(_PAUSE)

    def _position(self, x: float, y: float) -> tuple[int, int]:
        monitor, across, down = self._monitor, round(x / self._scale), round(y / self._scale)
        if not (0 <= across < monitor["width"] and 0 <= down < monitor["height"]):
            raise Refused(f"The point {x:g}, {y:g} is not on the screen.")
        return monitor["left"] + across, monitor["top"] + down
