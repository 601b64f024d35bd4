"""The examples of the pages on tools and secrets run as they stand."""

import hmac
import re
import shlex

import pytest

from roadtest.driver import parse
from tests.support.project import REPO
from tests.support.toolboxes import fake_device


def follow(project, name):
    page = (REPO / "docs" / name).read_text()
    for path, source in re.findall(r"```\w+\n# ([\w/.]+\.\w+)\n(.*?)```", page, re.DOTALL):
        project.write(path, source)
    return page


@pytest.mark.parametrize("name", ["tools.md", "builtin-tools.md", "secrets.md"])
def test_each_command_prints_what_the_page_shows(project, name):
    project.env["ROADTEST_SECRET_API_KEY"] = "correct-horse"
    page = follow(project, name)
    ((command, shown),) = re.findall(r"```console\n\$ roadtest (.*?)\n(.*?)```", page, re.DOTALL)
    assert project.roadtest(*shlex.split(command)).output == shown
    for step in re.findall(r"^Use the .*", page, re.MULTILINE):
        assert parse(step).plain, step


def test_the_other_custom_tools(project, tools):
    follow(project, "tools.md")
    tools.secrets, tools.device = {"WEBHOOK_KEY": "a-key"}, fake_device("web")
    assert tools.call("sign", body="{}").text == hmac.new(b"a-key", b"{}", "sha256").hexdigest()
    assert not tools.call("stored_value", key="cart").is_error
    assert tools.device.calls == [("evaluate", "key => localStorage.getItem(key)", "cart")]
