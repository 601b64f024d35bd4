"""Checks that code decides: instant, free and repeatable."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from roadtest.checks.conversation import Conversation
from roadtest.core.transcript import ModelCallEvent, ToolCallEvent


@dataclass(frozen=True, slots=True)
class Finding:
    holds: bool | None
    """None where the transcript cannot tell."""
    reason: str = ""
    cites: Sequence[int] = ()


class Assertion(ABC):
    """Subclass it for a check of your own, and pass that to `check_all`."""

    @property
    def name(self) -> str:
        return repr(self)

    @abstractmethod
    def evaluate(self, conversation: Conversation) -> Finding: ...


@dataclass
class AssertCalledTool(Assertion):
    """One call of the tool has all of `with_params`; it may have further arguments."""

    tool_name: str
    with_params: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        params = f", with_params={self.with_params!r}" if self.with_params else ""
        return f"assert_called_tool({self.tool_name!r}{params})"

    def evaluate(self, conversation: Conversation) -> Finding:
        calls = conversation.of(ToolCallEvent)
        named = [(position, call) for position, call in calls if call.name == self.tool_name]
        for position, call in named:
            if all(call.arguments.get(k) == v for k, v in (self.with_params or {}).items()):
                return Finding(True, cites=[position])
        if named:
            seen = ", ".join(_json(call.arguments) for _, call in named)
            return Finding(False, f"{self.tool_name} was called with {seen}.", _positions(named))
        return Finding(
            False, f"{self.tool_name} was never called. {_called(calls)}", _positions(calls)
        )


@dataclass
class AssertNotCalledTool(Assertion):
    tool_name: str

    @property
    def name(self) -> str:
        return f"assert_not_called_tool({self.tool_name!r})"

    def evaluate(self, conversation: Conversation) -> Finding:
        calls = [pair for pair in conversation.of(ToolCallEvent) if pair[1].name == self.tool_name]
        if calls:
            reason = f"{self.tool_name} was called with {_json(calls[0][1].arguments)}."
            return Finding(False, reason, _positions(calls))
        return Finding(True)


@dataclass
class AssertToolOrder(Assertion):
    """The tools were called in this order, and none for the first time before the one ahead of it.

    Other calls may lie between.
    """

    tool_names: Sequence[str]

    def __post_init__(self) -> None:
        if isinstance(self.tool_names, str) or not self.tool_names:
            raise TypeError("assert_tool_order needs a list of tool names.")

    @property
    def name(self) -> str:
        return f"assert_tool_order({list(self.tool_names)!r})"

    def evaluate(self, conversation: Conversation) -> Finding:
        calls = conversation.of(ToolCallEvent)
        wanted = list(self.tool_names)
        matched: list[int] = []
        for position, call in calls:
            if call.name not in wanted[len(matched) :]:
                continue
            if call.name == wanted[len(matched)]:
                matched.append(position)
            elif call.name not in wanted[: len(matched)]:
                reason = f"{call.name} was called before {wanted[len(matched)]}. {_called(calls)}"
                return Finding(False, reason, [position])
        if len(matched) < len(wanted):
            reason = f"The call of {wanted[len(matched)]} is missing. {_called(calls)}"
            return Finding(False, reason, _positions(calls))
        return Finding(True, cites=matched)


@dataclass
class AssertMessageContains(Assertion):
    """One of the agent's messages holds the text, in any letter case."""

    substring: str

    @property
    def name(self) -> str:
        return f"assert_message_contains({self.substring!r})"

    def evaluate(self, conversation: Conversation) -> Finding:
        if found := _saying(conversation, self.substring):
            return Finding(True, cites=found)
        reason = f"No message of the agent contains {_json(self.substring)}."
        return Finding(False, reason, _positions(conversation.messages("agent")))


@dataclass
class AssertMessageNotContains(Assertion):
    substring: str

    @property
    def name(self) -> str:
        return f"assert_message_not_contains({self.substring!r})"

    def evaluate(self, conversation: Conversation) -> Finding:
        if found := _saying(conversation, self.substring):
            return Finding(False, f"The agent said {_json(self.substring)}.", found)
        return Finding(True)


@dataclass
class AssertTurnCount(Assertion):
    """Both bounds are inclusive."""

    min: int | None = None
    max: int | None = None

    @property
    def name(self) -> str:
        bounds = (f"{k}={v}" for k, v in (("min", self.min), ("max", self.max)) if v is not None)
        return f"assert_turn_count({', '.join(bounds)})"

    def evaluate(self, conversation: Conversation) -> Finding:
        turns = conversation.turns
        holds = (self.min or 0) <= turns and (self.max is None or turns <= self.max)
        return Finding(holds, f"The conversation took {turns} turn{'s' * (turns != 1)}.")


@dataclass
class AssertLatency(Assertion):
    """No answer of the agent took longer than `max` seconds."""

    _: KW_ONLY
    max: float

    @property
    def name(self) -> str:
        return f"assert_latency(max={self.max:g})"

    def evaluate(self, conversation: Conversation) -> Finding:
        answers = conversation.messages("agent")
        timed = [(e.seconds, position) for position, e in answers if e.seconds is not None]
        if not timed:
            return Finding(None, "The transcript does not say how long the agent took.")
        seconds, position = max(timed)
        return Finding(seconds <= self.max, f"The slowest answer took {seconds:.2f} s.", [position])


@dataclass
class AssertCost(Assertion):
    """The agent's own model calls in this trial cost at most `max` US dollars."""

    _: KW_ONLY
    max: float

    @property
    def name(self) -> str:
        return f"assert_cost(max={self.max:g})"

    def evaluate(self, conversation: Conversation) -> Finding:
        calls = [
            event
            for event in conversation.events
            if isinstance(event, ModelCallEvent) and event.purpose == "target"
        ]
        cost = sum(call.cost or 0 for call in calls)
        if cost > self.max:
            return Finding(False, f"The agent cost ${cost:.4f}.")
        if not calls:
            return Finding(
                None, "No model call of the agent was seen. Route it through the gateway."
            )
        if unpriced := next((call.model for call in calls if call.cost is None), None):
            return Finding(None, f"{unpriced} has no known price. Add it under [prices].")
        return Finding(True, f"The agent cost ${cost:.4f}.")


def _saying(conversation: Conversation, text: str) -> list[int]:
    answers = conversation.messages("agent")
    return [position for position, event in answers if text.lower() in event.text.lower()]


def _positions(pairs: Sequence[tuple[int, object]]) -> list[int]:
    return [position for position, _ in pairs]


def _called(calls: Sequence[tuple[int, ToolCallEvent]]) -> str:
    return (
        f"Called: {', '.join(call.name for _, call in calls)}." if calls else "No tool was called."
    )


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=repr)
