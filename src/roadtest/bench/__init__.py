"""Benchmarks for browser agents: run them, judge them, rank them.

The names here are what an agent's file imports. They come from `worker`, which needs only pydantic,
so they work in an agent's own virtual environment too.
"""

import importlib

_HOMES = {
    "api_agent": "APIAgent",
    "base": "BaseAgent Route",
    "browsers": "BrowserSessionContext open_browser_session",
    "cli_agent": "CLIAgent",
    "pages": "open_page",
    "registry": "get_agent list_agents register_agent",
    "result": "AgentMetrics AgentResult AgentUsage EnvironmentFailure",
    "sdk_agent": "SDKAgent",
    "task": "Task",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'roadtest.bench' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.worker.{_HOME_OF[name]}"), name)
