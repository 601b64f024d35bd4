from roadtest.bench.worker.registry import get_agent, list_agents, register_agent

__all__ = ["get_agent", "list_agents", "register_agent"]
