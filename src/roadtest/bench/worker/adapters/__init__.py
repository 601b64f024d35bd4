"""Agents that ship with roadtest. A new one is a file here, and one line in `catalog.ADAPTERS`."""
