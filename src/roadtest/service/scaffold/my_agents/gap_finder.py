from roadtest.service import Item, ItemAgent


class GapFinder(ItemAgent):
    """Notes what a test case set lacks. roadtest locks the set, writes the note and unlocks."""

    WRITES = "reviewComment"
    NEEDS_MODEL = False

    async def process(self, item: Item) -> str:
        gaps = []
        if not item.data["test_case_set_description"]:
            gaps.append("It has no description.")
        if (count := len(item.test_case_set.test_cases)) < item.vars["min_cases"]:
            gaps.append(f"It has only {count} of {item.vars['min_cases']} test cases.")
        if item.vars["ask_model"]:
            gaps.append(await item.ask())
        return "\n".join(gaps) or "No gaps found."
