"""The target and the descriptors of its checks."""

from roadtest.chat.target_context import TargetContext
from roadtest.checks.assertions import (
    AssertCalledTool,
    AssertMessageContains,
    AssertMessageNotContains,
    AssertNotCalledTool,
    AssertTurnCount,
)
from roadtest.checks.assessments import AssessFalse, AssessScore, AssessTrue

__all__ = [
    "AssertCalledTool",
    "AssertMessageContains",
    "AssertMessageNotContains",
    "AssertNotCalledTool",
    "AssertTurnCount",
    "AssessFalse",
    "AssessScore",
    "AssessTrue",
    "TargetContext",
]
