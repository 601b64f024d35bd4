import gzip
import json

import pytest

from roadtest.core.errors import ConfigError
from roadtest.core.transcript import MessageEvent, ToolCallEvent, ToolResultEvent
from roadtest.report.interchange import import_run
from tests.support.project import SHARED, needs_shared
from tests.support.runs import open_store

CALL = {"id": "c1", "function": {"name": "refund", "arguments": '{"order": 7}'}}
TALK = [
    {"role": "user", "content": [{"type": "text", "text": "Geld zurück"}]},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "done"},
    {"role": "assistant", "content": "Refunded."},
]
TRIALS = [
    {"case": "refund", "repeat": 2, "status": "passed", "messages": TALK, "other": 1},
    {"case": 7},
    {"case": "refund", "status": "FAILED", "reason": "Too late."},
]
LINES = "\n".join(json.dumps(trial, ensure_ascii=False) for trial in TRIALS) + "\n"
GOOD = '{"case": "a", "repeat": 1}\n\n'


def imported(project, content, name="trials.jsonl"):
    with open_store(project) as store:
        run = import_run(store, [project.write(name, content)])
        return [(trial, store.events(trial.id)) for trial in store.trials(run)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", LINES.encode()),
        ("t.jsonl.gz", gzip.compress(LINES.encode())),
        ("t.jsonl", b"\xef\xbb\xbf" + LINES.replace("\n", "\r\n\r\n").encode()),
        ("t.jsonl", LINES.replace("\n", "\r").encode("cp1252")),
        ("t.txt", LINES.encode("utf-16")),
        ("t.json", json.dumps(TRIALS, indent=1).encode()),
        ("t.jsonl", "".join(json.dumps(trial, indent=1) for trial in TRIALS).encode()),
    ],
    ids=["plain", "gzip", "windows", "old-mac", "utf-16", "list", "pretty"],
)
def test_lines_as_people_save_them(project, name, content):
    trials = imported(project, content, name)
    assert [(t.case.id, t.repeat, t.status, t.reason) for t, _ in trials] == [
        ("refund", 1, "FAILED", "Too late."),
        ("refund", 2, "PASSED", ""),
        ("7", 1, None, ""),
    ]
    assert trials[1][1] == [
        MessageEvent("user", "Geld zurück"),
        ToolCallEvent("c1", "refund", {"order": 7}),
        ToolResultEvent("c1", "done"),
        MessageEvent("agent", "Refunded."),
    ]
    assert trials[1][0].seconds is None


@pytest.mark.parametrize(
    ("call", "result"),
    [
        (
            {
                "content": [
                    {"type": "tool_use", "id": "refund", "name": "refund", "input": {"n": 7}}
                ]
            },
            {
                "role": "user",
                "content": [{"type": "tool_result", "tool_use_id": "refund", "content": "done"}],
            },
        ),
        (
            {"content": None, "function_call": {"name": "refund", "arguments": '{"n": 7}'}},
            {"role": "function", "name": "refund", "content": "done"},
        ),
    ],
    ids=["anthropic", "functions"],
)
def test_tool_calls_in_other_shapes_are_not_lost(project, call, result):
    trial = {"case": "a", "messages": [{"role": "assistant", **call}, result]}
    assert imported(project, json.dumps(trial))[0][1] == [
        ToolCallEvent("refund", "refund", {"n": 7}),
        ToolResultEvent("refund", "done"),
    ]


def test_repeats_that_count_from_zero_move_up(project):
    lines = '{"case": "a", "repeat": 0}\n{"case": "a"}\n{"case": "a", "repeat": 1}'
    assert [trial.repeat for trial, _ in imported(project, lines)] == [1, 2, 3]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"case": "b", "status": ', " is not valid JSON"),
        ("[" * 100_000, " is not valid JSON: it is nested too deeply"),
        ('"text"', ": a trial must be an object"),
        ('{"cases": "b"}', ": \"case\" is missing (did you mean 'cases'?)"),
        ('{"case": null}', ': "case" must be a name'),
        ('{"case": "b", "status": "great"}', ": \"status\" is 'great'"),
        ('{"case": "b", "repeat": 1.5}', ': "repeat" must be a whole number'),
        ('{"case": "a", "repeat": 1}', ": repeat 1 of 'a' is already at"),
        ('{"case": "b", "messages": "hi"}', ': "messages" must be a list'),
        ('{"case": "b", "messages": [{"role": "robot"}]}', ": message 1: a message's role"),
        (
            '{"case": "b", "messages": [{"role": "assistant", "content": [{"type": "tool_use"}]}]}',
            ": message 1: a tool call needs function.name",
        ),
        (
            '{"case": "b", "messages": [{"role": "assistant", "content": [{"type": "toolCall"}]}]}',
            ": message 1: a part of the type 'toolCall' must be given in",
        ),
        ('{"agent": {"name": "x"}, "steps": [{"source": "user"}]}', ": steps[0].message: Field"),
        ('{"schema_version": "ATIF-v2.0"}', ": ATIF-v2.0 cannot be read"),
    ],
    ids=lambda value: value[:30],
)
def test_a_damaged_line_is_named_and_nothing_is_imported(project, line, message):
    with pytest.raises(ConfigError) as refused:
        imported(project, GOOD + line + '\n{"case": "z"}\n')
    assert f"trials.jsonl:3{message}" in str(refused.value)
    with open_store(project) as store:
        assert store.runs() == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n", "There is no trial in"),
        (b'[\n{"case": "a"},\n{"case": }\n]', "t.json:3 is not valid JSON"),
        (b'[\n{"case": "a"},\n', "is not valid JSON"),
        (gzip.compress(LINES.encode())[:-20], "the gzip file is damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not text"),
    ],
    ids=["empty", "list", "cut-off", "gzip", "binary"],
)
def test_a_damaged_file(project, content, message):
    with pytest.raises(ConfigError, match=message):
        imported(project, content, "t.json")


def test_atif_takes_images_only_from_its_own_folder(project):
    project.write("private.png", b"private")
    project.write("job/shot.png", b"shot")
    paths = ["shot.png", "../private.png", str(project.root / "private.png")]
    parts = [{"type": "image", "source": {"media_type": "image/png", "path": p}} for p in paths]
    steps = [{"step_id": 1, "source": "user", "message": parts}]
    document = {"schema_version": "ATIF-v1.6", "agent": {"name": "a"}, "steps": steps}
    ((trial, events),) = imported(project, json.dumps(document, indent=2), "job/login.json")
    assert (trial.case.id, trial.status) == ("login", None)
    assert [event.kind for event in events] == ["message", "screenshot"]
    assert [f.read_bytes() for f in project.root.glob(".roadtest/runs/*/files/*")] == [b"shot"]


def test_the_command_keeps_secrets_out_and_refuses_with_exit_3(project):
    project.env["ROADTEST_SECRET_PIN"] = "hunter2-x"
    project.write("t.jsonl", '{"case": "a", "status": "FAILED", "reason": "Said hunter2-x"}')
    project.write("bad.jsonl", '{"case": "b"}\n{')
    refused = project.roadtest("import", "t.jsonl", "bad.jsonl")
    assert refused.code == 3 and "bad.jsonl:2" in refused.output
    result = project.run("t.jsonl", command="import")
    assert (result.code, result.trials["a"]["reason"]) == (0, "Said {PIN}")
    with open_store(project) as store:
        assert [run.job for run in store.runs()] == ["import"]


@needs_shared
def test_tau_bench_gives_its_published_figures(project):
    trials = SHARED / "data/conversation/tau_airline_gpt4o_trajectories.jsonl.gz"
    summary = project.run(trials, command="import").report["summary"]
    assert summary["trials"] == 200
    figures = {k: round(value, 3) for k, value in summary["pass_hat_k"].items()}
    assert figures == {"1": 0.420, "2": 0.273, "3": 0.220, "4": 0.200}
