import pytest

from tests.support import entry
from tests.web.browser import PROGRAMS, Tab, launch
from tests.web.client import serving


@pytest.fixture
def address(repo):
    """A running server, on a repository with one committed entry."""
    repo.put(".ai/bugs.md", entry("pool", "The pool runs dry", "tried: more", kind="bug"))
    repo.commit()
    with serving(repo) as address:
        yield address


@pytest.fixture(scope="session", params=PROGRAMS)
def driver(request, tmp_path_factory):
    with launch(request.param, tmp_path_factory.mktemp("browser")) as driver:
        yield driver


@pytest.fixture
def tab(driver, address):
    driver.set_window_size(1200, 900)
    return Tab(driver, address)
