"""The `[tools]` table of `roadtest.toml`."""

from typing import Any

from pydantic import Field

from roadtest.core.config import Section
from roadtest.tools.results import Bounds

Switch = bool | dict[str, Any]
"""`true`, or a table of options. Each built-in tool checks its own."""


class ToolSettings(Section):
    timeout: float = Field(default=60, gt=0)
    """Seconds for one call, and for loading one file."""
    max_chars: int = Field(default=Bounds().chars, ge=100)
    max_items: int = Field(default=Bounds().items, ge=1)
    max_pixels: int = Field(default=Bounds().pixels, ge=64)
    """The longer side of an image."""

    http: Switch = False
    sql: Switch = False
    files: Switch = False
    scripts: dict[str, Any] = {}
    date_time: bool = False
    one_time_code: bool = False
    scan_code: bool = False
    zoom: bool = False
    compare_with_reference: bool = False
    mcp: dict[str, Any] = {}

    @property
    def bounds(self) -> Bounds:
        return Bounds(self.max_chars, self.max_items, self.max_pixels)
