"""Agents that work on one test case set at a time: the bases, and the built-in ones."""
