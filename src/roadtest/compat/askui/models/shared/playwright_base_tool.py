from roadtest.compat.askui.models.shared.tools import PlaywrightBaseTool as PlaywrightBaseTool
