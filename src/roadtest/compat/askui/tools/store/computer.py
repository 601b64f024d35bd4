"""Mirrors `askui.tools.store.computer`."""

from typing import ClassVar

from roadtest.compat.askui.tools.store.screenshots import SaveScreenshotTool


class ComputerSaveScreenshotTool(SaveScreenshotTool):
    roadtest_devices: ClassVar[tuple[str, ...]] = ("Computer",)
