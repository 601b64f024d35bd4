"""Prompt files."""

from collections.abc import Iterable
from pathlib import Path

from roadtest.prompts.building import Message
from roadtest.prompts.definition import PromptDefinition, PromptVariant, read_definition
from roadtest.service.agent import build_prompt

__all__ = ["build_prompt", "get_prompt_definition", "get_prompt_variant", "pretty_messages"]


def get_prompt_definition(prompt_path: Path | str) -> PromptDefinition:
    return read_definition(Path(prompt_path))


def get_prompt_variant(
    prompt_definition: PromptDefinition, variant_name: str | None
) -> PromptVariant:
    return prompt_definition.variant(variant_name)


def pretty_messages(messages: Iterable[Message]) -> str:
    return "\n\n".join(f"[{message.role}]\n{message.content}" for message in messages)
