"""One conversation in a transcript, as checks see it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from roadtest.checks.judge import Evidence, Line
from roadtest.core.transcript import Event, MessageEvent, ToolCallEvent, ToolResultEvent

Said = MessageEvent | ToolCallEvent | ToolResultEvent
S = TypeVar("S", bound=Said)


@dataclass(frozen=True)
class Conversation:
    events: Sequence[Event]
    """The whole transcript; checks cite positions in it."""
    number: int = 0
    turn_count: int | None = None
    """As the test counted it. Unset, the user's messages are counted."""

    def of(self, kind: type[S]) -> list[tuple[int, S]]:
        return [(position, event) for position, event in self.said() if isinstance(event, kind)]

    def said(self) -> Iterator[tuple[int, Said]]:
        for position, event in enumerate(self.events):
            if isinstance(event, Said) and event.conversation == self.number:
                yield position, event

    def messages(self, role: str) -> list[tuple[int, MessageEvent]]:
        return [
            (position, event) for position, event in self.of(MessageEvent) if event.role == role
        ]

    @property
    def turns(self) -> int:
        return len(self.messages("user")) if self.turn_count is None else self.turn_count

    @property
    def agent_is_silent(self) -> bool:
        spoke = any(event.text.strip() for _, event in self.messages("agent"))
        return not spoke and not self.of(ToolCallEvent)

    def evidence(self) -> Evidence:
        lines = (Line(position, line_for(event), event) for position, event in self.said())
        return Evidence([line for line in lines if line.text])

    def text(self) -> str:
        return "\n".join(line.text for line in self.evidence().lines)


def line_for(event: Said) -> str:
    """How an event reads to a judge. System messages and empty ones have no line."""
    if isinstance(event, ToolCallEvent):
        arguments = json.dumps(event.arguments, ensure_ascii=False, default=str)
        return f"[Agent Tool Call]: {event.name}({arguments})"
    if isinstance(event, ToolResultEvent):
        return f"[Tool Response]: {event.text}"
    if event.role == "system" or not event.text:
        return ""
    return f"[{event.role.capitalize()}]: {event.text}"
