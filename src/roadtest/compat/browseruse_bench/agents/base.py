from roadtest.bench.worker.base import BaseAgent

__all__ = ["BaseAgent"]
