"""The part of AskUI's Python SDK that tools are written against."""

from roadtest.compat.askui.models.exceptions import AutomationError
from roadtest.compat.askui.models.shared.tools import Tool

__all__ = ["AutomationError", "Tool"]
