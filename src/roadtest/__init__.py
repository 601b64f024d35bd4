"""Test AI agents, and test software with AI agents. Names load on first use."""

import importlib

__version__ = "0.1.0"

_HOMES = {
    "roadtest.chat.conversation": "run_conversation",
    "roadtest.core.secrets": "Secrets",
    "roadtest.core.verdict": "Status Verdict",
    "roadtest.tools": "Tool ToolResult tool",
    "roadtest.devices": "Android Computer Ios Web",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'roadtest' has no attribute '{name}'")
    globals()[name] = value = getattr(importlib.import_module(_HOME_OF[name]), name)
    return value
