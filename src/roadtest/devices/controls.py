"""What a custom tool may ask for in its constructor. Devices inherit from these.

Coordinates are pixels of `screenshot`. Typed text may hold `{NAME}` for a secret.
"""

from abc import ABC, abstractmethod
from typing import Any, Literal

Button = Literal["left", "middle", "right"]


class Computer(ABC):
    """A screen with a mouse and a keyboard: a desktop, or a browser's page."""

    @abstractmethod
    async def screenshot(self) -> bytes:
        """A PNG with secrets masked."""

    @abstractmethod
    async def move(self, x: int, y: int) -> None: ...

    @abstractmethod
    async def click(self, x: int, y: int, button: Button = "left", count: int = 1) -> None: ...

    @abstractmethod
    async def drag(self, x: int, y: int, to_x: int, to_y: int) -> None: ...

    @abstractmethod
    async def scroll(self, right: int, down: int) -> None:
        """By about that many pixels, where the pointer is."""

    @abstractmethod
    async def type(self, text: str) -> None: ...

    @abstractmethod
    async def press(self, keys: str) -> None:
        """A key or a chord, such as `Enter` or `Control+a`."""


class Web(Computer):
    """The browser's current tab."""

    @abstractmethod
    async def goto(self, url: str) -> None:
        """A path is taken from the application's address."""

    @abstractmethod
    async def url(self) -> str: ...

    @abstractmethod
    async def title(self) -> str: ...

    @abstractmethod
    async def text(self) -> str:
        """All visible text."""

    @abstractmethod
    async def evaluate(self, script: str, argument: Any = None) -> Any:
        """The result of a JavaScript expression, or of a function called with `argument`."""


class Phone(ABC):
    @abstractmethod
    async def screenshot(self) -> bytes:
        """A PNG with secrets masked."""

    @abstractmethod
    async def tap(self, x: int, y: int) -> None: ...

    @abstractmethod
    async def swipe(self, x: int, y: int, to_x: int, to_y: int, seconds: float = 0.3) -> None: ...

    @abstractmethod
    async def type(self, text: str) -> None: ...

    @abstractmethod
    async def press(self, keys: str) -> None:
        """A key such as `Enter` or `Home`."""

    @abstractmethod
    async def ui_tree(self) -> str:
        """The platform's own XML."""


class Android(Phone):
    @abstractmethod
    async def shell(self, command: str) -> str: ...


class Ios(Phone):
    """An iPhone, an iPad or a simulator."""
