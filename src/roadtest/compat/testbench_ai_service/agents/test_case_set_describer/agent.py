"""Where existing configurations look for it."""

from roadtest.service.agents.describer import TestCaseSetDescriber

__all__ = ["TestCaseSetDescriber"]
