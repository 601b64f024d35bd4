"""Mirrors `askui.models.shared.tool_tags`. Here, a tool's base class alone chooses its device."""

from enum import StrEnum


class ToolTags(StrEnum):
    ANDROID = "android"
    COMPUTER = "computer"
    PLAYWRIGHT = "playwright"
    SCALED_AGENT_OS = "scaled_agent_os"
