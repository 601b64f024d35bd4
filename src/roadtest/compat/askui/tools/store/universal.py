"""Mirrors `askui.tools.store.universal`."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from roadtest.compat.askui.models.shared.tools import Tool
from roadtest.core.context import current_trial
from roadtest.tools import ToolResult
from roadtest.tools.builtin.date_time import date_time
from roadtest.tools.builtin.define import schema
from roadtest.tools.builtin.files import Workspace

_PATH = "Relative to the tool's folder."
_FLAG = {"type": "boolean"}


class _FolderTool(Tool):
    def __init__(self, base_dir: str | Path, encodings: Any = None) -> None:
        super().__init__()
        self._folder = Path(base_dir)

    def _workspace(self) -> Workspace:
        run = current_trial().run
        return Workspace(run, run.settings.root / self._folder)


class ListFilesTool(_FolderTool):
    name: str = "list_files_tool"
    description: str = "List a folder, newest first."
    input_schema: dict[str, Any] = schema(directory_path=_PATH)

    def __call__(self, directory_path: str = "") -> str:
        return self._workspace().list_files(directory_path)


class ReadFromFileTool(_FolderTool):
    name: str = "read_from_file_tool"
    description: str = "Read a text file."
    input_schema: dict[str, Any] = schema(
        ["file_path"], file_path=_PATH, offset={"type": "integer", "minimum": 0}
    )

    def __call__(self, file_path: str, offset: int = 0) -> ToolResult:
        return self._workspace().read_file(file_path, offset)


class LoadImageTool(_FolderTool):
    name: str = "load_image_tool"
    description: str = "Look at an image file."
    input_schema: dict[str, Any] = schema(["image_path"], image_path=_PATH)

    def __call__(self, image_path: str) -> ToolResult:
        return self._workspace().read_file(image_path)


class LoadPdfTool(_FolderTool):
    name: str = "load_pdf_tool"
    description: str = "Read the text of a PDF file."
    input_schema: dict[str, Any] = schema(
        ["pdf_path"], pdf_path=_PATH, offset={"type": "integer", "minimum": 0}
    )

    def __call__(self, pdf_path: str, offset: int = 0) -> ToolResult:
        return self._workspace().read_file(pdf_path, offset)


class WriteToFileTool(_FolderTool):
    name: str = "write_to_file_tool"
    description: str = "Write a text file."
    input_schema: dict[str, Any] = schema(
        ["file_path", "content"], file_path=_PATH, content="The text.", append=_FLAG
    )

    def __call__(self, file_path: str, content: str, append: bool = False) -> str:
        text = current_trial().run.redactor.text(content)
        return self._workspace().write_file(file_path, text, append)


class GetCurrentTimeTool(Tool):
    name: str = "get_current_time_tool"
    description: str = "Get the date and time."

    def __call__(self) -> str:
        return date_time()


class PrintToConsoleTool(Tool):
    def __init__(self, source_name: str | None = None) -> None:
        takes = schema(["content"], content="The message.")
        super().__init__(
            name="print_to_console_tool", description="Print a message.", input_schema=takes
        )
        self._prefix = f"[{source_name}] " if source_name else ""

    def __call__(self, content: str) -> None:
        text = current_trial().run.redactor.text(content)
        print(self._prefix + "".join(c for c in text if c.isprintable() or c in "\n\t"))


class WaitTool(Tool):
    def __init__(self, max_wait_time: int = 600) -> None:
        seconds = {"type": "number", "minimum": 0, "maximum": max_wait_time}
        takes = schema(["wait_duration"], wait_duration=seconds)
        super().__init__(name="wait_tool", description="Wait some seconds.", input_schema=takes)
        self._roadtest_timeout = max_wait_time + 1

    def __call__(self, wait_duration: float) -> str:
        time.sleep(wait_duration)
        return f"Waited {wait_duration:g} s."


class WaitWithProgressTool(WaitTool):
    def __init__(self, max_wait_time: int = 600) -> None:
        super().__init__(max_wait_time)
        self.name = "wait_with_progress_tool"


class WaitUntilConditionTool(Tool):
    def __init__(
        self, condition_check: Callable[[], bool], description: str, max_wait_time: int = 3600
    ) -> None:
        seconds = {"type": "number", "exclusiveMinimum": 0, "maximum": max_wait_time}
        super().__init__(
            name="wait_until_condition_tool",
            description=f"Wait, for some seconds at most, until this holds: {description}",
            input_schema=schema(["max_wait_time"], max_wait_time=seconds, check_interval=seconds),
        )
        self._holds = condition_check
        self._roadtest_timeout = max_wait_time + 60

    def __call__(self, max_wait_time: float, check_interval: float = 1) -> ToolResult:
        deadline = time.monotonic() + max_wait_time
        while not self._holds():
            if (left := deadline - time.monotonic()) <= 0:
                return ToolResult.error(f"It did not happen within {max_wait_time:g} s.")
            time.sleep(min(check_interval, left))
            current_trial().ensure_open()
        return ToolResult("The condition is met.")
