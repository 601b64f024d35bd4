"""Reading `config.yaml` and the files beside it, and keeping their keys out of sight."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from roadtest.core.config import Settings, merge
from roadtest.core.errors import ConfigError
from roadtest.core.files import read_text
from roadtest.core.redaction import Redactor

FILE = "config.yaml"
MASK = "***"

_SECTIONS = ("default", "models", "browsers", "agents", "eval", "site_skills")
_VARIABLE = re.compile(r"\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))", re.ASCII)
_CREDENTIAL = re.compile(
    r"(api.?keys?|(^|[_-])(key|pass|pwd|auth)|token|secret|password|authorization|cookie)$",
    re.IGNORECASE,
)
_IN_TEXT = re.compile(
    r"://[^/:@]*:([^/@]+)@|(?:[?&]|(?<!\S)--)[\w.-]*(?:key|token|secret|password)[= ]([^&\s]+)",
    re.IGNORECASE,
)
"""In an address or a command line."""
# Local servers take any key, and people give them words such as "none" or "ollama".
_SHORTEST_KEY = 8


class ProjectConfig:
    """`config.yaml` as it is written: variables are expanded only in the parts that are used."""

    def __init__(self, settings: Settings) -> None:
        self.values = read_yaml(settings.root / FILE)
        self.overrides: dict[str, Any] = {}
        """The keys of `--agent-config`, where that file holds one agent's keys alone."""
        if name := settings.bench.get("agent_config"):
            if not (path := settings.root / name).is_file():
                raise ConfigError(f"There is no file {path}, which --agent-config names.")
            if (other := read_yaml(path)).keys() & set(_SECTIONS):
                self.values = merge(self.values, other)
            else:
                self.overrides = other

    def table(self, *keys: str) -> dict[str, Any]:
        """The mapping at these keys, which match in any letter case; empty where there is none."""
        found = self.values
        for depth, key in enumerate(keys, 1):
            found = mapping(lookup(found, key), f"{FILE}: {'.'.join(keys[:depth])}")
        return found

    def default(self, key: str) -> str | None:
        return str(expanded(value)) or None if (value := self.table("default").get(key)) else None


def read_yaml(path: Path) -> dict[str, Any]:
    """Empty where the file is missing."""
    import yaml

    if not path.is_file():
        return {}
    try:
        _refuse_repeats(yaml.compose(text := read_text(path), yaml.SafeLoader), path.name, set())
        return mapping(yaml.safe_load(text), path.name)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path.name}, line {mark.line + 1}" if mark else path.name
        raise ConfigError(
            f"{where} is not valid YAML: {getattr(error, 'problem', error)}."
        ) from None


def _refuse_repeats(node: Any, file: str, seen: set[int]) -> None:
    """A second `agents:`, pasted at the end, would silently take the first one's place."""
    if node is None or node.id != "mapping" or id(node) in seen:
        return
    seen.add(id(node))
    lines: dict[str, int] = {}
    for key, value in node.value:
        name, line = str(key.value), key.start_mark.line + 1
        if name in lines and name != "<<":
            raise ConfigError(
                f"{file}, line {line}: '{name}' is already on line {lines[name]}. Join the two."
            )
        lines[name] = line
        _refuse_repeats(value, file, seen)


def mapping(value: Any, where: str) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise ConfigError(f"{where} must hold `key: value` lines, not {type(value).__name__}.")
    return {str(key): item for key, item in (value or {}).items()}


def spelling(names: Mapping[str, Any], name: str) -> str | None:
    """How `names` spells that name."""
    if name in names:
        return name
    return next((key for key in names if key.casefold() == name.casefold()), None)


def lookup(values: Mapping[str, Any], name: str) -> Any:
    return values[key] if (key := spelling(values, name)) is not None else None


def expanded(value: Any) -> Any:
    """`$NAME` and `${NAME}` from the environment. One that is not set gives empty text."""
    if isinstance(value, dict):
        return {key: expanded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [expanded(item) for item in value]
    if isinstance(value, str):
        return _VARIABLE.sub(lambda match: os.environ.get(match[1] or match[2], ""), value)
    return value


def variables_in(value: Any) -> list[str]:
    return [a or b for a, b in _VARIABLE.findall(value)] if isinstance(value, str) else []


def masked(value: Any, key: str = "") -> Any:
    if isinstance(value, dict | list):
        parts = [masked(item, name) for name, item in _named_parts(value, key)]
        return dict(zip(value, parts, strict=True)) if isinstance(value, dict) else parts
    for secret in _secrets_of(key, value):
        value = value.replace(secret, MASK)
    return value


def hide_keys(value: Any, redactor: Redactor, key: str = "") -> None:
    """Keep the credentials in an expanded config out of everything that is stored or printed."""
    for name, item in _named_parts(value, key):
        hide_keys(item, redactor, name)
    for secret in _secrets_of(key, value):
        # `sort_key: relevance` is a setting, and its word may be part of an answer.
        setting = key.lower().endswith("_key") and re.fullmatch("[a-z]{,15}", secret)
        if len(secret) >= _SHORTEST_KEY and not setting:
            name = key.strip("-") if _CREDENTIAL.search(key) else "key"
            redactor.add(re.sub(r"\W", "_", name).upper(), secret)


def _named_parts(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        yield from ((str(name), item) for name, item in value.items())
    elif isinstance(value, list):
        for before, item in zip(["", *value], value, strict=False):  # as in `--api-key KEY`
            yield before if str(before).startswith("--") else key, item


def _secrets_of(key: str, value: Any) -> list[str]:
    if not (value and isinstance(value, str)):
        return []
    if _CREDENTIAL.search(key):
        return [value.removeprefix("Bearer ") or value]
    return [a or b for a, b in _IN_TEXT.findall(value)]
