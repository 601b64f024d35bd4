"""Mirrors `askui.models.exceptions`."""

from roadtest.core.errors import Broken


class AutomationError(Broken):
    """Raised in a tool, it ends the trial as BROKEN, where other errors go to the agent."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
