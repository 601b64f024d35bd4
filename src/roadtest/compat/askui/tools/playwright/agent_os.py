from roadtest.compat.askui.tools.agent_os import PlaywrightAgentOs as PlaywrightAgentOs
