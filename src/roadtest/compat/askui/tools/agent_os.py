"""The SDK's `agent_os`, on top of the run's device."""

import io
from collections.abc import Sequence
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

from PIL import Image
from pydantic import BaseModel

PcKey = ModifierKey = MouseButton = str

_KEYS = {
    "command": "Meta",
    "up": "ArrowUp",
    "down": "ArrowDown",
    "left": "ArrowLeft",
    "right": "ArrowRight",
    "pageup": "PageUp",
    "pagedown": "PageDown",
    "right_shift": "Shift",
}
# The SDK clicks where the pointer is, which may have been set in an earlier call.
_pointers: WeakKeyDictionary[Any, tuple[int, int]] = WeakKeyDictionary()


class Coordinate(BaseModel):
    x: int
    y: int


class _AgentOs:
    def __init__(self, device: Any) -> None:
        self._device = device

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"agent_os.{name} has no counterpart in roadtest")

    def screenshot(self, report: bool = True, unscaled: bool = False) -> Image.Image:
        return Image.open(io.BytesIO(self._device.screenshot()))

    def type(self, text: str, typing_speed: int = 50) -> None:
        self._device.type(text)


class ComputerAgentOS(_AgentOs):
    def mouse_move(self, x: int, y: int, duration: int = 500) -> None:
        self._device.move(x, y)
        _pointers[self._device] = x, y

    def click(self, button: str = "left", count: int = 1) -> None:
        pointer = self.get_mouse_position()
        self._device.click(pointer.x, pointer.y, button, count)

    def get_mouse_position(self) -> Coordinate:
        if self._device not in _pointers:
            raise RuntimeError("the pointer's place is known only after agent_os.mouse_move")
        x, y = _pointers[self._device]
        return Coordinate(x=x, y=y)

    def set_mouse_position(self, x: int, y: int) -> None:
        self.mouse_move(x, y)

    def mouse_scroll(self, dx: int, dy: int) -> None:
        self._device.scroll(dx, dy)

    def keyboard_tap(
        self, key: str, modifier_keys: Sequence[str] | None = None, count: int = 1
    ) -> None:
        for _ in range(count):
            self._device.press("+".join(map(_key, [*(modifier_keys or ()), key])))


class PlaywrightAgentOs(ComputerAgentOS):
    def goto(self, url: str) -> None:
        self._device.goto(url)

    def back(self) -> None:
        self._device.evaluate("history.back()")

    def forward(self) -> None:
        self._device.evaluate("history.forward()")

    def get_page_title(self) -> str:
        return str(self._device.title())

    def get_page_url(self) -> str:
        return str(self._device.url())


class AndroidAgentOs(_AgentOs):
    def tap(self, x: int, y: int) -> None:
        self._device.tap(x, y)

    def swipe(self, x1: int, y1: int, x2: int, y2: int, duration_in_ms: int = 1000) -> None:
        self._device.swipe(x1, y1, x2, y2, duration_in_ms / 1000)

    drag_and_drop = swipe

    def key_tap(self, key: str) -> None:
        self._device.press(f"KEYCODE_{key.upper().removeprefix('KEYCODE_')}")

    def shell(self, command: str) -> str:
        return str(self._device.shell(command))


AgentOs = ComputerAgentOS


def _key(name: str) -> str:
    return _KEYS.get(name, name.capitalize() if len(name) > 1 else name)
