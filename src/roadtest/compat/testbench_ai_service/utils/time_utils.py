"""The time, as notes show it."""

from roadtest.service.texts import current_time

__all__ = ["current_time"]
