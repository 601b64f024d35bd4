"""The routes of a running service: what they answer, and what they refuse."""

import json

import pytest
import requests

from roadtest.testbench.access import PermissionWithCode
from tests.support.project import SHARED, needs_shared, wait_until
from tests.support.service import REVIEWER, THEME


def test_agents_are_listed_by_project_and_language(it):
    service = it.service
    agents = {agent["key"]: agent for agent in service.get("/agents").json()}
    assert agents[REVIEWER]["name"] == "Test Case Set Reviewer"
    assert [key for key, a in agents.items() if not a["enabled"]] == ["test_case_set_executor"]
    off = service.get(
        "/agents", project_key="7", enabled=False, keys=["defect_explainer", REVIEWER]
    )
    assert [(a["key"], a["name"]) for a in off.json()] == [("defect_explainer", "Fehlererklärung")]
    prompt = service.get(f"/agents/{REVIEWER}/prompt", project_key="7").json()
    assert prompt["default_variant"] == "Kompakte Prüfung"
    assert prompt["variants"][0]["vars"]["glossary"]["value_type"] == "text"
    assert prompt["variants"][0]["model"] == "gpt-5.5"
    assert (
        service.get(f"/agents/{REVIEWER}", language="de").json()["summary"]
        == "Testfallsätze prüfen"
    )
    assert service.get("/agents", project_key="nope").status_code == 404
    assert service.session.get(service.url, allow_redirects=False).headers["location"] == "/docs"
    assert "prompt_dir (did you mean 'prompts_dir'?)" in service.output


@needs_shared
def test_every_route_and_schema_of_the_original_is_served(it):
    theirs = json.loads((SHARED / "data/testbench/ai-service-1.3.0-openapi.json").read_bytes())
    ours = it.service.get("/openapi.json").json()

    def covered(their, our, where):
        if isinstance(their, dict):
            for key, value in their.items():
                if not (key in ("title", "description", "summary") and isinstance(value, str)):
                    assert key in our, f"{where}/{key}"
                    covered(value, our[key], f"{where}/{key}")
        elif isinstance(their, list):
            assert len(their) == len(our), where
            for index, pair in enumerate(zip(their, our, strict=True)):
                covered(*pair, f"{where}/{index}")
        else:
            assert their == our, where

    covered(theirs["paths"], ours["paths"], "paths")
    covered(theirs["components"], ours["components"], "components")


def test_schemathesis_finds_no_500(it):
    import schemathesis
    from hypothesis import given, settings
    from hypothesis import strategies as st

    schema = schemathesis.openapi.from_dict(it.service.get("/openapi.json").json())
    modes = list(schemathesis.GenerationMode)
    seen = set()
    for operation in (result.ok() for result in schema.get_all_operations()):

        @settings(max_examples=25)
        @given(
            st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes), st.booleans()
        )
        def attempt(case, aimed):
            if aimed:  # or nearly every case would end at "no such project"
                if isinstance(case.body, dict):
                    case.body |= THEME
                if "agent_key" in (case.path_parameters or {}):
                    case.path_parameters["agent_key"] = REVIEWER
            headers = {"Authorization": it.service.token}
            reply = case.call(base_url=it.service.url, headers=headers, session=it.service.session)
            seen.add(reply.status_code)
            assert reply.status_code < 500, reply.text

        attempt()
    assert seen >= {200, 202, 404, 422}


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"language": "fr"}, "language"),
        ({"project_key": None}, "project_key"),
        ({"filtering": "{nope"}, "filtering"),
        ({"prompt_config": {"variant": "Ful Review"}}, "prompt_config.variant"),
        ({"prompt_config": {"vars": {"glosary": "x"}}}, "prompt_config.vars.glosary"),
        ({"prompt_config": {"file": "missing.yaml"}}, "prompt_config.file"),
        ({"prompt_config": {"file": "a\0b"}}, "prompt_config.file"),
        ({"prompt_config": {"file": "x" * 5000}}, "prompt_config.file"),
        ({"prompt_config": {"file": "defect_explainer/prompt.yaml"}}, "prompt_config.file"),
        ({"prompt_config": {"variant": "\ud800"}}, "prompt_config"),
        ({"llm_config": {"provider": "custom", "class_path": "a.B"}}, "llm_config.class_path"),
        ({"llm_config": {"azure_endpoint": "http://127.0.0.1:1"}}, "llm_config.azure_endpoint"),
        ({"llm_config": {"auth_method": "entra_id"}}, "llm_config.auth_method"),
        ({"llm_config": {"api_key": "theirs"}}, "llm_config.api_key"),
        ({"llm_config": {"timeout": "soon"}}, "llm_config.timeout"),
    ],
)
def test_a_bad_field_is_named(it, fields, field):
    reply = it.service.trigger(**fields)
    assert reply.status_code == 422, reply.text
    assert ".".join(reply.json()["detail"][0]["loc"]) == f"body.{field}"


def test_a_request_cannot_name_a_prompt_outside_the_prompts_folder(it):
    ours = it.service.get(f"/agents/{REVIEWER}/prompt").json()["file"]
    outside = it.root / "private.yaml"
    outside.write_text(
        "{name: a, default_model: m, default_variant: v,"
        " variants: [{name: v, messages: [text: a]}]}"
    )
    for file in (str(outside), "../" * 30 + str(outside)):
        assert it.service.trigger(prompt_config={"file": file}).status_code == 422
    assert it.service.run(prompt_config={"file": ours})["state"] == "finished"


def test_bodies_that_are_no_request(it):
    def post(data):
        headers = {"Content-Type": "application/json"}
        return it.service.call("POST", "/test-case-set-reviews", data=data, headers=headers)

    assert post(b"{").status_code == 422
    assert post(b'{"project_key": NaN}').status_code == 422
    assert post(b"[" * 200_000).status_code in (400, 422)
    assert post(b"\xff\xfe\xfd").status_code in (400, 422)
    assert post(json.dumps({"project_key": "x" * 2**20})).status_code == 413
    assert post(b" " * 2**18 for _ in range(5)).status_code == 413
    deep = b'{"project_key": "1", "llm_config": {"a": ' + b"[" * 400 + b"]" * 400 + b"}}"
    assert post(deep).status_code == 422


def test_refusals_come_in_order(it):
    trigger = it.service.trigger
    assert requests.post(it.service.url + "/test-case-set-reviews", json=THEME).status_code == 401
    assert trigger(token="wrong", project_key="9").status_code == 401
    assert trigger(token="wr\xf6ng").status_code == 401
    assert "did you mean" in trigger("test_case_set_reviewr").json()["detail"]
    assert trigger("nope").status_code == 404
    for key in ("9", "..", "", "1/tovs/2", "1?x", "\ud800"):
        assert trigger(project_key=key).status_code in (404, 422), key
    assert trigger(token=it.token("outsider")).status_code == 404
    assert "abgeschaltet" in trigger("defect_explainer", project_key="7").json()["detail"]
    for login in ("tester", "reader"):
        assert trigger(token=it.token(login), prompt_config={"variant": "x"}).status_code == 403
    assert trigger(tov_key=None).status_code == 409
    assert trigger(element_type="REQUIREMENT").status_code == 409
    assert trigger(element_type="TESTCASESET").status_code == 409
    assert trigger(root_uid="nope").status_code == 404
    it.tb.version = "4.0.40"
    assert trigger(language="de").json()["detail"].splitlines() == [
        "Der Agent wurde nicht gestartet.",
        "TestBench 4.0.40 ist zu alt. Nötig ist Version 4.1 oder neuer.",
    ]
    assert not it.model.requests


@pytest.mark.parametrize(("route", "status"), [("self", 503), ("structure", 500), ("Sets/", 500)])
def test_a_broken_testbench_is_502(it, route, status):
    it.tb.interfere = lambda method, path: status if route in path else None
    assert it.service.trigger().status_code == 502
    assert it.service.get("/health").status_code == 200


@pytest.mark.parametrize("scheme", ["", "Bearer ", "bearer  "])
def test_a_jwt_needs_its_permissions_in_any_spelling(it, scheme):
    jwt = it.tb.accounts.jwt
    less = set(PermissionWithCode) - {PermissionWithCode.ModifySpecifications}
    refused = it.service.trigger(token=scheme + jwt("manager", "1", permissions=less))
    assert (refused.status_code, "ModifySpecifications" in refused.text) == (403, True)
    assert it.service.trigger(token=scheme + jwt("manager", None)).status_code == 401
    token = scheme + jwt("manager", "1", "2")
    job = it.service.run(token=token, project_key="7", tov_key="x", cycle_key="y")
    assert (job["project_key"], job["state"]) == ("1", "finished")
    assert token.split()[-1] not in it.service.output


def test_a_trusted_proxy_names_the_client(it):
    it.service.call("GET", "/agents?token=careless", headers={"X-Forwarded-For": "192.0.2.7"})
    wait_until(lambda: '192.0.2.7:0 - "GET /agents HTTP' in it.service.output)
