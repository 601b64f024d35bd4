"""Mirrors `askui.tools`."""

from roadtest.compat.askui.tools.agent_os import AgentOs, ComputerAgentOS, ModifierKey, PcKey

ComputerAgentOsFacade = ComputerAgentOS

__all__ = ["AgentOs", "ComputerAgentOS", "ComputerAgentOsFacade", "ModifierKey", "PcKey"]
