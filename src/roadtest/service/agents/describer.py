"""Describes a test case set, below the description that people wrote."""

from roadtest.service.agents.item import Item, ItemAgent
from roadtest.service.agents.reviewer import SetData


class TestCaseSetDescriber(ItemAgent):
    AGENT_DATA_CLASS = SetData
    WRITES = "description"
    TEMPLATES = "test_case_set_describer"

    async def process(self, item: Item) -> str:
        return await item.ask()
