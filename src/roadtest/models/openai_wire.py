"""OpenAI's chat completions format, to and from our values."""

import base64
from collections.abc import Iterable
from typing import Any

from roadtest.core import jsonio
from roadtest.models.base import Image, Message, Reply, ToolCall, ToolSpec, Usage


def encode_messages(messages: Iterable[Message]) -> list[dict[str, Any]]:
    encoded: list[dict[str, Any]] = []
    # Tool messages cannot hold images, so these follow the last result in a user message.
    from_tools: list[Image] = []
    for message in messages:
        if from_tools and message.role != "tool":
            encoded.append({"role": "user", "content": _parts("", from_tools)})
            from_tools = []
        entry: dict[str, Any] = {"role": message.role, "content": message.text}
        if message.role == "tool":
            entry["tool_call_id"] = message.call_id
            from_tools += message.images
        elif message.images:
            entry["content"] = _parts(message.text, message.images)
        elif message.tool_calls:
            entry["content"] = message.text or None
            entry["tool_calls"] = [_encode_call(call) for call in message.tool_calls]
        encoded.append(entry)
    if from_tools:
        encoded.append({"role": "user", "content": _parts("", from_tools)})
    return encoded


def encode_tool(tool: ToolSpec) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def decode_message(data: Any) -> Message:
    """Raises ValueError, with the reason, on anything that is not a chat message."""
    if not isinstance(data, dict):
        raise ValueError(f"a message must be an object, not {type(data).__name__}")
    role: Any = "system" if data.get("role") == "developer" else data.get("role")
    if role not in ("system", "user", "assistant", "tool"):
        raise ValueError(f"a message's role must be system, user, assistant or tool, not {role!r}")
    calls = data.get("tool_calls") or ()
    if not isinstance(calls, list | tuple):
        raise ValueError("tool_calls must be a list")
    content = data.get("content")
    if role == "tool" and not isinstance(content, str) and not _is_parts(content):
        content = jsonio.dumps(content).decode()
    return Message(
        role,
        _text(content),
        tool_calls=[_decode_call(call, number) for number, call in enumerate(calls, 1)],
        call_id=str(data.get("tool_call_id") or ""),
    )


def decode_reply(data: Any) -> Reply:
    """Raises ValueError on anything that is not a chat completion."""
    try:
        choice = data["choices"][0]
        message = decode_message({**choice["message"], "role": "assistant"})
        return Reply(
            message.text or str(choice["message"].get("refusal") or ""),
            message.tool_calls,
            decode_usage(data.get("usage")),
            truncated=choice.get("finish_reason") == "length",
            cost=stated_cost(data.get("usage")),
        )
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise ValueError("it has no choices[0].message") from error


def decode_usage(usage: Any) -> Usage:
    """From chat completions or the Responses API, which name the same counts differently."""
    if not isinstance(usage, dict):
        return Usage()
    sent, got = ("prompt", "completion") if "prompt_tokens" in usage else ("input", "output")
    details = usage.get(f"{sent}_tokens_details")
    cached = details.get("cached_tokens") if isinstance(details, dict) else None
    counts = usage.get(f"{sent}_tokens"), usage.get(f"{got}_tokens"), cached
    return Usage(*(count if type(count) is int and count >= 0 else None for count in counts))


def stated_cost(usage: Any) -> float | None:
    """What routers such as OpenRouter say that they billed."""
    cost = usage.get("cost") if isinstance(usage, dict) else None
    return float(cost) if isinstance(cost, int | float) and cost > 0 else None


def _parts(text: str, images: Iterable[Image]) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = [{"type": "text", "text": text}] if text else []
    for image in images:
        url = f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
        parts.append({"type": "image_url", "image_url": {"url": url}})
    return parts


def _is_parts(content: Any) -> bool:
    return (
        isinstance(content, list)
        and bool(content)
        and all(isinstance(part, dict) and "type" in part for part in content)
    )


def _text(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if content == [] or _is_parts(content):
        return "".join(str(part.get("text", "")) for part in content)
    raise ValueError(f"a message's content must be text, not {type(content).__name__}")


def _encode_call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": jsonio.dumps(call.arguments).decode()}
    return {"id": call.id, "type": "function", "function": function}


def _decode_call(data: Any, number: int) -> ToolCall:
    function = data.get("function") if isinstance(data, dict) else None
    if not isinstance(function, dict) or not isinstance(function.get("name"), str):
        raise ValueError("a tool call needs function.name")
    call_id = str(data.get("id") or f"call_{number}")
    sent = function.get("arguments") or {}
    try:
        arguments = jsonio.loads(sent) if isinstance(sent, str) else sent
    except ValueError:
        arguments = None
    if isinstance(arguments, dict):
        return ToolCall(call_id, function["name"], arguments)
    return ToolCall(call_id, function["name"], {}, malformed=str(sent))
