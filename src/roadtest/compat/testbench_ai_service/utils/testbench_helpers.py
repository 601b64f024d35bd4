"""A test case set as text."""

from roadtest.testbench.catalog import parameter_combinations_as_str, test_case_set_as_str

__all__ = ["parameter_combinations_as_str", "test_case_set_as_str"]
