from roadtest.bench.worker.cli_agent import CLIAgent

__all__ = ["CLIAgent"]
