"""Requests as the plain chat that a small model reads, and the grammar that it must answer in."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from roadtest.models.base import CHOICES, Message, Reply, Request, ToolCall, ToolSpec
from roadtest.prompts.templates import render

_HERE = Path(__file__).parent
_OPEN, _CLOSE = "<tool_call>[", "]</tool_call>"
_WORDS = r"start: /[^<\s](.|\n)*/"

# Fixed spacing, as models were trained on: it lets the grammar write keys without asking the
# model, and leaves no room to emit white space forever.
_JSON_STYLE = {
    "item_separator": ", ",
    "key_separator": ": ",
    "whitespace_flexible": False,
    "coerce_one_of": True,
    "lenient": True,
}


def messages(request: Request) -> list[dict[str, str]]:
    """Turns for a chat template. Tools are put into words, since most small templates drop them."""
    system = [message.text for message in request.messages if message.role == "system"]
    if request.tools:
        tools = _json([_described(tool) for tool in request.tools])
        system.append(render(_HERE / "tools.txt", tools=tools, required=request.require_tool))
    if request.schema is not None:
        system.append(render(_HERE / "schema.txt", schema=_json(request.schema)))
    turns = [{"role": "system", "content": "\n\n".join(system)}] if system else []
    for message in request.messages:
        if message.role == "system":
            continue
        role = "assistant" if message.role == "assistant" else "user"
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += f"\n{_content(message)}"
        else:
            turns.append({"role": role, "content": _content(message)})
    return turns


def grammars(request: Request) -> list[str]:
    """The forms that the reply may take, in llguidance's Lark: a tool call, an answer, or both."""
    forms = [_call_grammar(request.tools)] if request.tools else []
    if request.tools and request.require_tool:
        return forms
    if request.schema is not None:
        return [*forms, f"start: {_json_rule(request.schema)}"]
    return [*forms, _WORDS] if forms else []


def _call_grammar(tools: Sequence[ToolSpec]) -> str:
    choices, rules = [], []
    for number, tool in enumerate(tools):
        opening = f'{_OPEN}{{"name": {_json(tool.name)}, "arguments": '
        choices.append(f"{_json(opening)} arguments_{number} {_json('}' + _CLOSE)}")
        rules.append(f"arguments_{number}: {_json_rule(_arguments(tool))}")
    return "\n".join([f"start: {' | '.join(choices)}", *rules])


def reply(request: Request, generated: Reply) -> Reply:
    """Turn generated text that is a tool call into one."""
    text = generated.text.strip()
    if not (request.tools and text.startswith(_OPEN) and text.endswith(_CLOSE)):
        return replace(generated, text=text)
    call = json.loads(text[len(_OPEN) : -len(_CLOSE)])
    number = 1 + sum(len(message.tool_calls) for message in request.messages)
    made = ToolCall(f"call_{number}", call["name"], call["arguments"])
    return replace(generated, text="", tool_calls=[made])


def _content(message: Message) -> str:
    text = message.text
    if message.images:
        text += "\n(An image was left out.)"
    if message.role == "tool":
        return f"<tool_response>{text}</tool_response>"
    if message.tool_calls:
        calls = (_json({"name": c.name, "arguments": c.arguments}) for c in message.tool_calls)
        text += f"{_OPEN}{', '.join(calls)}{_CLOSE}"
    return text


def _described(tool: ToolSpec) -> dict[str, Any]:
    """Only what helps to choose: reading takes time, and the grammar enforces the rest."""
    parameters = {
        name: {key: value for key, value in schema.items() if key not in ("title", CHOICES)}
        if isinstance(schema, dict)
        else schema
        for name, schema in tool.schema.get("properties", {}).items()
    }
    return {"name": tool.name, "description": tool.description, "parameters": parameters}


def _arguments(tool: ToolSpec) -> dict[str, Any]:
    """Left open to further properties, a small model invents some."""
    closed = {"additionalProperties": False} if "properties" in tool.schema else {}
    properties = {
        name: {"enum": shape[CHOICES]} if isinstance(shape, dict) and shape.get(CHOICES) else shape
        for name, shape in tool.schema.get("properties", {}).items()
    }
    return {**closed, **tool.schema, "type": "object", "properties": properties}


def _json_rule(schema: dict[str, Any]) -> str:
    return f"%json {json.dumps({**schema, 'x-guidance': _JSON_STYLE})}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
