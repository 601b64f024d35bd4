"""The pytest plugin: a test function that asks for `session` runs as a stored trial."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

from roadtest import compat

if TYPE_CHECKING:
    from roadtest.chat.host import Host
    from roadtest.chat.session import TestSession
    from roadtest.core.context import TrialContext
    from roadtest.core.verdict import Verdict

_HOST: "pytest.StashKey[Host]" = pytest.StashKey()
_TRIAL: "pytest.StashKey[TrialContext]" = pytest.StashKey()
_VERDICT: "pytest.StashKey[Verdict]" = pytest.StashKey()

compat.install(prefer_originals=True)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("roadtest")
    group.addoption("--roadtest-model", metavar="PROVIDER:NAME", help="the model, or none")
    group.addoption("--roadtest-judge", metavar="PROVIDER:NAME", help="the judge, if another")
    group.addoption("--roadtest-mode", choices=["live", "record", "replay"], help="for model calls")


@pytest.fixture
def roadtest_session(request: pytest.FixtureRequest) -> Iterator["TestSession"]:
    """What `SimAgent`, `ScriptedUser` and `TargetContext` take as their first argument."""
    from roadtest.chat.session import TestSession
    from roadtest.core.verdict import Status, Verdict

    host, item = _host(request.config), request.node
    description = (request.function.__doc__ or "").strip()
    trial = item.stash[_TRIAL] = host.begin(item.nodeid, item.location[0], description)
    yield TestSession.of(trial)
    host.end(trial, item.stash.get(_VERDICT, Verdict(Status.BROKEN, "A fixture broke.")))


@pytest.fixture
def session(roadtest_session: "TestSession") -> "TestSession":
    """roadtest's session. Ask for `roadtest_session` where a project has its own of this name."""
    return roadtest_session


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    if (trial := item.stash.get(_TRIAL, None)) is None:
        return (yield)
    from roadtest.chat.job import verdict_of_error, verdict_of_return
    from roadtest.core.errors import Skipped
    from roadtest.engine.trial import settle

    try:
        yield
    except BaseException as error:
        item.stash[_VERDICT] = verdict_of_error(trial, error)
        if isinstance(error, Skipped):
            pytest.skip(str(error))
        raise
    verdict = item.stash[_VERDICT] = verdict_of_return(trial)
    if not (verdict := settle(trial, verdict) or verdict).status.passed:
        pytest.fail(f"{verdict.status}: {verdict.reason}", pytrace=False)
    return None


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    if host := terminalreporter.config.stash.get(_HOST, None):
        from roadtest.report import write_reports

        reports = write_reports(host.store, host.run.id, host.run.context.settings)
        terminalreporter.write_line(f"roadtest report: {reports['html']}")


def pytest_sessionfinish(session: pytest.Session) -> None:
    if host := session.config.stash.get(_HOST, None):
        host.close()


def _host(config: pytest.Config) -> "Host":
    if _HOST not in config.stash:
        from roadtest.chat.host import Host
        from roadtest.core.config import load_settings
        from roadtest.core.errors import RoadtestError

        flags = {key: config.getoption(f"roadtest_{key}") for key in ("model", "judge", "mode")}
        try:
            config.stash[_HOST] = Host(load_settings(config.rootpath, flags), "pytest")
        except RoadtestError as error:
            pytest.exit(f"roadtest: {error}", error.exit_code)
    return config.stash[_HOST]
