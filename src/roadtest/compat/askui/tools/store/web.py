"""Mirrors `askui.tools.store.web`."""

from typing import ClassVar

from roadtest.compat.askui.tools.store.screenshots import SaveScreenshotTool


class WebSaveScreenshotTool(SaveScreenshotTool):
    roadtest_devices: ClassVar[tuple[str, ...]] = ("Web",)
