import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from roadtest.core.transcript import (
    MessageEvent,
    ModelCallEvent,
    ScreenshotEvent,
    ToolCallEvent,
    ToolResultEvent,
)
from roadtest.report.interchange import export_atif, export_csv, import_run
from tests.support.runs import Trial, add_run, healed_steps, hostile_trial, open_store, refund_chat

HARBOR = Path.home() / ".cache/roadtest-tests/harbor-0.26.0"
TOOLS = (
    MessageEvent("system", "Be kind."),
    ModelCallEvent("openai:user", "user", 5, 5, None, 9.0),
    MessageEvent("agent", "Looking.", conversation=1),
    ToolCallEvent("a", "find", {"q": 1}, 1),
    ToolCallEvent("b", "find", {}, 1),
    ToolResultEvent("a", "none", True, None, 1),
    ToolResultEvent("b", "one", False, "files/shot.png", 1),
    ToolResultEvent("stray", "from nowhere"),
    ScreenshotEvent("files/shot.png"),
)


@pytest.fixture
def store(project):
    with open_store(project) as store:
        cases = {
            "refund": [Trial("F", "No policy.", refund_chat()), "?", "-"],
            "ui/login": [Trial("W", events=healed_steps(store, "r"))],
            "tools": [Trial("P", events=TOOLS)],
        }
        add_run(store, "r", [*cases.items(), *hostile_trial()])
        yield store


def said(store, trial):
    def facts(event):
        names = ("kind", "role", "text", "name", "arguments", "is_error", "conversation")
        return [getattr(event, name, None) for name in names]

    kinds = ("message", "tool_call", "tool_result", "screenshot")
    return [facts(event) for event in store.events(trial.id) if event.kind in kinds]


@pytest.mark.parametrize("target", ["out", "out/all.jsonl"])
def test_atif_comes_back_as_it_went_out(store, tmp_path, target):
    assert export_atif(store, "r", tmp_path / target) == 7
    again = import_run(store, [tmp_path / target])
    before, after = (
        {(t.case.id.strip(), t.repeat): t for t in store.trials(run)} for run in ("r", again)
    )
    assert {key: (t.status, t.reason, t.seconds) for key, t in before.items()} == {
        key: (t.status, t.reason, t.seconds) for key, t in after.items()
    }
    for key in (("refund", 1), ("refund", 2), ("tools", 1)):
        assert said(store, after[key]) == said(store, before[key])
    assert after["refund", 1].spending == before["refund", 1].spending
    (copy,) = (store.run_folder(again) / "files").iterdir()
    assert copy.read_bytes() == (store.run_folder("r") / "files/shot.png").read_bytes()


def test_atif_groups_a_turn_and_counts_only_the_agents_calls(store, tmp_path):
    export_atif(store, "r", tmp_path / "out")
    tools = json.loads((tmp_path / "out/tools.1.json").read_text())
    step = tools["steps"][1]
    assert (step["message"], len(step["tool_calls"])) == ("Looking.", 2)
    assert [result["source_call_id"] for result in step["observation"]["results"]] == ["a", "b"]
    assert tools["final_metrics"] == {"total_steps": 4}
    refund = json.loads((tmp_path / "out/refund.1.json").read_text())
    assert refund["final_metrics"]["total_cost_usd"] == 0.002


@pytest.mark.slow
def test_harbors_own_model_accepts_the_export(store, tmp_path):
    # harbor asks for Python 3.12 and much else, but its trajectory models need only pydantic.
    if not (HARBOR / "harbor").is_dir():
        install = ["pip", "install", "--no-deps", "--python-version", "3.12", "harbor==0.26.0"]
        where = ["--python", sys.executable, "--target", str(HARBOR)]
        subprocess.run([sys.executable, "-m", "uv", *install, *where], check=True)
    export_atif(store, "r", tmp_path / "out")
    script = """
import pathlib, sys
from harbor.models.trajectories import Trajectory
files = pathlib.Path(sys.argv[1]).glob("*.json")
print(len([Trajectory.model_validate_json(file.read_bytes()) for file in files]))
"""
    command = [sys.executable, "-c", script, tmp_path / "out"]
    assert int(subprocess.check_output(command, env={**os.environ, "PYTHONPATH": str(HARBOR)})) == 7


def test_csv_keeps_text_as_text(store, tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " \r\n=1", "＝1"]
    unpriced = (ModelCallEvent("m", "target"), MessageEvent("agent", "Grüße;=1," + "x" * 40_000))
    add_run(store, "f", {text: [Trial("F", text, unpriced)] for text in formulas})
    export_csv(store, "f", tmp_path / "f.csv")
    with (tmp_path / "f.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["reason"] for row in rows] == ["'" + f.replace("\r", "") for f in formulas]
    assert {(row["case"][0], row["cost_usd"], row["last_reply"][:5]) for row in rows} == {
        ("'", "", "Grüße")
    }
    assert len(rows[0]["last_reply"]) < 32_767


def test_the_command(project, store):
    assert project.roadtest("export").code == 2
    result = project.roadtest("export", "--csv", "out/run.csv", "--atif", "out/atif")
    assert result.code == 0 and "Wrote 7 trials of run r" in result.output
    with (project.root / "out/run.csv").open(encoding="utf-8-sig", newline="") as file:
        first, second, *others = csv.DictReader(file)
    assert (first["status"], first["cost_usd"], second["status"]) == ("FAILED", "0.002", "UNJUDGED")
    assert first["not_passed"] == 'assess_true("The agent checked the policy")'
    assert len(others) == 5
