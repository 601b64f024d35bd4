from roadtest.bench.worker.result import (
    AgentDoneStatus,
    AgentMetrics,
    AgentResult,
    AgentUsage,
    EnvironmentStatus,
)

__all__ = ["AgentDoneStatus", "AgentMetrics", "AgentResult", "AgentUsage", "EnvironmentStatus"]
