"""Reviews a test case set, and writes the review above its review comment."""

from typing import Any

from roadtest.service.agent import AgentData
from roadtest.service.agents.item import Item, ItemAgent


class SetData(AgentData, total=False):
    test_case_set: str
    parameter_combinations: str
    test_case_set_description: str
    test_case_set_obj: Any


class TestCaseSetReviewer(ItemAgent):
    AGENT_DATA_CLASS = SetData
    WRITES = "reviewComment"
    TEMPLATES = "test_case_set_reviewer"

    async def process(self, item: Item) -> str:
        return await item.ask()
