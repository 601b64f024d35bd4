"""The tool-calling loop: ask the model, run the tools it calls, and ask again."""

from collections.abc import Awaitable, Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Literal

from roadtest.core.context import current_trial
from roadtest.models import Image, Message, Model, Request, ToolCall, ask, model_for
from roadtest.tools.base import ToolResult
from roadtest.tools.results import media_type
from roadtest.tools.toolbox import Toolbox

Refresh = Callable[[list[Message]], Awaitable[Sequence[Message]]]


@dataclass(frozen=True, slots=True)
class LoopEnd:
    reason: Literal["tool", "answer", "steps"]
    """An ending action was called, the model answered in words, or the steps ran out."""
    messages: list[Message]
    """The whole conversation."""
    steps: int
    """Model calls made."""
    text: str = ""
    """The model's answer, or the ending action's result."""
    call: ToolCall | None = None
    """The call that ended the loop."""


async def run_loop(
    request: Request,
    toolbox: Toolbox,
    *,
    purpose: str,
    max_steps: int,
    model: str | Model | None = None,
    refresh: Refresh | None = None,
    record: bool = True,
    conversation: int = 0,
) -> LoopEnd:
    """Go on from `request`, whose tools are the toolbox's.

    Before each model call, `refresh` gets the conversation and returns what to send. What it adds,
    such as a snapshot of the screen, is sent that once; what it changes in the list itself stays.
    With `request.require_tool`, an answer in words does not end the loop.
    """
    if model is None or isinstance(model, str):
        model = model_for(current_trial().run, model)
    messages = list(request.messages)
    for step in range(1, max_steps + 1):
        sent = await refresh(messages) if refresh else messages
        # A copy, since `refresh` may change a schema, and a recording keeps this request.
        turn = replace(request, messages=sent, tools=deepcopy(toolbox.specs))
        reply = await ask(turn, purpose=purpose, model=model)
        if not reply.tool_calls:
            if not request.require_tool:
                return LoopEnd("answer", [*messages, reply.message()], step, reply.text)
            messages.append(Message("assistant", reply.text or "(empty)"))
            messages.append(Message("user", "Answer by calling one of the tools."))
            continue
        messages.append(reply.message())
        ended: tuple[str, ToolCall] | None = None
        failed = False
        for call in reply.tool_calls:
            ends = call.name in toolbox and toolbox[call.name].ends
            if ended:
                result = ToolResult.error("Not run: the task had ended.")
            elif ends and failed:
                # The model gave this verdict before it knew that an earlier call would fail.
                result = ToolResult.error("Not run, since an earlier call failed. Decide again.")
            elif call.malformed is not None:
                result = ToolResult.error(f"The input of {call.name} was not a JSON object.")
            else:
                result = await toolbox.call(
                    call.name,
                    call.arguments,
                    record=record,
                    call_id=call.id,
                    conversation=conversation,
                )
            messages.append(_tool_message(call, result, model.sees_images))
            failed |= result.is_error
            if ends and not result.is_error:
                ended = result.text, call
        if ended:
            return LoopEnd("tool", messages, step, *ended)
    return LoopEnd("steps", messages, max_steps)


def _tool_message(call: ToolCall, result: ToolResult, sees_images: bool) -> Message:
    text = f"Error: {result.text}" if result.is_error else result.text or "Done."
    images = [Image(result.image, media_type(result.image))] if result.image else []
    if images and not sees_images:
        text, images = f"{text}\n[An image came with this, which you cannot see.]", []
    return Message("tool", text, images, call_id=call.id)
