"""Where release 1.3.0 has `build_prompt`."""

from roadtest.service.agent import build_prompt
from roadtest.service.agent import prompt_model as get_prompt_model

__all__ = ["build_prompt", "get_prompt_model"]
