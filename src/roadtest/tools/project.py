"""A project's tools, loaded once a run."""

from typing import Any

from roadtest.core.context import RunContext
from roadtest.tools.toolbox import Toolbox


async def prepare_tools(run: RunContext) -> None:
    """Load the project's tools, or raise ConfigError."""


async def toolbox_for(run: RunContext, device: Any = None) -> Toolbox:
    return Toolbox(run)
