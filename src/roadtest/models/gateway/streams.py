"""Server-sent events, as the three APIs stream them."""

from collections.abc import AsyncIterator, Iterable
from typing import TYPE_CHECKING, Any

from roadtest.core import jsonio
from roadtest.models.http import check_size

if TYPE_CHECKING:
    import aiohttp

Event = dict[str, Any]
"""`data`, decoded where it is JSON, and `event` where it has a name."""

_LAST = {"message_stop", "response.completed", "response.incomplete"}
_FAILURES = {"error", "response.failed"}
_PIECES = {"content", "refusal", "reasoning", "reasoning_content", "arguments"}
_PIECES |= {"text", "partial_json", "thinking", "delta"}
_PER_EVENT = {"sequence_number", "obfuscation", "created"}
_OPEN = {"content", "arguments", "finish_reason"}
"""What the last piece of a text, or the first after the role, may add."""


async def read_events(response: "aiohttp.ClientResponse") -> AsyncIterator[Event]:
    rest, size = b"", 0
    while True:
        chunk = await response.content.readany()
        check_size(size := size + len(chunk), response)
        *blocks, rest = (rest + (chunk or b"\n\n")).replace(b"\r\n", b"\n").split(b"\n\n")
        for block in blocks:
            if event := _parsed(block.decode(errors="replace")):
                yield event
        if not chunk:
            return


def encoded(event: Event) -> bytes:
    name = f"event: {event['event']}\n".encode() if "event" in event else b""
    data = event.get("data")
    lines = data.encode().split(b"\n") if isinstance(data, str) else [jsonio.dumps(data)]
    return name + b"".join(b"data: " + line + b"\n" for line in lines) + b"\n"


def fields(event: Event) -> dict[str, Any]:
    data = event.get("data")
    return data if isinstance(data, dict) else {}


def is_last(event: Event) -> bool:
    return event.get("data") == "[DONE]" or fields(event).get("type") in _LAST


def is_whole(events: list[Event]) -> bool:
    """Some servers leave out `[DONE]`, but each says why the reply ended."""
    return any(
        is_last(event)
        or any(choice.get("finish_reason") for choice in fields(event).get("choices") or ())
        for event in reversed(events)
    )


def failure_in(event: Event) -> str | None:
    data = fields(event)
    if data.get("type") in _FAILURES or data.get("error"):
        return str(data.get("error") or data.get("response", {}).get("error") or data)[:500]
    return None


def joined(events: Iterable[Event]) -> list[Event]:
    """The same stream with each run of text pieces as one event.

    That makes a recording readable, and lets redaction find a secret that came in pieces.
    """
    whole: list[Event] = []
    for event in events:
        data = fields(event)
        if data.get("type") == "ping":
            continue
        piece = "choices" in data or str(data.get("type")).endswith("delta")
        try:
            if piece and whole:
                whole[-1] = _join(whole[-1], event, "")
                continue
        except ValueError:
            pass
        whole.append(event)
    return whole


def _join(first: Any, second: Any, key: str) -> Any:
    """Raises ValueError unless `second` only goes on with the text of `first`."""
    if isinstance(first, dict) and isinstance(second, dict):
        both = dict(first)
        for name, value in second.items():
            if value is not None and name not in _PER_EVENT:
                known = first.get(name)
                both[name] = value if known is None and name in _OPEN else _join(known, value, name)
        return both
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second) == 1:
        if key in ("choices", "tool_calls"):
            return [_join(first[0], second[0], key)]
    elif key in _PIECES and isinstance(first, str) and isinstance(second, str):
        return first + second
    elif first == second and not (isinstance(first, list) and first):
        return first
    raise ValueError


def _parsed(block: str) -> Event | None:
    event: Event = {}
    lines = []
    for line in block.split("\n"):
        name, _, value = line.partition(":")
        if name == "event":
            event["event"] = value.strip()
        elif name == "data":
            lines.append(value.removeprefix(" "))
    if not lines:
        return None
    try:
        return {**event, "data": jsonio.loads("\n".join(lines))}
    except ValueError:
        return {**event, "data": "\n".join(lines)}
