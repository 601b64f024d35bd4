"""Fields for extraction."""

from roadtest.checks.extraction import Param

__all__ = ["Param"]
