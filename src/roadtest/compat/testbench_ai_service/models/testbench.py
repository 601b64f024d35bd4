"""TestBench's types as pydantic models and string enumerations, as agents expect them.

Each is derived on first use from testbench2robotframework's, which follow TestBench's own schema.
"""

import operator
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum, StrEnum
from functools import cache, reduce
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from pydantic import create_model
from testbench2robotframework import model

from roadtest.testbench import access, tree

_OURS: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        access.PermissionWithCode,
        access.ProjectRole,
        tree.ActivityStatus,
        tree.FilterInfo,
        tree.FilteringOptions,
        tree.TestFilterType,
        tree.VerdictStatus,
    )
}
_THEIRS = {
    name: kind
    for name, kind in vars(model).items()
    if isinstance(kind, type) and kind.__module__ == model.__name__
}

__all__ = sorted({*_OURS, *_THEIRS})


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _OURS.get(name) or _derived(_THEIRS[name])


def __dir__() -> list[str]:
    return __all__


@cache
def _derived(kind: Any) -> Any:
    if origin := get_origin(kind):
        parts = tuple(map(_derived, get_args(kind)))
        return reduce(operator.or_, parts) if origin is UnionType else origin[parts]
    if kind not in _THEIRS.values():
        return kind
    if (name := kind.__name__) in _OURS:
        return _OURS[name]
    if issubclass(kind, Enum):
        return StrEnum(name, {member.name: member.value for member in kind})
    is_node = model.TestStructureTreeNode in kind.__bases__
    if not is_dataclass(kind):
        return kind
    hints = get_type_hints(kind)
    shape: dict[str, Any] = {
        field.name: (
            _derived(hints[field.name]),
            ... if field.default is MISSING else field.default,
        )
        for field in fields(kind)
    }
    if is_node:  # only this tells the nodes of a tree apart
        own = _derived(model.TestStructureElementType)[name]
        shape["elementType"] = Literal[own], own
    return create_model(name, __module__=__name__, **shape)
