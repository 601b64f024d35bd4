"""From a name such as `anthropic:claude-sonnet-4-5` to a model."""

import importlib.util
import os
from collections.abc import Callable

from pydantic import Field

from roadtest.core.config import Section, Settings, did_you_mean
from roadtest.core.context import RunContext
from roadtest.core.errors import ConfigError
from roadtest.core.imports import import_object
from roadtest.models.base import Model

NO_MODEL = "none"

PROVIDERS = {
    "openai-compatible": "roadtest.models.openai_compatible:OpenAICompatible",
    "openai": "roadtest.models.hosted:openai",
    "azure": "roadtest.models.hosted:azure",
    "anthropic": "roadtest.models.hosted:anthropic",
    "google": "roadtest.models.hosted:google",
    "local": "roadtest.models.local:local_model",
}
"""Each takes the model's name and a `Connection`, and raises ConfigError if a key is missing."""

_DEFAULT_BY_KEY = {
    "OPENAI_API_KEY": "openai:gpt-5.5",
    "ANTHROPIC_API_KEY": "anthropic:claude-sonnet-4-5",
    "GOOGLE_API_KEY": "google:gemini-2.5-flash",
    "GEMINI_API_KEY": "google:gemini-2.5-flash",
    "AZURE_OPENAI_API_KEY": "azure:gpt-5.5",
}


class Connection(Section):
    """A `[providers.NAME]` table. What is unset comes from the provider's usual variables."""

    base_url: str | None = None
    api_key: str | None = Field(default=None, repr=False)
    api_version: str | None = None
    headers: dict[str, str] = {}
    vision: bool | None = None
    """Whether its models take images."""
    timeout: float = Field(default=300, gt=0)
    """Seconds for one attempt."""
    retries: int = Field(default=8, ge=0)
    concurrency: int | None = Field(default=None, ge=1)
    """Calls at once."""


def default_model(settings: Settings) -> str:
    """The configured model, else the provider whose key is present, else `local:`, else `none`."""
    if settings.model:
        return settings.model
    for variable, model in _DEFAULT_BY_KEY.items():
        if os.environ.get(variable):
            return model
    return "local:" if importlib.util.find_spec("transformers") else NO_MODEL


def build_model(name: str, connection: Connection) -> Model:
    """A new model, which the caller closes."""
    provider, _, model = name.partition(":")
    if provider not in PROVIDERS:
        hint = did_you_mean(provider, list(PROVIDERS))
        raise ConfigError(
            f"Unknown provider '{provider}'{hint}. Write a model as provider:name, "
            f"with one of {', '.join(PROVIDERS)}; or give a class path, or none."
        )
    factory: Callable[[str, Connection], Model] = import_object(PROVIDERS[provider])
    return factory(model, connection)


def connection_for(settings: Settings, name: str) -> Connection:
    return settings.section(f"providers.{name.partition(':')[0]}", Connection)


def model_for(run: RunContext, name: str | None = None) -> Model:
    """The run's one instance of that model, or of its default model."""
    name = (
        name
        or run.settings.model
        or run.scope.value(default_model, lambda: default_model(run.settings))
    )

    def build() -> Model:
        model = build_model(name, connection_for(run.settings, name))
        run.scope.defer(model.aclose)
        return model

    return run.scope.value((Model, name), build)


def check_model(settings: Settings, name: str) -> None:
    """Raise ConfigError now, before anything is paid for, if that model cannot be used."""
    if name != NO_MODEL:
        build_model(name, connection_for(settings, name))
