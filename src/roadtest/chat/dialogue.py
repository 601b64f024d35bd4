"""The exchange with one target, written to the transcript as it happens."""

import asyncio
import time

from roadtest.chat.targets.base import Target
from roadtest.core import limits
from roadtest.core.context import TrialContext
from roadtest.core.errors import Failed
from roadtest.core.transcript import MessageEvent, ToolCallEvent, ToolResultEvent
from roadtest.models import Message


class Dialogue:
    def __init__(self, trial: TrialContext, target: Target, number: int) -> None:
        self.trial = trial
        self.target = target
        self.number = number
        self.history: list[Message] = []
        self.latest_answer = ""

    async def say(self, text: str | None) -> str:
        """Send `text`, or with None let the agent speak unasked, and return what it answers."""
        if text is not None:
            self.note(Message("user", text))
        began = time.monotonic()
        spoken = []
        try:
            async with asyncio.timeout(self.target.timeout) as limit:
                async for message in self.target.respond(self.history):
                    if (event := self.note(message)) and event.role == "agent":
                        spoken.append(event)
        except TimeoutError:
            if not limit.expired():
                raise
            raise Failed(f"The agent gave no answer within {self.target.timeout:g} s.") from None
        if spoken:
            spoken[-1].seconds = round(time.monotonic() - began, 3)
        self.latest_answer = "\n\n".join(event.text for event in spoken)
        return self.latest_answer

    async def catch_up(self) -> None:
        for message in await self.target.unseen():
            self.note(message)

    def note(self, message: Message) -> MessageEvent | None:
        """Add a message to the history and the transcript. Returns the event for its text."""
        if message.role == "assistant" and len(message.text) > limits.REPLY_BYTES:
            raise Failed(f"The agent's answer is over {limits.REPLY_BYTES // limits.MB} MB.")
        self.history.append(message)
        add, number = self.trial.transcript.add, self.number
        if message.role == "tool":
            add(ToolResultEvent(message.call_id, message.text, conversation=number))
            return None
        event = None
        if message.text.strip():
            role = "agent" if message.role == "assistant" else message.role
            add(event := MessageEvent(role, message.text, conversation=number))
        for call in message.tool_calls:
            add(ToolCallEvent(call.id, call.name, call.arguments, conversation=number))
        return event
