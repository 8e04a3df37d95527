import pytest

from tests.support import entry
from tests.web.browser import PROGRAMS, Tab, launch
from tests.web.client import serving, serving_in_process


@pytest.fixture
def address(request, repo):
    """A running server, on a repository with one committed entry.

    It is the real program for a browser, and for a test that asks for `real_server`.
    """
    repo.put(".ai/bugs.md", entry("pool", "The pool runs dry", "tried: more", kind="bug"))
    repo.commit()
    is_real = {"driver", "real_server"}.intersection(request.fixturenames)
    with (serving if is_real else serving_in_process)(repo) as address:
        yield address


@pytest.fixture
def real_server():
    """Has `address` start the real program."""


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
