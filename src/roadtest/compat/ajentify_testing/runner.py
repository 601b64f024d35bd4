"""The older entry point."""

from roadtest.compat.ajentify_testing.cli import main

__all__ = ["main"]
