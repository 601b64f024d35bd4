"""Finding the code that a setting or a case names."""

import hashlib
import importlib
import importlib.util
import os
import sys
import threading
from functools import reduce
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from roadtest.core.files import read_text

_importing = threading.RLock()


def import_object(path: str) -> Any:
    """The object at `package.module:name` or `package.module.name`."""
    module, _, name = path.partition(":") if ":" in path else path.rpartition(".")
    return reduce(getattr, name.split("."), importlib.import_module(module))


def make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def import_file(file: Path) -> ModuleType:
    """Run a Python file once, as a module that no import statement needs to find."""
    name = f"roadtest_file_{hashlib.sha256(os.fsencode(file)).hexdigest()[:12]}"
    with _importing:
        if name not in sys.modules:
            spec = importlib.util.spec_from_file_location(name, file)
            if spec is None:
                raise ImportError(f"{file} is not a Python file")
            spec.loader = _AsSaved(name, str(file))
            sys.modules[name] = importlib.util.module_from_spec(spec)
            try:
                spec.loader.exec_module(sys.modules[name])
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]


class _AsSaved(SourceFileLoader):
    """Also reads UTF-16 and Windows-1252, which Python refuses and Windows tools write."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(read_text(Path(self.path)), self.path, "exec", dont_inherit=True)
