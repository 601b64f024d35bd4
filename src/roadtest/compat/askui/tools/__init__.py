"""Mirrors `askui.tools`."""

from roadtest.compat.askui.tools.agent_os import (
    AgentOs,
    ComputerAgentOS,
    Coordinate,
    ModifierKey,
    PcKey,
)

ComputerAgentOsFacade = ComputerAgentOS

__all__ = [
    "AgentOs",
    "ComputerAgentOS",
    "ComputerAgentOsFacade",
    "Coordinate",
    "ModifierKey",
    "PcKey",
]
