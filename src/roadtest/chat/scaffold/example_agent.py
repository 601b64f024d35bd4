"""A stand-in for your agent: it takes OpenAI chat messages and returns its answer."""


def reply(messages: list[dict]) -> str:
    if "open" in messages[-1]["content"].lower():
        return "We are open from 9 to 5, Monday to Friday."
    return "Sorry, I only know our opening hours."
