"""Prompts."""

from roadtest.prompts.building import Message, Prompt
from roadtest.prompts.definition import (
    MessageTemplate,
    PromptDefinition,
    PromptVariableDefinition,
    PromptVariant,
)

__all__ = [
    "Message",
    "MessageTemplate",
    "Prompt",
    "PromptDefinition",
    "PromptVariableDefinition",
    "PromptVariant",
]
