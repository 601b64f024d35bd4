from roadtest import ScriptedUser, TargetContext, run_conversation

name = "example"
description = "The agent knows the opening hours"


def run(session):
    # With a model, let it improvise: SimAgent(session, persona="You want to visit on Friday")
    user = ScriptedUser(session, ["Hi! When are you open?"])
    agent = TargetContext(session, agent_id=session.env("AGENT_ID", "example"))

    run_conversation(user, agent, max_turns=5)

    agent.assert_message_contains("9 to 5")
    # With a model, let it judge: agent.assess_true("The agent gave the opening hours")
