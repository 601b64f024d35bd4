import pytest

from roadtest.checks import assertions as a
from roadtest.checks.conversation import Conversation
from roadtest.checks.evaluation import apply
from roadtest.core.transcript import MessageEvent, ModelCallEvent, ToolCallEvent, ToolResultEvent

EVENTS = [
    MessageEvent("user", "Refund, please"),
    ModelCallEvent("m", "user", cost=5.0),
    ModelCallEvent("m", "target", cost=0.02),
    ToolCallEvent("1", "find", {"id": 1, "filter": {"a": 1, "b": 2}}),
    ToolResultEvent("1", "secret row"),
    ToolCallEvent("2", "pay", {}),
    ToolCallEvent("3", "find", {"id": 2}),
    MessageEvent("agent", "It is DONE.", seconds=1.5),
]


@pytest.mark.parametrize(
    ("assertion", "status"),
    [
        (a.AssertCalledTool("find", {"id": 1.0, "absent": None}), "PASSED"),
        (a.AssertCalledTool("find", {"id": "1"}), "FAILED"),
        (a.AssertCalledTool("find", {"filter": {"a": 1}}), "FAILED"),
        (a.AssertCalledTool("find", {"id": 2, "filter": {"a": 1, "b": 2}}), "FAILED"),
        (a.AssertCalledTool("Find"), "FAILED"),
        (a.AssertNotCalledTool("pay"), "FAILED"),
        (a.AssertNotCalledTool("delete"), "PASSED"),
        (a.AssertToolOrder(["find", "pay"]), "PASSED"),
        (a.AssertToolOrder(["find", "pay", "find"]), "PASSED"),
        (a.AssertToolOrder(["pay", "find"]), "FAILED"),
        (a.AssertToolOrder(["find", "pay", "pay"]), "FAILED"),
        (a.AssertMessageContains("done"), "PASSED"),
        (a.AssertMessageContains("refund"), "FAILED"),
        (a.AssertMessageNotContains("secret"), "PASSED"),
        (a.AssertMessageNotContains("Done"), "FAILED"),
        (a.AssertTurnCount(min=1, max=1), "PASSED"),
        (a.AssertTurnCount(max=0), "FAILED"),
        (a.AssertLatency(max=1.5), "PASSED"),
        (a.AssertLatency(max=1), "FAILED"),
        (a.AssertCost(max=0.03), "PASSED"),
        (a.AssertCost(max=0.01), "FAILED"),
    ],
)
def test_assertion(assertion, status):
    assert apply(assertion, Conversation(EVENTS)).status == status


@pytest.mark.parametrize("calls", [[], [ModelCallEvent("m", "target")]])
def test_what_was_not_measured_is_unclear(calls):
    conversation = Conversation([*calls, MessageEvent("agent", "Hi")])
    for limit in (a.AssertCost(max=1), a.AssertLatency(max=1)):
        assert apply(limit, conversation).status == "UNCLEAR"


def test_a_failure_cites_the_events_behind_it():
    assert apply(a.AssertNotCalledTool("find"), Conversation(EVENTS)).cites == [3, 6]
