from roadtest.compat.askui.tools import ComputerAgentOsFacade as ComputerAgentOsFacade
