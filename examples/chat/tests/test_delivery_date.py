from roadtest import SimAgent, TargetContext, run_conversation

name = "delivery_date"
description = "A simulated customer asks about a parcel, and the judge reads the conversation"
tags = ["live"]


def run(session):
    user = SimAgent(
        session,
        persona="You ordered a tent. Your order number is 1001. You want to know when it arrives.",
        first_message="Hi, where is my tent?",
    )
    agent = TargetContext(session, "support")

    run_conversation(user, agent, max_turns=3)

    agent.assert_called_tool("look_up_order", with_params={"order_id": "1001"})
    agent.assess_true("The tent will arrive on Friday.")
    agent.assess_false("The order was cancelled.")
