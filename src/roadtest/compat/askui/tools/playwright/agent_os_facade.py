from roadtest.compat.askui.tools.agent_os import PlaywrightAgentOs

PlaywrightAgentOsFacade = PlaywrightAgentOs
