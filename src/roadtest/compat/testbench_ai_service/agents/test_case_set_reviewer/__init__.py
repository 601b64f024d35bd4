"""The built-in reviewer."""
