import os

import pytest

from roadtest.testbench.standin import StandIn


@pytest.fixture(autouse=True, scope="session")
def _loopback_needs_no_proxy():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", f"127.0.0.1,{os.environ.get('no_proxy', '')}")
        yield


@pytest.fixture
def testbench():
    with StandIn() as server:
        yield server
