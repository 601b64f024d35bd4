import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.fake_model import FakeModel
from tests.support.project import Project

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_OURS = ("ROADTEST_", "OPENAI_", "ANTHROPIC_", "AZURE_", "GOOGLE_API", "GEMINI_", "AJENTIFY_")
_QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "ANONYMIZED_TELEMETRY": "false", "DO_NOT_TRACK": "1"}


@pytest.fixture(autouse=True, scope="session")
def _no_keys_and_no_telemetry(tmp_path_factory):
    """No test can reach a developer's own provider account or secrets."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(_OURS)]:
            patch.delenv(name)
        for name, value in _QUIET.items():
            patch.setenv(name, value)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def model(project, monkeypatch):
    """A fake model, which is the default both in `project` and in this process."""
    with FakeModel() as fake:
        project.env.update(fake.env)
        for name, value in fake.env.items():
            monkeypatch.setenv(name, value)
        yield fake
