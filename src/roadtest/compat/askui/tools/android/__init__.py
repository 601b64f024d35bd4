"""Mirrors `askui.tools.android`."""
