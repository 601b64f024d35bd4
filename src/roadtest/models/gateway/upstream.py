"""Where the gateway passes calls on to, and with which key."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from roadtest.core.context import RunContext
from roadtest.core.errors import Broken
from roadtest.models.connection import Connection, connection_for

_OFFICIAL = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_PASSED_ON = ("openai-", "anthropic-", "x-title", "http-referer", "user-agent")


@dataclass(frozen=True, slots=True)
class Upstream:
    base_url: str
    connection: Connection
    key: str = field(repr=False)

    def headers(self, agents: Mapping[str, str]) -> dict[str, str]:
        """The agent's own choices, such as a beta feature, with the real key for its token."""
        kept = {k.lower(): v for k, v in agents.items() if k.lower().startswith(_PASSED_ON)}
        if self.key and "x-api-key" in agents:
            kept["x-api-key"] = self.key
        elif self.key:
            kept["authorization"] = f"Bearer {self.key}"
        return kept | {name.lower(): value for name, value in self.connection.headers.items()}


def upstream_for(run: RunContext, provider: str, connection: Connection | None) -> Upstream:
    if connection is None:
        tables = run.settings.providers
        compatible = provider == "openai" and provider not in tables
        connection = connection_for(run.settings, "openai-compatible" if compatible else provider)
    connection.hide_from(run.redactor, provider)
    prefix = provider.upper()
    base_url = connection.base_url or os.getenv(f"{prefix}_BASE_URL")
    if provider == "openai":
        base_url = base_url or os.getenv("OPENAI_API_BASE")
    key = (connection.api_key or os.getenv(f"{prefix}_API_KEY") or "").strip()
    key = key or os.getenv(f"{prefix}_AUTH_TOKEN", "")
    if not (base_url or key or connection.headers):
        raise Broken(
            f"The agent calls {provider}, and {prefix}_API_KEY is not set. "
            "Add it to .env, or run from recordings with --replay."
        )
    return Upstream((base_url or _OFFICIAL[provider]).rstrip("/"), connection, key)
