"""Data sets: finding one by its name or folder, and reading its tasks."""
