"""Where release 1.3.0 has `build_prompt`."""

from roadtest.service.agent import build_prompt

__all__ = ["build_prompt"]
