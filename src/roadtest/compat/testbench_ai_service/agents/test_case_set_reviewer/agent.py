"""Where existing configurations look for it."""

from roadtest.service.agents.reviewer import TestCaseSetReviewer

__all__ = ["TestCaseSetReviewer"]
