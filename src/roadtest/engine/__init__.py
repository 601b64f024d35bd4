"""Runs cases as trials and keeps the results. `runner.py` holds the loop."""
