from roadtest.compat.askui.tools.agent_os import AndroidAgentOs as AndroidAgentOs

ANDROID_KEY = str
