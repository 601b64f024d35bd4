"""Template for an agent behind an HTTP service: create a job, then poll it."""

from roadtest.bench import APIAgent, open_browser_session, register_agent


@register_agent
class MyAPIAgent(APIAgent):
    name = "my-api-agent"

    def prepare(self, agent_config):
        import stand_in

        self.service = agent_config.get("service_url") or stand_in.serve()

    def run_task(self, task_info, agent_config, task_workspace):
        # Leave this method out if the service brings its own browser.
        with open_browser_session(agent_config=agent_config) as self.browser:
            return super().run_task(task_info, agent_config, task_workspace)

    def create(self, task):
        order = {
            "task": task.info["task_text"],
            "url": task.url,
            "cdp_url": self.browser.endpoint(),
        }
        return str(self.request("POST", f"{self.service}/jobs", order)["id"])

    def poll(self, task, job):
        state = self.request("GET", f"{self.service}/jobs/{job}")
        if state["status"] == "running":
            return None
        if state["status"] == "failed":
            return task.stop("error", state["error"])
        for action in state["actions"]:
            task.add_action(action)
        return task.finish(state["answer"])
