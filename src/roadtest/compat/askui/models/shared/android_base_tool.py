from roadtest.compat.askui.models.shared.tools import AndroidBaseTool as AndroidBaseTool
