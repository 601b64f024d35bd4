"""Mirrors `askui.tools.store.android`."""

from typing import Any, ClassVar

from roadtest.compat.askui.models.shared.tools import AndroidBaseTool
from roadtest.compat.askui.tools.store.screenshots import SaveScreenshotTool


class AndroidSaveScreenshotTool(SaveScreenshotTool):
    roadtest_devices: ClassVar[tuple[str, ...]] = ("Android",)


class AndroidGetUIAutomatorHierarchyTool(AndroidBaseTool):
    name: str = "get_uiautomator_hierarchy_tool"
    description: str = "Get the screen's UI tree as XML."

    def __call__(self) -> Any:
        return self._roadtest_device.ui_tree()
