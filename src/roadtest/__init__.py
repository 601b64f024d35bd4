"""Test AI agents, and test software with AI agents.

The public names are listed in `__init__.pyi`, where editors see them, and load on first use.
"""

import importlib
import os

__version__ = "0.1.0"


def _homes() -> dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), "__init__.pyi"), encoding="utf-8") as stub:
        return {line.split()[3]: line.split()[1] for line in stub if line.startswith("from ")}


_HOMES = _homes()
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'roadtest' has no attribute '{name}'")
    globals()[name] = value = getattr(importlib.import_module(_HOMES[name]), name)
    return value
