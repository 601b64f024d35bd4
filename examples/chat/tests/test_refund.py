from roadtest import ScriptedUser, TargetContext, run_conversation

name = "refund"
description = "A recent order is looked up, and only then refunded"
tags = ["scripted"]


def run(session):
    user = ScriptedUser(session, ["My lantern is broken. I want a refund.", "It is order 1002."])
    agent = TargetContext(session, "support")

    run_conversation(user, agent)

    agent.assert_tool_order(["look_up_order", "issue_refund"])
    agent.assert_called_tool("issue_refund", with_params={"order_id": "1002"})
    agent.assert_message_contains("$34")
