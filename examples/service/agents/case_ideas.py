from roadtest.service import Item, ItemAgent


class CaseIdeas(ItemAgent):
    """Proposes further rows for each set that has parameters."""

    WRITES = "reviewComment"

    async def process(self, item: Item) -> str | None:
        if not item.test_case_set.details.parameters:
            return None
        return await item.ask()
