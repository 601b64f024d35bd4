"""`roadtest serve` as a process, and calls to it."""

import re
import textwrap
from contextlib import contextmanager

import requests

from roadtest.testbench.standin import Draft, project_from
from tests.support.project import wait_until

THEME = {
    "project_key": "1",
    "tov_key": "2",
    "cycle_key": "3",
    "root_uid": "RT-TT-1",
    "element_type": "TESTTHEME",
}
REVIEWER = "test_case_set_reviewer"


def one_set(uid):
    return {"root_uid": uid, "element_type": "TESTCASESET"}


def many_sets(count, name="Many", key="1"):
    drafts = [
        Draft(name=f"Set {n}", steps=[f"Do thing {n}"], review_comment=f"By a person, on {n}.")
        for n in range(1, count + 1)
    ]
    return project_from(name, {"All": drafts}, key)


def agent_table(key, class_path, prompt="prompt.yaml"):
    return textwrap.dedent(f"""
        [testbench-ai-service.agents.{key}]
        enabled = true
        endpoint_path = "/{key}"
        class_path = "{class_path}"
        prompt.file = "{prompt}"
    """)


class Service:
    def __init__(self, process, log, token=None):
        self.process, self._log, self.token = process, log, token
        found = wait_until(
            lambda: re.search(r"Serving on (\S+)", self.output) or process.poll() is not None, 180
        )
        assert found is not True, self.output
        self.url = found[1]
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Connection"] = "close"  # or a slow test meets the keep-alive limit

    @property
    def output(self):
        return self._log.read_text()

    def call(self, method, path, token=None, **options):
        headers = {"Authorization": token or self.token, **options.pop("headers", {})}
        return self.session.request(
            method, self.url + path, headers=headers, timeout=120, **options
        )

    def get(self, path, token=None, **params):
        return self.call("GET", path, token, params=params)

    def trigger(self, agent=REVIEWER, token=None, **fields):
        path = agent if agent.startswith("/") else f"/agents/{agent}/trigger"
        return self.call("POST", path, token, json={**THEME, **fields})

    def start(self, *args, **fields):
        """The id of a job that must be accepted."""
        reply = self.trigger(*args, **fields)
        assert reply.status_code == 202, reply.text
        return reply.json()["job_id"]

    def ended(self, job, token=None):
        def over():
            found = self.get(f"/jobs/{job}", token).json()
            return found["ended"] and found

        return wait_until(over, 180)

    def run(self, *args, **fields):
        return self.ended(self.start(*args, **fields))

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def serving(project, testbench, *args):
    """Calls go out as the stand-in's manager. `testbench` is None only with --stand-in."""
    assert testbench or "--stand-in" in args
    where = ("--tb-server-url", testbench.url) if testbench else ()
    log = project.root.parent / f"{project.root.name}-serve.out"
    with (
        log.open("w") as output,
        project.start("serve", "--port", 0, *where, *args, stdout=output) as process,
    ):
        try:
            token = testbench.accounts.session("manager") if testbench else "stand-in-manager"
            yield Service(process, log, token)
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()
