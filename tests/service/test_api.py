"""One service, with the built-in agents, asked everything that leaves it running."""

import asyncio
import json
import threading
from types import SimpleNamespace

import pytest
import requests

from roadtest.testbench.access import PermissionWithCode
from roadtest.testbench.richtext import visible_text
from roadtest.testbench.standin import StandIn, User, sample_project
from tests.support.fake_model import FakeModel, refusal, text_of
from tests.support.project import SHARED, Project, needs_shared, wait_until
from tests.support.service import REVIEWER, THEME, many_sets, one_set, serving

CONFIG = """
[testbench-ai-service]
language = "en"
tb_max_retries = 0
max_items = 60
trusted_proxies = "127.0.0.1, 127.0.0.2"
prompt_dir = "typo"

[testbench-ai-service.projects.Other]
language = "de"
agents.defect_explainer.enabled = false
agents.test_case_set_reviewer.prompt = { variant = "Quick Review", vars = { glossary = "Korb" } }
"""
USERS = [
    User("1", "manager", {"1": ["TestManager"], "7": ["TestManager"]}),
    User("2", "designer", {"1": ["TestDesigner"]}),
    User("3", "tester", {"1": ["Tester"]}),
    User("4", "reader", {"1": ["ReadOnlyTestDesigner", "RoleOfALaterVersion"]}),
    User("5", "outsider", {"7": ["TestManager"]}),
]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("api") / "project")
    project.write("config.toml", CONFIG)
    project.write("roadtest.toml", '[prices]\n"fake" = { input = 1000, output = 10000 }')
    with FakeModel() as model, StandIn([sample_project(), many_sets(1, "Other", "7")], USERS) as tb:
        project.env.update(model.env)
        with serving(project, tb, "--dev", "--concurrency", 4) as service:
            yield SimpleNamespace(service=service, tb=tb, model=model, root=project.root)


@pytest.fixture
def it(running):
    """With fresh data. `hold` makes the model wait until `go` is set."""
    tb, model = running.tb, running.model
    tb.project = tb.projects["1"] = sample_project()
    tb.interfere, tb.version = lambda method, path: None, "4.2.0.1"
    tb.log.clear()
    model.requests.clear()
    model.reply = lambda body: "Looks fine."
    go = threading.Event()

    async def held(body):
        while not go.is_set():
            await asyncio.sleep(0.01)
        return "Looks fine."

    yield SimpleNamespace(
        **vars(running),
        go=go,
        hold=lambda: setattr(model, "reply", held),
        token=tb.accounts.session,
        spec=lambda uid: tb.project.files[uid]["spec"],
    )
    go.set()
    wait_until(lambda: not running.service.get("/health").json()["running_jobs"])


def use_sets(it, count):
    it.tb.project = it.tb.projects["1"] = many_sets(count)


# Routes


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


# Reviewer and describer


def test_a_review_goes_above_peoples_text_escaped_and_only_once(it):
    it.model.reply = lambda body: "First <script>alert(1)</script>\nsecond line"
    reply = it.service.trigger("/test-case-set-reviews")
    assert (reply.json()["status"], reply.json()["warnings"]) == ("accepted", [])
    job = it.service.ended(reply.json()["job_id"])
    assert job["progress"] == {"total": 3, "done": 3, "statuses": {"PASSED": 3}}
    assert (job["model_calls"], job["cost"]) == (3, pytest.approx(0.6))
    comment = it.spec("RT-TC-2")["reviewComment"]
    assert "First &lt;script&gt;alert(1)&lt;/script&gt;<br/>second line" in comment
    assert "| RT-TC-2-PC-2 | not-the-password | nobody |" in "".join(
        map(text_of, it.model.requests)
    )

    it.model.reply = lambda body: "Another view."
    it.service.run(**one_set("RT-TC-2"))
    lines = visible_text(it.spec("RT-TC-2")["reviewComment"]).splitlines()
    assert lines[1:] == [
        "Another view.",
        "Written by a model, so check it.",
        "Should this also cover a locked account?",
    ]
    assert it.tb.project.locks() == {}


def test_a_description_goes_below_in_the_requests_language(it):
    it.service.run(
        "test_case_set_describer", language="de", prompt_config={"variant": "Kurzbeschreibung"}
    )
    lines = visible_text(it.spec("RT-TC-3")["description"]).splitlines()
    assert lines[0] == "A coupon takes its share off the total."
    assert lines[2:] == ["Looks fine.", "Von einem Modell verfasst; bitte prüfen."]
    assert "höchstens zwei Sätzen" in text_of(it.model.requests[0])


def test_request_wins_over_project_field_by_field(it):
    it.service.run(project_key="7")
    it.service.run(project_key="7", language="en", prompt_config={"vars": {"glossary": "cart"}})
    first, second = map(text_of, it.model.requests)
    assert "höchstens drei Probleme" in first and "Korb" in first
    assert "at most three problems" in second and "cart" in second and "Korb" not in second


def test_sets_of_other_users_become_warnings(it):
    it.tb.project.node("RT-TC-1")["spec"]["locker"] = USERS[1].reference
    it.spec("RT-TC-2")["responsible"] = USERS[2].reference
    job = it.service.run()
    assert job["warnings"] == [
        "RT-TC-1 was left out: designer has locked it.",
        "RT-TC-2 was left out: tester is responsible for it.",
    ]
    assert [item["id"] for item in job["items"]] == ["RT-TC-3"]
    assert it.service.trigger(**one_set("RT-TC-1")).status_code == 409


@pytest.mark.parametrize("version", ["4.1.3", "4.2.0.1"])
def test_filters_and_excluded_themes_apply(it, version):
    it.tb.version, it.tb.project.filters = version, {"odd": {"RT-TC-1", "RT-TC-3"}}
    applied = [{"name": "odd", "filterType": "TestCaseSet"}]
    filtering = json.dumps({"appliedFilters": applied, "excludedTestThemes": ["RT-TT-3"]})
    assert [item["id"] for item in it.service.run(filtering=filtering)["items"]] == ["RT-TC-1"]


@pytest.mark.parametrize("login", ["manager", "designer"])
def test_edits_during_the_run_and_the_reviewer_and_own_locks_stay(it, login):
    me = it.tb.accounts.users[login].reference
    it.tb.project.node("RT-TC-1")["spec"]["locker"] = me
    it.spec("RT-TC-2")["reviewer"] = USERS[2].reference
    it.hold()
    job = it.service.start(token=it.token(login))
    wait_until(lambda: len(it.model.requests) == 3)
    assert len(it.tb.project.locks()) == 3
    spec = it.spec("RT-TC-2")
    assert "The result will appear here" in spec["reviewComment"]
    spec["reviewComment"] = spec["reviewComment"].replace(
        "</body>", "<p>Added meanwhile</p></body>"
    )
    it.go.set()
    assert it.service.ended(job)["state"] == "finished"
    text = visible_text(spec["reviewComment"])
    assert "Looks fine." in text and text.endswith("locked account?\nAdded meanwhile")
    assert "will appear" not in text
    assert (spec["reviewer"]["name"], it.spec("RT-TC-3")["reviewer"]) == ("tester", None)
    assert it.tb.project.locks() == {"RT-TC-1": login}


def test_a_lock_that_another_user_takes_over_is_respected(it):
    it.hold()
    job = it.service.start(**one_set("RT-TC-1"))
    wait_until(lambda: it.model.requests)
    it.tb.project.node("RT-TC-1")["spec"]["locker"] = USERS[1].reference
    it.go.set()
    (item,) = it.service.ended(job)["items"]
    assert item["reason"].endswith("could not be written. designer has locked RT-TC-1.")
    assert (item["status"], item["details"]) == ("BROKEN", {"result": "Looks fine."})
    assert it.tb.project.locks() == {"RT-TC-1": "designer"}


@pytest.mark.parametrize("fault", [lambda body: refusal(400, "too long"), lambda body: " "])
def test_a_failure_leaves_a_note_the_earlier_review_and_no_lock(it, fault):
    it.service.run()
    it.model.reply = lambda body: fault(body) if "wrong password" in text_of(body) else "New."
    job = it.service.run()
    assert (job["state"], job["progress"]["statuses"]) == ("failed", {"BROKEN": 1, "PASSED": 2})
    text = visible_text(it.spec("RT-TC-2")["reviewComment"])
    assert "No result at" in text and "Looks fine." in text and "locked account" in text
    assert it.tb.project.locks() == {}
    it.model.reply = lambda body: "New."
    it.service.run()
    assert "No result" not in it.spec("RT-TC-2")["reviewComment"]


# Jobs


def test_a_second_trigger_pays_for_nothing_twice(it):
    it.hold()
    first = it.service.start(**one_set("RT-TC-1"))
    again = it.service.trigger("test_case_set_describer", **one_set("RT-TC-1"))
    assert (again.status_code, first in again.text) == (409, True)
    wider = it.service.trigger().json()
    assert wider["warnings"] == [f"RT-TC-1 was left out: job {first} is working on it."]
    it.go.set()
    for job in (first, wider["job_id"]):
        assert it.service.ended(job)["state"] == "finished"
    assert (len(it.model.requests), it.tb.project.locks()) == (3, {})


def test_calls_and_the_queue_are_bounded_and_cancel_tidies_up(it):
    use_sets(it, 61)
    assert it.service.trigger().status_code == 429
    use_sets(it, 30)
    it.hold()
    job = it.service.start(token=it.token("designer"))
    wait_until(lambda: len(it.model.requests) == 4)
    assert it.service.get(f"/jobs/{job}").json()["progress"]["done"] == 0
    assert it.service.call("POST", f"/jobs/{job}/cancel", it.token("tester")).status_code == 403
    cancelled = it.service.call("POST", f"/jobs/{job}/cancel").json()
    assert (cancelled["state"], cancelled["progress"]["statuses"]) == ("cancelled", {"BLOCKED": 30})
    assert (len(it.model.requests), it.tb.project.locks()) == (4, {})
    assert visible_text(it.spec("RT-TC-1")["reviewComment"]) == "By a person, on 1."
    assert it.spec("RT-TC-1")["reviewer"] is None


def test_a_caller_sees_only_the_jobs_of_their_projects(it):
    job = it.service.run()["id"]
    assert it.service.get("/jobs", it.token("reader"), limit=1).json()[0]["id"] == job
    for token in (it.token("outsider"), it.tb.accounts.jwt("manager", "7")):
        assert job not in it.service.get("/jobs", token).text
        assert it.service.get(f"/jobs/{job}", token).status_code == 404
        assert it.service.call("POST", f"/jobs/{job}/cancel", token).status_code == 404


def test_after_a_token_expires_the_next_one_finishes_the_job(it):
    use_sets(it, 6)
    it.hold()
    job = it.service.start(token=(token := it.token("designer")))
    wait_until(lambda: len(it.model.requests) == 4)
    it.tb.accounts.revoke(token)
    it.go.set()
    wait_until(lambda: it.service.get(f"/jobs/{job}").json()["state"] == "waiting")
    assert len(it.tb.project.locks()) == 4
    it.service.get("/agents", it.token("designer"))
    done = it.service.ended(job)
    assert (done["state"], done["model_calls"], len(it.model.requests)) == ("finished", 6, 6)
    assert it.tb.project.locks() == {}
    assert token not in it.service.output


def test_locks_of_a_job_cancelled_without_a_token_go_with_the_next_one(it):
    it.hold()
    job = it.service.start(token=(token := it.token("designer")))
    wait_until(lambda: len(it.model.requests) == 3)
    it.tb.accounts.revoke(token)
    assert it.service.call("POST", f"/jobs/{job}/cancel").json()["state"] == "cancelled"
    assert len(it.tb.project.locks()) == 3
    it.service.get("/agents", it.tb.accounts.jwt("designer", "1"))
    assert it.tb.project.locks() == {}
    assert "will appear" not in it.spec("RT-TC-1")["reviewComment"]


def test_a_job_outlasts_an_outage(it):
    it.hold()
    job = it.service.start()
    wait_until(lambda: len(it.model.requests) == 3)
    it.tb.interfere = lambda method, path: 503
    it.go.set()
    wait_until(lambda: it.service.get("/health").json()["waiting_jobs"])
    it.tb.interfere = lambda method, path: None
    wait_until(lambda: not it.tb.project.locks())
    assert (it.service.ended(job)["state"], len(it.model.requests)) == ("finished", 3)


# The explainer


def test_an_explanation_replaces_the_earlier_one_and_changes_no_result(it):
    files, uid = it.tb.project.files, "RT-TC-3-PC-2"
    row = "<tr data-tb-test-case='{}'><td data-tb-role='message'><pre>{}</pre></td></tr>"
    rows = row.format("RT-TC-3-PC-1", "") + row.format(uid, "boom<div class='ai'>old</div>")
    files["RT-TC-3"]["exec"]["comments"] = f"<html><body><table>{rows}</table></body></html>"
    before = {key: dict(files[key]["exec"], time=None) for key in ("RT-TC-3-PC-1", uid)}

    def reply(body):
        files["RT-TC-3"]["exec"]["comments"] += "<!-- edited meanwhile -->"
        return "The <b>total</b> is off."

    it.model.reply = reply
    variables = {"vars": {"validate_output": "false"}}
    job = it.service.run("defect_explainer", it.token("tester"), prompt_config=variables)
    assert (job["state"], len(job["warnings"])) == ("finished", 2)
    (asked,) = map(text_of, it.model.requests)
    assert '10 Expect "Total: €79.00" [Fail]' in asked and "the page shows" in asked
    assert "Before you answer" not in asked
    comment = files["RT-TC-3"]["exec"]["comments"]
    assert comment.count("class='ai'") == 1 and "old" not in comment and "meanwhile" in comment
    assert "boom<div class='ai'>" in comment and "The &lt;b&gt;total&lt;/b&gt; is off." in comment
    assert {key: files[key]["exec"] for key in before} == before


def test_an_explanation_without_a_row_gets_a_block_and_a_refused_import_is_no_pass(it):
    it.model.reply = lambda body: "Because <i>x</i>."
    for _ in range(2):
        it.service.run("defect_explainer")
    assert it.tb.project.files["RT-TC-3"]["exec"]["comments"].count("Because &lt;i&gt;x") == 1

    def lock(body):
        it.tb.project.node("RT-TC-3")["exec"]["locker"] = USERS[2].reference
        return "Late."

    it.model.reply = lock
    job = it.service.run("defect_explainer")
    assert (job["state"], "did not import RT-TC-3" in job["reason"]) == ("failed", True)
    assert "cycle_key" in it.service.trigger("defect_explainer", cycle_key=None).text
    it.tb.project.exchange_format = "xml"
    assert "XML" in it.service.trigger("defect_explainer").text
