"""Template for an agent that is a program.

If it prints its answer as text or as JSON, you need no code: set `command` in config.yaml.
"""

import json
import sys
from pathlib import Path

from roadtest.bench import CLIAgent, Task, open_browser_session, register_agent

PROGRAM = [sys.executable, str(Path(__file__).parents[1] / "stand_in.py")]


@register_agent
class MyCLIAgent(CLIAgent):
    name = "my-cli-agent"

    def run_task(self, task_info, agent_config, task_workspace):
        task = Task(self, task_info, agent_config, task_workspace)
        with open_browser_session(agent_config=agent_config) as browser:
            ended = self.run_command(
                task,
                [*PROGRAM, browser.endpoint(), task.url, task_info["task_text"]],
                env={"MY_AGENT_KEY": self.get_api_key(agent_config)},
            )
        if failure := ended.failure(task):
            return failure
        report = json.loads(ended.lines[-1])
        for action in report["actions"]:
            task.add_action(action)
        return task.finish(report["answer"])
