from roadtest.compat.askui.models.shared.tools import ComputerBaseTool as ComputerBaseTool
