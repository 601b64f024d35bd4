"""Things that are opened on first use and closed with their owner: a run, a group or a trial."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from contextlib import AbstractAsyncContextManager
from typing import Any, TypeVar

T = TypeVar("T")

log = logging.getLogger("roadtest")


class Scope:
    """Use it on the engine's loop only; `defer` alone may be called from any thread."""

    def __init__(self, parent: "Scope | None" = None) -> None:
        self.parent = parent
        self.values: dict[Hashable, Any] = {}
        self._opening: dict[Hashable, asyncio.Lock] = {}
        self._clean_ups: list[Callable[[], Awaitable[object]]] = []

    def value(self, key: Hashable, make: Callable[[], T]) -> T:
        """The one value under `key`, for things that need no closing."""
        if key not in self.values:
            self.values[key] = make()
        value: T = self.values[key]
        return value

    async def open(self, key: Hashable, make: Callable[[], AbstractAsyncContextManager[T]]) -> T:
        """The one resource under `key`. It may be closed by another task than opened it."""
        if key not in self.values:
            async with self._opening.setdefault(key, asyncio.Lock()):
                if key not in self.values:
                    resource = make()
                    self.values[key] = await resource.__aenter__()
                    self.defer(lambda: resource.__aexit__(None, None, None))
        value: T = self.values[key]
        return value

    def defer(self, clean_up: Callable[[], Awaitable[object]]) -> None:
        self._clean_ups.append(clean_up)

    async def close(self, grace: float) -> list[str]:
        """Run every clean-up, latest first, within `grace` seconds. Returns what went wrong.

        One that hangs is abandoned, and each later one still gets a moment of its own.
        """
        problems = []
        loop = asyncio.get_running_loop()
        deadline = loop.time() + grace
        while self._clean_ups:
            task = asyncio.ensure_future(self._clean_ups.pop()())
            await asyncio.wait([task], timeout=max(deadline - loop.time(), min(grace, 2.0)))
            if not task.done():
                task.cancel()
                problems.append(f"Clean-up did not finish within {grace:g} s.")
            elif not task.cancelled() and (error := task.exception()):
                log.debug("Clean-up failed", exc_info=error)
                problems.append(f"Clean-up failed: {type(error).__name__}: {error}")
        self.values.clear()
        return problems
