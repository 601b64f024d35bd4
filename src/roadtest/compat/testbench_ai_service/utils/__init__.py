"""Functions for agents."""
