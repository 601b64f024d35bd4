"""What a browser provider takes and gives."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any, Literal

from roadtest.core.errors import ConfigError

BrowserConfig = Mapping[str, Any]
"""The agent's config, with keys in lower case, and the task's `website_region` if it has one."""


@dataclass(frozen=True, slots=True)
class BrowserSession:
    transport: Literal["local", "cdp", "cloud_native"]
    cdp_url: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    """Reaches the agent. `fresh` says that the browser was made for this task alone."""


Provider = Callable[[BrowserConfig], AbstractAsyncContextManager[BrowserSession]]


def required(config: BrowserConfig, key: str) -> str:
    """From the config, else from the variable of the same name."""
    if not (value := config.get(key) or os.environ.get(key.upper())):
        raise ConfigError(f"This browser needs {key}. Set it in config.yaml, or set {key.upper()}.")
    return str(value)


def lifetime(config: BrowserConfig, per_second: int = 1) -> dict[str, int]:
    """A `timeout` that outlasts the task. Hosts end a session after as little as 30 s otherwise."""
    seconds = config.get("timeout_seconds")
    return {"timeout": (int(seconds) + 60) * per_second} if seconds else {}


def renamed(config: BrowserConfig, prefix: str, names: Mapping[str, str]) -> dict[str, Any]:
    """The keys `prefix_name` that are set, under the provider's own names."""
    values = {theirs: config.get(f"{prefix}_{ours}") for ours, theirs in names.items()}
    return {name: value for name, value in values.items() if value not in (None, "")}
