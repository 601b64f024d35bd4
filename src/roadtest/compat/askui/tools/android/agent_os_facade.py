from roadtest.compat.askui.tools.agent_os import AndroidAgentOs

AndroidAgentOsFacade = AndroidAgentOs
