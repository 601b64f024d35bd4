"""The stand-in refuses what TestBench refuses, also to TestBench's own client."""

import json

import jsonschema
import pytest
import requests
from testbench_cli_reporter import config_model
from testbench_cli_reporter.testbench import Connection

from roadtest.testbench.access import PermissionWithCode
from roadtest.testbench.report import Report, zipped
from roadtest.testbench.standin import StandIn, sample_project
from tests.support.project import SHARED, needs_shared


@pytest.fixture
def server():
    with StandIn() as running:
        yield running


def call(server, token, method, path, **options):
    token = server.accounts.session(token) if token in server.accounts.users else token
    with requests.Session() as session:
        session.trust_env = False
        url = f"{server.url}2/projects/1/{path}"
        return session.request(method, url, headers={"Authorization": token}, **options)


def test_locks_roles_permissions_and_schemas_are_enforced(server):
    def patch(who, **changes):
        key = server.project.node("RT-TC-1")["spec"]["key"]
        return call(server, who, "PATCH", f"specifications/{key}", json=changes).status_code

    text = {"html": "x", "images": []}
    reading = server.accounts.jwt("manager", "1", permissions=[PermissionWithCode.ReadTovReport])
    assert patch("nobody", description=text) == 401
    assert patch(server.accounts.jwt("manager", "1", seconds=-1), description=text) == 401
    assert [patch(who, description=text) for who in ("tester", "reader", reading)] == [403] * 3
    assert patch("manager", description="plain") == 400
    assert patch("manager", descripton=text) == 400
    assert patch("manager", description={"html": "x"}) == 400
    assert patch("designer", description=text) == 409
    assert patch("designer", reviewer={"optional": "2"}, locker={"optional": "2"}) == 200
    assert patch("manager", description=text) == patch("manager", locker={"optional": None}) == 409
    both = {"filters": [], "filtering": {}}
    assert call(server, "manager", "POST", "tovs/2/structure", json=both).status_code == 400


def test_a_malformed_import_fails_and_changes_nothing(server):
    before = json.dumps(server.project.files)
    upload = zipped({"protocol.json": [{"testCaseSetKey": "1", "testCases": []}]})
    assert call(server, "designer", "POST", "executionResults", data=upload).status_code == 403
    name = call(server, "tester", "POST", "executionResults", data=upload).json()
    job = call(server, "tester", "POST", "cycles/3/import", json=name).json()["jobID"]
    assert call(server, "manager", "GET", f"import/job/{job}").status_code == 404
    first, second = (call(server, "tester", "GET", f"import/job/{job}").json() for _ in range(2))
    assert first["completion"] is None
    assert (
        "executionKey"
        in second["completion"]["result"]["ExecutionImportingFailure"]["error"]["message"]
    )
    assert json.dumps(server.project.files) == before


def test_the_vendors_client_can_sign_in_export_and_import(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    conn = Connection(server.url, False, loginname="tester", password="tester")
    try:
        job = conn.trigger_json_report_generation(
            "1", "2", "3", config_model.TestCycleJsonReportOptions.from_dict({})
        )
        content = conn.get_json_report_data("1", conn.wait_for_tmp_json_report_name("1", job))
        upload = call(server, "tester", "POST", "executionResults", data=zipped({})).json()
        assert conn.trigger_execution_json_results_import("1", "3", upload["fileName"])
    finally:
        conn.close()
    assert Report(content, "it").set_uids == ["RT-TC-1", "RT-TC-2", "RT-TC-3"]


def test_values_in_yaml_stay_as_typed(tmp_path):
    cases = "[values: {a: 007}, values: {a: 12.50}, values: {a: no}, values: {a: 2026-01-02}]"
    (path := tmp_path / "p.yaml").write_text(
        f"name: P\nthemes: {{T: [{{name: S, steps: [Go], cases: {cases}}}]}}"
    )
    files = sample_project(path).files
    values = [files[f"RT-TC-1-PC-{n}"]["parameters"][0]["value"] for n in range(1, 5)]
    assert values == ["007", "12.50", "no", "2026-01-02"]


@needs_shared
def test_the_sample_fits_testbenchs_schema(server):
    types = json.loads((SHARED / "data/testbench/report-types.schema.json").read_bytes())
    project = server.project
    shaped = [(project.tree({}), "TestStructureTree")]
    shaped += [
        (v, "TestCaseDetails" if "-PC-" in k else "TestCaseSetDetails")
        for k, v in project.files.items()
    ]
    for value, shape in shaped:
        jsonschema.Draft202012Validator({**types, "$ref": f"#/$defs/{shape}"}).validate(value)
