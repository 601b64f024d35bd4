"""The import paths of the products that roadtest replaces.

`install` makes them resolve to the packages in this folder, for the life of the process. Nothing
is imported until a user's file asks for it.
"""

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

PACKAGES = ("ajentify_testing", "askui", "browseruse_bench", "testbench_ai_service")


class _Aliases:
    def __init__(self, prefer_originals: bool) -> None:
        self._prefer_originals = prefer_originals

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (package := name.partition(".")[0]) not in PACKAGES:
            return None
        if self._prefer_originals and (real := PathFinder.find_spec(package)) and real.origin:
            return None
        try:
            found = importlib.util.find_spec(f"{__name__}.{name}")
        except ModuleNotFoundError:
            return None
        return ModuleSpec(name, self) if found else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # Import returns whatever stands in sys.modules afterwards: one module under two names.
        sys.modules[module.__name__] = importlib.import_module(f"{__name__}.{module.__name__}")


def install(*, prefer_originals: bool = False) -> None:
    """With `prefer_originals`, a product that is really installed keeps its name."""
    if not any(isinstance(finder, _Aliases) for finder in sys.meta_path):
        sys.meta_path.insert(0, _Aliases(prefer_originals))
