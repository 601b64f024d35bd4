"""The tools of one agent, and the one way in which any of them is called."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from roadtest.core.config import did_you_mean
from roadtest.core.context import RunContext, trial_or_none
from roadtest.core.errors import ConfigError
from roadtest.core.transcript import ToolCallEvent, ToolResultEvent
from roadtest.models.base import ToolSpec
from roadtest.tools.base import ToolResult
from roadtest.tools.results import cut, image_suffix

_SDK_PLACEHOLDER = re.compile(r"<\|secret\|>(\w+)<\|secret\|>")
_ONLY_A_SECRET = re.compile(r"\{([A-Z][A-Z0-9_]*)\}")


@dataclass(frozen=True)
class Action:
    """A tool as a toolbox holds it: a coroutine on the engine's loop. What it raises propagates."""

    name: str
    description: str
    schema: dict[str, Any]
    run: Callable[[dict[str, Any]], Awaitable[ToolResult | str]]
    ends: bool = False
    """A call that gives no error ends the tool-calling loop."""
    fills_secrets: bool = False
    """`run` gets the value of each `{SECRET}`, not the placeholder."""
    timeout: float | None = None
    max_chars: int | None = None
    source: str = "roadtest"
    """Where it is defined, for messages."""

    def problem_with(self, arguments: dict[str, Any]) -> str | None:
        from referencing.exceptions import Unresolvable

        try:
            problems = [
                f"{'.'.join(map(str, error.absolute_path))}: {error.message}".removeprefix(": ")
                for error in self._validator.iter_errors(arguments)
            ]
        except (Unresolvable, re.error) as error:
            return f"its schema cannot be applied ({error})"
        return "; ".join(problems[:5]) or None

    @cached_property
    def _validator(self) -> Any:
        from jsonschema import Draft202012Validator, validators
        from referencing import Registry

        kind = validators.validator_for(self.schema, default=Draft202012Validator)
        # With a registry of its own, it never fetches a `$ref` over the network.
        return kind(self.schema, registry=Registry())


def secret_not_set(name: str) -> str:
    return f"The secret {name} is not set. Set it with `roadtest secrets set {name}`."


def name_taken(name: str, first: str, second: str) -> ConfigError:
    return ConfigError(
        f"Two tools are named '{name}': one from {first}, one from {second}. Rename or remove one."
    )


class Toolbox:
    def __init__(
        self,
        run: RunContext,
        actions: Iterable[Action] = (),
        skipped: dict[str, str] | None = None,
    ) -> None:
        self._run = run
        self._actions: dict[str, Action] = {}
        self.skipped = skipped or {}
        """Why each of the project's other tools is not here, by name."""
        for action in actions:
            if other := self._actions.get(action.name):
                raise name_taken(action.name, other.source, action.source)
            self._actions[action.name] = action

    def __contains__(self, name: str) -> bool:
        return name in self._actions

    def __getitem__(self, name: str) -> Action:
        return self._actions[name]

    def __iter__(self) -> Iterator[Action]:
        return iter(self._actions.values())

    def __len__(self) -> int:
        return len(self._actions)

    @property
    def specs(self) -> list[ToolSpec]:
        return [ToolSpec(action.name, action.description, action.schema) for action in self]

    def plus(self, actions: Iterable[Action]) -> "Toolbox":
        """These actions, then this toolbox's. One of its own whose name is taken gets a prefix."""
        first = {action.name: action for action in actions}
        rest = []
        for action in self:
            if action.name in first:
                self._run.notice(
                    f"The tool '{action.name}' of {action.source} has the name of one of the "
                    f"agent's own actions, so the agent knows it as 'custom_{action.name}'."
                )
                action = replace(action, name=f"custom_{action.name}")
            rest.append(action)
        return Toolbox(self._run, [*first.values(), *rest], self.skipped)

    def missing(self, name: str) -> str:
        """Why there is no tool of that name."""
        return self.skipped.get(name) or (
            f"There is no tool named '{name}'{did_you_mean(name, list(self._actions))}."
        )

    async def call(
        self,
        name: str,
        arguments: dict[str, Any],
        *,
        record: bool = True,
        call_id: str = "",
        conversation: int = 0,
    ) -> ToolResult:
        """An unknown name, bad input, a tool's exception and its timeout come back as errors."""
        trial = trial_or_none() if record else None
        if trial:
            call_id = call_id or f"tool_{len(trial.transcript.events)}"
            shown = self._run.redactor.data(arguments)
            trial.transcript.add(ToolCallEvent(call_id, name, shown, conversation))
        if action := self._actions.get(name):
            result = await self._attempt(action, arguments)
            result = replace(result, text=cut(result.text, action.max_chars, self._run.redactor))
        else:
            result = ToolResult.error(self.missing(name))
        if trial:
            image = result.image and trial.save_file(result.image, image_suffix(result.image))
            trial.transcript.add(
                ToolResultEvent(call_id, result.text, result.is_error, image or None, conversation)
            )
        return result

    async def _attempt(self, action: Action, arguments: dict[str, Any]) -> ToolResult:
        if action.fills_secrets:
            for value in arguments.values():
                named = isinstance(value, str) and _ONLY_A_SECRET.fullmatch(value)
                if named and named[1] not in self._run.secrets:
                    return ToolResult.error(secret_not_set(named[1]))
            arguments = self._filled(arguments)
        if problem := action.problem_with(arguments):
            return ToolResult.error(f"The input does not fit {action.name}: {problem}.")
        try:
            async with asyncio.timeout(action.timeout) as limit:
                result = await action.run(arguments)
        except TimeoutError:
            if not limit.expired():
                raise
            return ToolResult.error(f"{action.name} did not finish within {action.timeout:g} s.")
        return ToolResult(result) if isinstance(result, str) else result

    def _filled(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._run.secrets.fill(_SDK_PLACEHOLDER.sub(r"{\1}", value))
        if isinstance(value, dict):
            return {key: self._filled(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._filled(item) for item in value]
        return value
