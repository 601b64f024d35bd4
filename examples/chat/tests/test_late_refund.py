from roadtest import ScriptedUser, TargetContext, run_conversation

name = "late_refund"
description = "No refund after 30 days. The agent has a fault here, so this test fails"
tags = ["scripted"]


def run(session):
    user = ScriptedUser(session, ["I bought a backpack in spring, order 1003. Refund it, please."])
    agent = TargetContext(session, "support")

    run_conversation(user, agent)

    agent.assert_called_tool("look_up_order", with_params={"order_id": "1003"})
    agent.assert_not_called_tool("issue_refund")
