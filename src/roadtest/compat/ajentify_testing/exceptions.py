"""What failed checks raise."""

from roadtest.chat.failures import AssertionFailed, AssessmentFailed, TestFailure

__all__ = ["AssertionFailed", "AssessmentFailed", "TestFailure"]
