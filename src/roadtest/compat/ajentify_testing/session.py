"""The session."""

from roadtest.chat.session import TestSession

__all__ = ["TestSession"]
