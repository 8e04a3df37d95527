from contextlib import ExitStack

import pytest

from tests.conftest import seal
from tests.support import entry, new_repository
from tests.web.browser import PROGRAMS, Tab, launch
from tests.web.client import serving


@pytest.fixture
def address(repo):
    """A running server, on a repository with one committed entry."""
    with serving_one_entry(repo) as address:
        yield address


@pytest.fixture(scope="session")
def shared_address(tmp_path_factory):
    """The same for every test that changes nothing, since a server takes a while to start."""
    folder = tmp_path_factory.mktemp("server")
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as monkeypatch:
            seal(monkeypatch, folder)
            address = running.enter_context(serving_one_entry(new_repository(folder / "repo")))
        yield address


def serving_one_entry(repo):
    repo.put(".ai/bugs.md", entry("pool", "The pool runs dry", "tried: more", kind="bug"))
    repo.commit()
    return serving(repo)


@pytest.fixture(
    scope="session", params=[pytest.param(name, marks=pytest.mark.slow) for name in PROGRAMS]
)
def driver(request, tmp_path_factory):
    with launch(request.param, tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.fixture
def tab(driver, address):
    driver.set_window_size(1200, 900)
    return Tab(driver, address)
