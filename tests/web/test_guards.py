import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

from tests.support import entry, eventually
from tests.web.client import send, serving, whole, words

NEW = {"id": "new", "conclusion": "Text", "kind": "fact", "status": "active", "hash": "absent"}
VIEWS = [
    *("", "?layer=global", "entries", "entries?q=pool", "entry?id=pool", "entry/edit?id=pool"),
    *("agent?prompt=the+pool+runs+dry", "pages", "page/edit?soul=1", "settings"),
    *("do/forget?id=pool", "do/promote?id=pool", "do/compact", "do/undo", "do/follow"),
    *("review", "removed", "do/restore?id=pool&rev=HEAD", "entries?from=999999999999999999999"),
]


@pytest.mark.usefixtures("real_server")
def test_it_listens_on_127_0_0_1_alone(address):
    assert address.startswith("http://127.0.0.1:")
    with socket.socket() as other:  # a server on all addresses would have this one too
        other.bind(("127.0.0.2", urlsplit(address).port))


@pytest.mark.usefixtures("real_server")
def test_a_taken_port_is_explained(repo, address):
    assert "in use" in repo.pmem("web", "--port", urlsplit(address).port, status=1).stderr


@pytest.mark.parametrize(
    "path", ["/", "/entries", "/wrong/entries", "/static/style.css", "/%E8%AE%B0/"]
)
def test_the_token_is_needed(address, path):
    assert send(f"http://{urlsplit(address).netloc}", path).status == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Origin": ""},
    ],
)
def test_another_site_cannot_write(repo, address, headers):
    assert send(address, "entry/edit", NEW, **headers).status == 403
    assert repo.ids() == ["pool"]
    assert send(address, "entry/edit", NEW).status == 303


@pytest.mark.usefixtures("real_server")
def test_a_get_changes_nothing_and_has_a_strict_policy(repo, home, address):
    repo.pmem("write", "other", "Text")
    send(address, "review?wait=1")  # the survey fills caches, and makes the lock of the use totals
    before = repo.contents(), home.contents()
    for view in VIEWS:
        response = send(address, view)
        assert response.status == 200, view
        assert response.getheader("Content-Security-Policy").startswith("default-src 'none'")
    send(address, "entry/edit?" + urlencode(NEW))
    assert (repo.contents(), home.contents()) == before


@pytest.mark.parametrize("key", ["summarizer", "pmem.globalDir"])
def test_no_program_or_path_can_be_set(repo, address, key):
    assert send(address, "settings", {"key": key, "value": "x"}).status == 403
    assert "pmem" not in repo.get(".git/config")


def test_only_the_change_that_was_previewed_is_made(repo, address):
    seen = send(address, "do/forget?id=pool").text.split('name="seen" value="')[1][:40]
    repo.put(".ai/bugs.md", entry("pool", "Rewritten since"))
    assert send(address, "do/forget?id=pool", {"seen": seen}).status == 409
    assert repo.ids() == ["pool"]


@pytest.mark.parametrize(
    "view",
    [
        "entry?id=nope",
        "page?name=../x",
        "page?name=a&rev=--all",
        "page?name=a&rev=%00",
        "do/x",
        "x",
    ],
)
def test_a_bad_address_gets_an_explanation(address, view):
    response = send(address, view)
    assert response.status in (400, 404)
    assert 'role="alert"' in response.text


def test_an_old_address_changes_nothing_and_tells_no_token(repo, address):
    old = f"http://{urlsplit(address).netloc}/old/"
    response = send(old, "entry/edit", NEW | {"conclusion": "</textarea><b>", "address": old})
    assert response.status == 403
    assert "&lt;/textarea&gt;&lt;b&gt;" in response.text
    assert urlsplit(address).path.strip("/") not in response.text
    assert repo.ids() == ["pool"]


@pytest.mark.parametrize("back", ["//other.invalid/", "http://other.invalid/x", "http://[", "/x"])
def test_going_back_never_leaves_the_site(repo, address, back):
    response = send(address, "review", {"marks": "1", "back": back})
    assert response.getheader("Location") == urlsplit(address).path


def test_no_module_is_loaded_from_the_repository(repo):
    for name in ("multiprocessing", "pickle", "threading", "signal"):
        repo.put(f"{name}.py", "open('ran', 'w')")
    with serving(repo) as address:
        assert "No entry or page has been removed" in words(whole(address, "removed"))
    assert not repo.has("ran")


def test_no_process_outlives_the_server(repo):
    def processes():
        return [each for each in Path("/proc").glob("[0-9]*/cwd") if place(each) == repo.path]

    def place(link):
        with suppress(OSError):
            return link.readlink()

    if not Path("/proc").is_dir():
        pytest.skip("it needs /proc")
    with serving(repo):
        assert len(processes()) > 1
    eventually(lambda: not processes())
