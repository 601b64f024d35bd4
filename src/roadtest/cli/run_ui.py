"""The flags of `roadtest run` that concern UI tests, AskUI's among them."""

import json
import os
import re
from typing import Any

import click

from roadtest.cli.common import options
from roadtest.core.errors import UsageError

_PROVIDERS = ("anthropic", "openai", "openai-compatible", "airgap", "vertex", "askui")
_BROWSERS = ("chromium", "chrome", "edge", "firefox", "webkit")


def _for_askui(*names: str, **more: Any) -> Any:
    """A flag that AskUI's scripts pass. docs/from-askui.md lists them, to keep --help short."""
    return click.option(*names, hidden=True, **more)


ui_options = options(
    click.option("--url", metavar="URL", help="The application under test."),
    click.option("--plan", metavar="NAME", help="Run the tests of plans/NAME."),
    click.option(
        "--device", metavar="ID", help="A profile of devices.json; or web, desktop, android, ios."
    ),
    click.option("--browser", type=click.Choice(_BROWSERS), help="[default: chromium]"),
    click.option("--headless/--headed", default=None, help="Hide or show the browser."),
    click.option(
        "--trace", is_flag=True, default=None, help="Keep a Playwright trace of each test."
    ),
    click.option("--cache", type=click.Choice(["on", "off"]), help="Replay earlier actions."),
    click.option("--output", "--workspace", metavar="DIR", help="[default: agent_workspace]"),
    _for_askui("--surface", type=click.Choice(["agent-os", "desktop", "web", "android", "ios"])),
    _for_askui("--config"),
    _for_askui("--reporter", multiple=True),
    _for_askui("--cache-dir"),
    _for_askui("--cache-set", multiple=True),
    _for_askui("--cache-strategy"),
    _for_askui("--model-provider", type=click.Choice(_PROVIDERS)),
    _for_askui("--model-id"),
    _for_askui("--model-endpoint"),
    _for_askui("--model-api-key"),
    _for_askui("--model-token"),
    _for_askui("--model-headers", multiple=True),
    _for_askui("--ci", is_flag=True),
    _for_askui("--interactive", is_flag=True, expose_value=False),
    _for_askui("--no-color", is_flag=True),
)


def ui_settings(flags: dict[str, Any]) -> dict[str, Any]:
    """Take these flags out of `flags`, and return the settings that they stand for."""
    ui = {
        name: flags.pop(name)
        for name in ("plan", "browser", "headless", "trace", "output", "surface", "config")
    }
    device, url = flags.pop("device"), flags.pop("url")
    if device and ui["surface"]:
        raise UsageError("Choose one of --device and --surface.")
    if flags.pop("ci") and ui["headless"] is None:
        ui["headless"] = True
    if flags.pop("no_color"):
        os.environ["NO_COLOR"] = "1"
    ui["reporter"] = _reporters(flags.pop("reporter"))
    ui["replays"] = flags.pop("cache_dir")
    # An address on the command line is an application that runs already.
    ui["serve"] = "" if url else None
    return {"device": device, "url": url, "cache": _cache(flags), "ui": ui, **_model(flags)}


def _reporters(given: tuple[str, ...]) -> list[str] | None:
    names = [name for text in given for name in re.split(r"[\s,]+", text.lower()) if name]
    if unknown := set(names) - {"html", "md", "junit", "json"}:
        raise UsageError(f"--reporter knows html, md, junit and json, not {min(unknown)}.")
    return names or None


def _cache(flags: dict[str, Any]) -> bool | None:
    if flags.pop("cache_set"):
        click.echo("Warning: --cache-set has no effect: replays compare no pixels.", err=True)
    cache, strategy = flags.pop("cache"), flags.pop("cache_strategy")
    choice = cache or strategy
    return None if choice is None else choice.lower() not in ("off", "none", "no")


def _model(flags: dict[str, Any]) -> dict[str, Any]:
    provider, name, endpoint, key, token, given = (
        flags.pop(f"model_{part}")
        for part in ("provider", "id", "endpoint", "api_key", "token", "headers")
    )
    if (provider or name) and flags.get("model"):
        raise UsageError("Choose one of --model and --model-provider with --model-id.")
    if provider in ("askui", "vertex") or (provider == "airgap" and not endpoint):
        raise UsageError(
            f"roadtest cannot use --model-provider {provider}. Name a model with --model, or give "
            "--model-provider openai-compatible and the --model-endpoint of a gateway."
        )
    headers = _headers(given)
    if token and key:
        headers["Authorization"] = f"Bearer {token}"
    connection = {"base_url": endpoint, "api_key": key or token, "headers": headers or None}
    if provider == "airgap" or (endpoint and not provider and not flags.get("model")):
        provider = "openai-compatible"
    settings: dict[str, Any] = {"model": ":".join(filter(None, (provider, name))) or None}
    if any(connection.values()):
        provider = provider or (flags.get("model") or "").partition(":")[0]
        if not provider:
            raise UsageError("Say with --model-provider whose key or headers these are.")
        settings["providers"] = {provider: connection}
    return settings


def _headers(given: tuple[str, ...]) -> dict[str, str]:
    """A JSON object, or pairs such as `X-Team: qa` and `a=1,b=2`."""
    headers: dict[str, str] = {}
    for text in given:
        try:
            if text.lstrip().startswith("{"):
                headers |= {name: str(value) for name, value in json.loads(text).items()}
                continue
            for pair in re.split(r"[,;]\s*(?=[\w-]+[:=])", text):
                name, value = re.split("[:=]", pair, maxsplit=1)
                headers[name.strip()] = value.strip()
        except ValueError:
            raise UsageError("Write --model-headers as NAME=VALUE, or as a JSON object.") from None
    return headers
