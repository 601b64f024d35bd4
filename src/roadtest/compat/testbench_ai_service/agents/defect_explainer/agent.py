"""Where existing configurations look for it."""

from roadtest.service.agents.explainer import DefectExplainer

__all__ = ["DefectExplainer"]
