"""Mirrors `askui.tools.exception_tool`."""

from typing import Any, NoReturn

from roadtest.compat.askui.models.shared.tools import AgentError, Tool
from roadtest.tools.builtin.define import schema


class ExceptionTool(Tool):
    name: str = "exception_tool"
    description: str = "End the test as broken, when it cannot go on."
    input_schema: dict[str, Any] = schema(["text"], text="Why.")

    def __call__(self, text: str) -> NoReturn:
        raise AgentError(text)
