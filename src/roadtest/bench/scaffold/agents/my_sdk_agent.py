"""Template for an agent that is a Python library."""

from roadtest.bench import SDKAgent, open_page, register_agent


@register_agent
class MySDKAgent(SDKAgent):
    name = "my-sdk-agent"

    def solve(self, task):
        # Import your library here or in `prepare`. `self.get_route(task.config)` has the model's
        # id, key and address. For a library that wants a CDP address, see the other templates.
        import stand_in

        with open_page(task.config, task.url) as page:
            task.add_screenshot(page.screenshot())
            actions, answer = stand_in.work(page, task.info["task_text"])
            task.add_screenshot(page.screenshot())
        for action in actions:
            task.add_action(action)
        # For cost: task.add_model_call(input_tokens, output_tokens)
        return task.finish(answer)
