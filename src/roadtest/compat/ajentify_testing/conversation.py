"""The conversation loop."""

from roadtest.chat.conversation import run_conversation

__all__ = ["run_conversation"]
