"""The simulated user."""

from roadtest.chat.users import SimAgent

__all__ = ["SimAgent"]
