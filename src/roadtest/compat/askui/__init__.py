"""The part of AskUI's Python SDK that tools are written against."""

from roadtest.compat.askui.models.exceptions import AutomationError
from roadtest.compat.askui.models.shared.tools import Tool
from roadtest.compat.askui.tools import ModifierKey, PcKey

__all__ = ["AutomationError", "ModifierKey", "PcKey", "Tool"]
