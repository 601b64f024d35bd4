"""Tools that an agent can call. Names load on first use, since every tool file imports this."""

import importlib
from typing import TYPE_CHECKING

from roadtest.tools.base import Tool, ToolResult
from roadtest.tools.function import tool

if TYPE_CHECKING:
    from roadtest.tools.loop import LoopEnd, run_loop
    from roadtest.tools.project import prepare_tools, toolbox_for
    from roadtest.tools.toolbox import Action, Toolbox

__all__ = [
    "Action",
    "LoopEnd",
    "Tool",
    "ToolResult",
    "Toolbox",
    "prepare_tools",
    "run_loop",
    "tool",
    "toolbox_for",
]

_HOME_OF = {
    "Action": "toolbox",
    "Toolbox": "toolbox",
    "LoopEnd": "loop",
    "run_loop": "loop",
    "prepare_tools": "project",
    "toolbox_for": "project",
}


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_HOME_OF[name]}"), name)
