import sys

import pytest

from tests.support.toolboxes import Tools


@pytest.fixture
def tools(project, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(project.root)
    return Tools(project)
