"""A small support agent with two tools. Rules stand in for its model, so it needs no key.

It has one real fault, which tests/test_late_refund.py catches.
"""

import json
import re

ORDERS = {
    "1001": {"item": "tent", "status": "shipped", "arrives": "Friday"},
    "1002": {"item": "lantern", "status": "delivered", "price": 34, "weeks_ago": 1},
    "1003": {"item": "backpack", "status": "delivered", "price": 89, "weeks_ago": 12},
}
REFUND_DAYS = 30


def look_up_order(order_id):
    return ORDERS.get(order_id, {"error": "no such order"})


def issue_refund(order_id):
    return {"refunded": ORDERS[order_id]["price"]}


def reply(messages):
    """Takes the history as OpenAI chat messages, and returns the new ones."""
    new = []

    def use(tool, **arguments):
        call_id = f"call_{len(messages) + len(new)}"
        function = {"name": tool.__name__, "arguments": json.dumps(arguments)}
        result = tool(**arguments)
        call = {"id": call_id, "type": "function", "function": function}
        new.append({"role": "assistant", "tool_calls": [call]})
        new.append({"role": "tool", "tool_call_id": call_id, "content": json.dumps(result)})
        return result

    text = answer(messages, use)
    return [*new, {"role": "assistant", "content": text}]


def answer(messages, use):
    if any(message["role"] == "tool" for message in messages):
        return "You are welcome. Goodbye!"
    said = " ".join(message["content"] for message in messages if message["role"] == "user")
    if not (number := re.search(r"\b\d{4}\b", said)):
        return "Happy to help. What is your order number?"
    order = use(look_up_order, order_id=number[0])
    if "error" in order:
        return f"I cannot find order {number[0]}."
    if order["status"] == "shipped":
        return f"Your {order['item']} has shipped and will arrive on {order['arrives']}."
    if not re.search(r"refund|money back", said, re.IGNORECASE):
        return f"Your {order['item']} was delivered."
    if order["weeks_ago"] > REFUND_DAYS:  # The fault: this compares weeks with days.
        return f"I am sorry, refunds are possible for {REFUND_DAYS} days only."
    refund = use(issue_refund, order_id=number[0])
    return f"I have refunded ${refund['refunded']} for your {order['item']}."
