"""Mirrors `askui.models.shared`."""

from roadtest.compat.askui.models.shared.tool_tags import ToolTags
from roadtest.compat.askui.models.shared.tools import (
    AndroidBaseTool,
    ComputerBaseTool,
    PlaywrightBaseTool,
)

__all__ = ["AndroidBaseTool", "ComputerBaseTool", "PlaywrightBaseTool", "ToolTags"]
