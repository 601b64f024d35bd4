"""Carries out a step or a goal on a device: plain, replayed, or by a model."""

from roadtest.driver.driver import Driver, GoalResult
from roadtest.driver.parts import Step
from roadtest.driver.reader import parse
from roadtest.driver.ways import Limits

__all__ = ["Driver", "GoalResult", "Limits", "Step", "parse"]
