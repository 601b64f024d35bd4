"""A model writes or changes a tool file. Nothing it wrote runs until a person accepts it."""

from roadtest.tools.forge.conversation import REPAIRS, Declined, Forge, Question
from roadtest.tools.forge.draft import Draft

__all__ = ["REPAIRS", "Declined", "Draft", "Forge", "Question"]
