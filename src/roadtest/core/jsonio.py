"""Fast JSON that also takes what agents and pages really produce."""

import dataclasses
import json
from typing import Any

import orjson

loads = orjson.loads


def dumps(value: Any, *, indent: bool = False, sort: bool = False) -> bytes:
    """UTF-8 JSON. Dataclasses become objects, and anything else unknown becomes its `str`."""
    option = orjson.OPT_NON_STR_KEYS
    option |= orjson.OPT_INDENT_2 if indent else 0
    option |= orjson.OPT_SORT_KEYS if sort else 0
    try:
        return orjson.dumps(value, default=str, option=option)
    except TypeError:  # half a surrogate pair, or an integer past 64 bits
        text = json.dumps(
            value, default=_plain, ensure_ascii=False, indent=2 if indent else None, sort_keys=sort
        )
        return text.encode(errors="replace")


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return str(value)
