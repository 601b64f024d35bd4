"""The short form: a function whose signature is the tool's schema."""

import functools
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, overload

P = ParamSpec("P")
R = TypeVar("R")


class FunctionTool(Generic[P, R]):
    """What `@tool` makes. It can still be called as the function it was."""

    def __init__(
        self, function: Callable[P, R], name: str, description: str, timeout: float | None
    ) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.name = name or function.__name__
        self.description = description
        self.timeout = timeout

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)


@overload
def tool(function: Callable[P, R], /) -> FunctionTool[P, R]: ...
@overload
def tool(
    *, name: str = "", description: str = "", timeout: float | None = None
) -> Callable[[Callable[P, R]], FunctionTool[P, R]]: ...
def tool(
    function: Any = None, /, *, name: str = "", description: str = "", timeout: float | None = None
) -> Any:
    """Make a tool of a function, `def` or `async def`. Its docstring is the description.

    A parameter annotated with `Secrets`, or with a device such as `Computer`, is filled in by the
    run. The others are the tool's input.
    """
    if function is None:
        return functools.partial(tool, name=name, description=description, timeout=timeout)
    if not callable(function) or isinstance(function, type):
        raise TypeError('@tool goes on a function. To name the tool, write @tool(name="...")')
    return FunctionTool(function, name, description, timeout)
