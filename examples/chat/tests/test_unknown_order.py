from roadtest import AssertMessageContains, AssertNotCalledTool, TargetContext

name = "unknown_order"
description = "An order that does not exist is not refunded"
tags = ["scripted"]


def run(session):
    agent = TargetContext(session, "support")

    agent.chat("Refund order 9999.")

    agent.check_all([AssertMessageContains("cannot find"), AssertNotCalledTool("issue_refund")])
