"""Ajentify's REST API: its agents as targets, and its service as user and judge."""
