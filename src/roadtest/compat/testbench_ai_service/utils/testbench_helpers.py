"""A test case set as text."""

from typing import Any

from roadtest.testbench.catalog import parameter_combinations_as_str, test_case_set_as_str

__all__ = [
    "get_keyword_calls_for_test_case",
    "parameter_combinations_as_str",
    "test_case_set_as_str",
]


def get_keyword_calls_for_test_case(test_case: Any) -> list[Any]:
    """Without the calls inside compound keywords."""
    return [call for call in test_case.testSequence if not call.parentID]
