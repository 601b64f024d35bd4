"""Calling a Python agent. Run as a script, it serves one conversation in a process of its own.

It imports only the standard library, so that such a process starts quickly.
"""

import asyncio
import importlib
import inspect
import json
import os
import sys
import traceback
from collections.abc import AsyncIterator, Callable, Iterator
from functools import reduce
from itertools import islice
from typing import Any

# An endless stream would fill the memory long before the trial's deadline.
_MOST_PARTS = 1_000_000


def declared(function: Callable[..., Any], offered: dict[str, Any]) -> dict[str, Any]:
    """Those of the `offered` keyword arguments that `function` takes."""
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:
        return {}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return {name: value for name, value in offered.items() if takes_any or name in parameters}


def plain(answer: Any) -> Any:
    """An answer as JSON-like data: a stream is read to its end, and SDK objects are dumped."""
    if isinstance(answer, Iterator):
        return _joined(list(islice(answer, _MOST_PARTS + 1)))
    if isinstance(answer, list | tuple):
        return [plain(item) for item in answer]
    return answer.model_dump() if hasattr(answer, "model_dump") else answer


async def awaited(answer: Any) -> Any:
    """`plain`, for the answer of an async agent."""
    answer = await answer if inspect.isawaitable(answer) else answer
    if isinstance(answer, AsyncIterator):
        parts = []
        async for part in answer:
            parts.append(part)
            if len(parts) > _MOST_PARTS:
                break
        return _joined(parts)
    return plain(answer)


def is_async(answer: Any) -> bool:
    return inspect.isawaitable(answer) or isinstance(answer, AsyncIterator)


def _joined(parts: list[Any]) -> Any:
    if len(parts) > _MOST_PARTS:
        raise OverflowError(f"its stream had not ended after {_MOST_PARTS:,} parts")
    return "".join(parts) if all(isinstance(part, str) for part in parts) else plain(parts)


def _serve(path: str) -> None:
    """One JSON line in for each turn, and one out. What the agent prints goes to standard error."""
    turns, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(**reply: Any) -> None:
        print(json.dumps(reply, default=repr), file=answers, flush=True)

    def send_error(error: BaseException) -> None:
        send(error=f"{type(error).__name__}: {error}", traceback=traceback.format_exc())

    try:
        module, _, name = path.partition(":")
        agent: Any = reduce(getattr, name.split("."), importlib.import_module(module))
    except (Exception, SystemExit) as error:
        send_error(error)
        return
    send(ready=True)
    with asyncio.Runner() as runner:
        for line in turns:
            turn = json.loads(line)
            try:
                answer = agent(turn.pop("messages"), **declared(agent, turn))
                send(answer=runner.run(awaited(answer)) if is_async(answer) else plain(answer))
            except (Exception, SystemExit) as error:
                send_error(error)


if __name__ == "__main__":
    _serve(sys.argv[1])
