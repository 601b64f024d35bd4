"""From a prompt file, its variables and an agent's data to messages for a model."""

import logging
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Template, TemplateSyntaxError, Undefined, nodes
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BaseModel, ConfigDict

from roadtest.core.errors import ConfigError
from roadtest.prompts.definition import PromptError, PromptVariant, Role, read_definition

log = logging.getLogger("roadtest.service")


class _Missing(Undefined):
    """A prompt may test for what is optional. One that prints it may have a typing error."""

    @property
    def _undefined_message(self) -> str:
        return self._undefined_hint or f"nothing is supplied as '{self._undefined_name}'"

    def __str__(self) -> str:
        _warn_once(self._undefined_message)
        return ""


_JINJA = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True, undefined=_Missing)


class Message(BaseModel):
    role: Role = "user"
    content: str


class Prompt(BaseModel):
    model_config = ConfigDict(protected_namespaces=())

    model_name: str
    messages: list[Message]


class PromptFile:
    """A prompt file with its templates, all read and compiled. Raises `PromptError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.definition = read_definition(path)
        self._sources = {v.name: self._read(v) for v in self.definition.variants}

    def uses(self, namespace: str) -> set[str]:
        """The names that any variant takes from `agent` or `vars`."""
        sources = (source for messages in self._sources.values() for source in messages)
        return {name for source in sources for space, name in _names(source) if space == namespace}

    def values(
        self, variant: str | None, given: Mapping[str, Any], complete: bool = True
    ) -> dict[str, Any]:
        """The variant's variables in their types, with defaults. Undeclared ones stay as given.

        Unless `complete`, a required one may be missing.
        """
        values = dict(given)
        for key, variable in self.definition.variant(variant).vars.items():
            value = values.pop(key, None)
            if value is None or not str(value).strip():
                value = variable.default_value
            if value is None or value == "":
                if variable.required and complete:
                    raise PromptError(f"The variable '{key}' is required.", "vars", key)
                continue
            try:
                values[key] = variable.parse(value)
            except ValueError as error:
                raise PromptError(f"The variable '{key}' {error}.", "vars", key) from None
        return values

    def build(
        self, variant: str | None, given: Mapping[str, Any], agent_data: Mapping[str, Any]
    ) -> Prompt:
        chosen = self.definition.variant(variant)
        left_out = {key: Undefined(name=key) for key in chosen.vars}  # no gap, if it is optional
        values = left_out | self.values(variant, given)
        spaces = {"agent": _Space(agent_data), "vars": _Space(values)}
        messages = []
        for message, source in zip(chosen.messages, self._sources[chosen.name], strict=True):
            try:
                content = _compiled(source).render(spaces).strip()
            except Exception as error:  # a template can raise whatever its expressions can
                where = f"{self.path}, variant '{chosen.name}'"
                raise PromptError(f"{where} cannot be rendered: {error}.", "file") from error
            if content:
                messages.append(Message(role=message.role, content=content))
        if not messages:
            raise PromptError(f"{self.path}, variant '{chosen.name}' renders as nothing.", "file")
        return Prompt(model_name=self.definition.model_of(chosen), messages=messages)

    def _read(self, variant: PromptVariant) -> list[str]:
        sources = []
        for number, message in enumerate(variant.messages, 1):
            where = f"{self.path}, variant '{variant.name}', {message.file or f'message {number}'}"
            try:
                _compiled(source := message.get_content(self.path.parent))
            except TemplateSyntaxError as error:
                raise PromptError(
                    f"{where}, line {error.lineno}: {error.message}", "file"
                ) from None
            except ConfigError as error:
                raise PromptError(f"{where}: {error}", "file") from None
            sources.append(source)
        return sources


class _Space(dict[str, Any]):
    """Keys come before methods, or `vars.items` and `agent.values` could not be variables."""

    def __getattribute__(self, name: str) -> Any:
        return self[name] if name in self else super().__getattribute__(name)


@lru_cache(maxsize=256)
def _warn_once(reason: str) -> None:
    log.warning("A prompt has a gap, since %s.", reason)


@lru_cache(maxsize=256)
def _compiled(source: str) -> Template:
    return _JINJA.from_string(source)


@lru_cache(maxsize=256)
def _names(source: str) -> frozenset[tuple[str, str]]:
    tree = _JINJA.parse(source)
    methods = [call.node for call in tree.find_all(nodes.Call)]
    found = set()
    for node in tree.find_all((nodes.Getattr, nodes.Getitem)):
        if isinstance(node, nodes.Getattr | nodes.Getitem) and isinstance(node.node, nodes.Name):
            name = node.attr if isinstance(node, nodes.Getattr) else getattr(node.arg, "value", "")
            if name and not any(node is method for method in methods):
                found.add((node.node.name, str(name)))
    return frozenset(found)
