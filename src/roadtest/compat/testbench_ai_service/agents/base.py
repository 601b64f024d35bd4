"""The base of custom agents."""

from roadtest.service.agent import Agent, AgentData, AgentResult

__all__ = ["Agent", "AgentData", "AgentResult"]
