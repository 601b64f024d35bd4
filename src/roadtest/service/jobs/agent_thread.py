"""A thread and a loop for one agent, whose `async` methods may well block."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from roadtest.core.threads import UserExit


class AgentThread:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._serve, name="roadtest-agent", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """What still runs there is cancelled, as soon as it stops blocking."""
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._loop.stop)

    async def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        """Run a function there, sync or async. It is cancelled with the caller."""

        async def attempt() -> Any:
            try:
                result = function(*args, **kwargs)
                return await result if inspect.isawaitable(result) else result
            except (SystemExit, KeyboardInterrupt, StopIteration, asyncio.CancelledError) as error:
                wrapped = UserExit(f"the code raised {error!r}")
                raise wrapped.with_traceback(error.__traceback__) from None

        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(attempt(), self._loop))

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            while True:
                with suppress(SystemExit, KeyboardInterrupt):  # from a task that the agent started
                    runner.get_loop().run_forever()
                    return
