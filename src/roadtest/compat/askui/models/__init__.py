"""Mirrors `askui.models`."""
