"""The flags of `roadtest run` that concern UI tests, AskUI's among them."""

from typing import Any

import click

from roadtest.cli.common import options

ui_options = options(
    click.option("--plan", metavar="NAME", help="Run the tests of plans/NAME."),
    click.option("--device", metavar="ID", help="A profile of devices.json."),
    click.option("--url", metavar="URL", help="The application under test."),
    click.option("--cache", type=click.Choice(["on", "off"]), help="Replay earlier actions."),
)


def ui_settings(flags: dict[str, Any]) -> dict[str, Any]:
    """Take these flags out of `flags`, and return the settings that they stand for."""
    cache = flags.pop("cache")
    return {
        "device": flags.pop("device"),
        "url": flags.pop("url"),
        "cache": None if cache is None else cache == "on",
        "ui": {"plan": flags.pop("plan")},
    }
