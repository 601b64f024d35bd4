"""How the stand-in says no, and which bodies it takes."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from testbench2robotframework import model

from roadtest.core import jsonio


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def checked(content: bytes, shape: str) -> Any:
    """The JSON, if it fits that type. The types are generated from TestBench's own schema."""
    try:
        _adapter(shape).validate_json(content, strict=True, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the body"
        raise Refusal(400, f"Not a {shape}: {where}: {first['msg']}") from None
    return jsonio.loads(content)


@cache
def _adapter(shape: str) -> TypeAdapter[Any]:
    return TypeAdapter(getattr(model, shape))
