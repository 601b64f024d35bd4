"""Applications that nobody wrote for these tests: Django's admin and TodoMVC."""

import os
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from aiohttp import web

from tests.support.project import wait_until
from tests.support.server import Loopback
from tests.support.site import scripted

PASSWORD = "demo-pass-1"


@pytest.fixture
def django(tmp_path):
    folder = tmp_path / "django"
    folder.mkdir()
    env = {**os.environ, "DJANGO_SUPERUSER_PASSWORD": PASSWORD}
    for command in (
        "-m django startproject shop .",
        "manage.py migrate",
        "manage.py createsuperuser --noinput --username admin --email admin@example.com",
    ):
        subprocess.run([sys.executable, *command.split()], cwd=folder, env=env, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [sys.executable, "manage.py", "runserver", f"127.0.0.1:{port}", "--noreload"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(listening, 120)
            yield f"http://127.0.0.1:{port}", folder / "db.sqlite3"
        finally:
            server.kill()


def test_django_admin(browsing, django, tmp_path):
    url, database = django
    steps = [
        "Open /admin/",
        'Type "admin" into "Username" and type {ADMIN_PASSWORD} into "Password"',
        'Click "Log in" - "Site administration" is shown',
        'Click "Add" in the row "Groups"',
        'Type "Editors" into "Name"',
        ('Click "Save"', '“The group "Editors" was added successfully.” and "1 group" are shown'),
        'Click "Groups" - "Editors"',
        'Click "Add group"',
        'Type "Editors" into "Name"',
        'Press Enter - "Group with this Name already exists."',
        'Expect "was added successfully" is not shown',
    ]
    outcome = browsing.run(tmp_path, url, steps, secrets={"ADMIN_PASSWORD": PASSWORD})
    assert (outcome.status, outcome.verdict.reason) == ("PASSED", "")
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("select name from auth_group").fetchall() == [("Editors",)]
    wrong = browsing.run(tmp_path, url, steps, secrets={"ADMIN_PASSWORD": "not-this"}, wait=3)
    assert (wrong.status, len(wrong.steps)) == ("FAILED", 3)


class Files(Loopback):
    def __init__(self, folder):
        self.folder = folder

    async def handle(self, request):
        path = self.folder / request.path.strip("/")
        return web.FileResponse(path / "index.html" if path.is_dir() else path)


@pytest.fixture
def todomvc():
    cache = Path.home() / ".cache/roadtest-tests/todomvc"
    examples = cache / "node_modules/todomvc/examples"
    if not examples.is_dir():
        if not (npm := shutil.which("npm")):
            pytest.skip("npm is not installed")
        cache.mkdir(parents=True, exist_ok=True)
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        subprocess.run([npm, "install", *quiet, "--prefix", cache, "todomvc@0.1.1"], check=True)
    with Files(examples) as files:
        yield files.url


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_one_recording_serves_four_implementations_of_todomvc(browsing, todomvc, model, tmp_path):
    model.reply = scripted({"Mark the milk as bought": [("click", 'checkbox "Buy milk"')]})
    steps = [
        'Type "Buy milk" into "What needs to be done?" and press Enter',
        'Type "Walk the dog" into "What needs to be done?" and press Enter - "2 items left"',
        ("Mark the milk as bought", '"1 item left"'),
        'Click "Active" - "Walk the dog" is shown and "Buy milk" is not shown',
        'Click "All" and untick "Buy milk" - "2 items left"',
    ]
    options = {"model": "openai-compatible:fake", "replay": tmp_path / "todo.yaml"}
    ways = []
    for name in ("vanillajs", "react", "vue", "backbone"):
        outcome = browsing.run(tmp_path, f"{todomvc}/{name}/", steps, **options)
        assert (name, outcome.status, outcome.verdict.reason) == (name, "PASSED", "")
        ways.append(outcome.ways[2])
    assert ways == ["model", "replayed", "replayed", "replayed"]
