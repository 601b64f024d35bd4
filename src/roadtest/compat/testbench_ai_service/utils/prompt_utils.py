"""Prompt files."""

from pathlib import Path

from roadtest.prompts.definition import PromptDefinition, read_definition
from roadtest.service.agent import build_prompt

__all__ = ["build_prompt", "get_prompt_definition"]


def get_prompt_definition(prompt_path: Path | str) -> PromptDefinition:
    return read_definition(Path(prompt_path))
