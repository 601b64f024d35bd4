"""What the author of a tool writes against."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class ToolResult:
    """Text, an error, or text with an image."""

    text: str = ""
    image: Any = None
    """The bytes of an image file, a Pillow image, a screenshot or a `Path`.

    What `Toolbox.call` returns holds PNG or JPEG bytes here, or None.
    """
    is_error: bool = False

    @classmethod
    def from_text(cls, text: str) -> "ToolResult":
        return cls(text)

    @classmethod
    def from_text_and_image(cls, text: str, image: Any) -> "ToolResult":
        return cls(text, image)

    @classmethod
    def error(cls, text: str) -> "ToolResult":
        return cls(text, is_error=True)


class Tool:
    """Subclass it, and give the attributes in the class or to this constructor.

    The subclass's own constructor takes nothing, or one argument that is annotated with
    `Computer`, `Web`, `Android` or `Ios`.
    """

    name: str = ""
    description: str = ""
    """What the agent reads to decide when to call the tool."""
    input_schema: dict[str, Any] = {"type": "object", "properties": {}}
    """A JSON schema. Input that does not fit it never reaches `invoke`."""
    timeout: float | None = None
    """Seconds for one call, in place of `timeout` under `[tools]`."""

    invoke: Callable[..., Any]
    """`def` or `async def`. It takes the input as one dict, or as one parameter per property."""

    def __init__(
        self,
        name: str | None = None,
        description: str | None = None,
        input_schema: dict[str, Any] | None = None,
    ) -> None:
        self.name = name or self.name
        self.description = description or self.description
        self.input_schema = input_schema or self.input_schema

    def use_secrets(self, secrets: Mapping[str, str]) -> None:
        """Define it to receive the project's secrets, once, before the first call."""
