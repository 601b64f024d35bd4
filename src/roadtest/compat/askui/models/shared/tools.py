"""The SDK's base classes for tools, and how such a tool becomes one of roadtest's."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from roadtest import tools
from roadtest.compat.askui.models.exceptions import AutomationError
from roadtest.compat.askui.tools.agent_os import AndroidAgentOs, ComputerAgentOS, PlaywrightAgentOs

ToolCallResult = Any

# One instance of a tool serves all trials at once, each with a device of its own.
_device: ContextVar[Any] = ContextVar("askui_device")


class AgentError(AutomationError):
    """Ends the trial as BROKEN."""


class Tool(BaseModel, ABC):
    model_config = ConfigDict(extra="allow", arbitrary_types_allowed=True)

    name: str
    description: str
    input_schema: dict[str, Any] = {"type": "object", "properties": {}}
    required_tags: list[str] = []
    is_cacheable: bool = False
    """Has no effect: a replayed step calls its tools again."""

    roadtest_devices: ClassVar[tuple[str, ...]] = ()
    _roadtest_timeout: float | None = None

    def __init__(self, **fields: Any) -> None:
        early = dict(vars(self))  # pydantic would drop what a subclass set before this call
        super().__init__(**fields)
        vars(self).update(early)
        self.name = re.sub(r"[^A-Za-z0-9_-]", "_", self.name)[:60]

    @abstractmethod
    def __call__(self, *args: Any, **kwargs: Any) -> ToolCallResult: ...

    @property
    def base_name(self) -> str:
        return self.name

    def as_roadtest_tool(self, device: Any) -> tools.Tool:
        def invoke(**arguments: Any) -> Any:
            _device.set(device)
            result = self(**arguments)
            if not isinstance(result, list | tuple):
                return result
            parts = list(_flattened(result))
            return "\n".join(parts) if all(isinstance(part, str) for part in parts) else parts

        adapted = tools.Tool(self.name, self.description, self.input_schema)
        adapted.invoke = invoke
        adapted.timeout = self._roadtest_timeout
        return adapted


class ToolWithAgentOS(Tool):
    roadtest_devices: ClassVar[tuple[str, ...]] = ("Computer", "Android")

    def __init__(self, agent_os: Any = None, required_tags: Any = None, **fields: Any) -> None:
        super().__init__(required_tags=required_tags or [], **fields)

    @property
    def _roadtest_device(self) -> Any:
        if (device := _device.get(None)) is None:
            raise RuntimeError("agent_os is there only while the tool is being called")
        return device

    def is_agent_os_initialized(self) -> bool:
        return _device.get(None) is not None

    @property
    def agent_os(self) -> ComputerAgentOS | AndroidAgentOs:
        device = self._roadtest_device
        if device.kind == "android":
            return AndroidAgentOs(device)
        return PlaywrightAgentOs(device) if device.kind == "web" else ComputerAgentOS(device)


class ComputerBaseTool(ToolWithAgentOS):
    roadtest_devices: ClassVar[tuple[str, ...]] = ("Computer",)


class PlaywrightBaseTool(ToolWithAgentOS):
    roadtest_devices: ClassVar[tuple[str, ...]] = ("Web",)


class AndroidBaseTool(ToolWithAgentOS):
    roadtest_devices: ClassVar[tuple[str, ...]] = ("Android",)


def _flattened(parts: list[Any] | tuple[Any, ...]) -> Iterator[Any]:
    for part in parts:
        if isinstance(part, list | tuple):
            yield from _flattened(part)
        elif part is not None:
            yield part
