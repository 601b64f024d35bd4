"""The built-in describer."""
