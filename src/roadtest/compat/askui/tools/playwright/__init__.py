"""Mirrors `askui.tools.playwright`."""
