import pytest

from tests.support.site import Browsing, Site


@pytest.fixture(scope="session")
def browsing():
    with Browsing() as shared:
        yield shared


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture
def run(browsing, site, tmp_path):
    """Run steps on a page, which is served at `/`."""

    def steps_on(page, *steps, **options):
        site.pages["/"] = page
        return browsing.run(tmp_path, site.url, steps, **options)

    return steps_on


@pytest.fixture
def run_with_model(run, model, tmp_path):
    def steps_on(page, *steps, **options):
        model.requests.clear()
        options = {"model": "openai-compatible:fake", "replay": tmp_path / "replay.yaml", **options}
        return run(page, *steps, **options)

    return steps_on
