"""A baseline with no model: read each linked page, and quote the line most like the question."""

import re

from roadtest.bench import SDKAgent, open_page, register_agent


def words(text):
    return set(re.findall(r"\w{4,}", text.lower()))


@register_agent
class Keywords(SDKAgent):
    name = "keywords"

    def solve(self, task):
        lines = []
        with open_page(task.config, task.url) as page:
            for name in page.get_by_role("link").all_inner_texts()[: task.max_steps]:
                page.get_by_role("link", name=name).click()
                page.wait_for_load_state()
                task.add_action(f"open {name}")
                task.add_screenshot(page.screenshot())
                lines += page.get_by_role("paragraph").all_inner_texts()
        asked = words(task.info["task_text"])
        return max(lines, key=lambda line: len(words(line) & asked), default="")
