"""The agent service. These are the names that authors of agents use; they load on first use."""

import importlib

_HOMES = {
    "agent": "Agent AgentData AgentResult PrecheckResult",
    "agents.item": "Item ItemAgent",
    "context": "ExecutionContext",
    "llm": "LLMClient",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> object:
    if name not in _HOME_OF:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(importlib.import_module(f"{__name__}.{_HOME_OF[name]}"), name)
