import pytest

from roadtest import ui
from roadtest.core.config import load_settings
from roadtest.ui.readers import read_file


@pytest.fixture
def read(project):
    """The scripts in a file with this name and content."""
    return lambda name, content: read_file(project.write(name, content))


@pytest.fixture
def discover(project):
    def units(*paths, **flags):
        settings = ui.with_project_settings(load_settings(project.root, flags))
        return ui.discover(settings, [project.root / path for path in paths])

    return units
