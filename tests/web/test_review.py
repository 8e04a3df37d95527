import re

import pytest

from tests.support import days_ago, entry
from tests.web.client import confirm, hidden, send, serving, whole, words

CODE = "import os\n\ndef size():\n    return 10\n\ndef other():\n    pass\n"


@pytest.fixture
def outdated(repo, address):
    repo.put("pool.py", CODE)
    repo.pmem("write", "size", "Ten connections", "--path", "pool.py:3-4", "--symbol", "other")
    repo.commit()
    repo.put("pool.py", "import re\n" + CODE.replace("10", "20").replace("other", "more"))


def test_outdated_lines_are_shown_then_and_now_and_confirmed_by_a_key(repo, tab, outdated):
    tab.go("review")
    assert tab.texts("figure") == [
        "Then, pool.py:3-4 def size(): return 10",
        "Now, pool.py:4-5 def size(): return 20",
    ]
    tab.keys("c")
    details = repo.json("read", "size")[0]["details"]
    assert details[:2] == ["path: pool.py:4-5", "verified: reviewed against the code"]
    assert "Nothing is waiting" in tab.text()
    assert repo.pmem("stale").stdout == "no entry is stale\n"


def test_an_entry_that_is_mended_on_its_first_day_leaves_the_queue(repo, tab, outdated):
    tab.go("review")
    tab.keys("e")
    assert tab.driver.switch_to.active_element == tab.field("Conclusion")
    tab.fill("Details", "path: pool.py:3-4\nnow twenty")
    tab.press("Save")
    assert (tab.text("h1"), tab.find(".item")) == ("Review", [])
    repo.commit()
    assert repo.pmem("stale").stdout == "no entry is stale\n"


def test_opposites_stand_side_by_side_and_one_is_retired_by_keyboard(repo, tab):
    repo.pmem("write", "never", "The pool never runs dry")
    tab.go("review")
    assert "may oppose" in tab.text(".item h2")
    assert tab.texts(".side .id") == ["never", "pool"]
    tab.keys("2")
    assert "superseded-by: never" in repo.json("read", "pool")[0]["details"]
    assert "New or reworded" in tab.text(".item h2")
    tab.keys("r")
    assert repo.json("read", "never")[0]["status"] == "superseded"


def counts(address):
    return [int(n) for n in re.findall(r"(?:Stale|Alike|New) (\d+)", whole(address, "review"))]


def test_what_was_seen_stays_seen_until_it_is_reworded(repo):
    old, recent = (
        entry("old", "连接池在导入时耗尽"),
        entry("recent", "连接池在导入时耗尽了", date=days_ago(2)),
    )
    repo.put(".ai/memory.md", old + recent)
    with serving(repo) as address:
        assert counts(address) == [0, 1, 1]
        marks = hidden(whole(address, "review?show=alike"))["marks"]
        send(address, "review", {"marks": marks})
    assert repo.get(".ai/memory.md") == old + recent
    with serving(repo) as address:
        assert counts(address) == [0, 0, 0]
        repo.put(".ai/bugs.md", entry("pulled", "Written long ago, on another branch"))
        repo.pmem("write", "old", "Something else")
        repo.pmem("write", "--private", "mine", "Tied to nothing", "--path", "gone.py")
        assert counts(address) == [1, 0, 3]


def test_a_verdict_on_an_entry_that_changed_meanwhile_is_refused(repo, address, outdated):
    form = {"id": "size", "hash": repo.json("read", "size")[0]["hash"], "reason": "Seen"}
    repo.pmem("write", "size", "Thirty connections")
    response = send(address, "review", form | {"verdict": "invalidated"})
    assert response.status == 409
    assert repo.json("read", "size")[0]["status"] == "active"


def test_renames_are_followed(repo, address):
    repo.put("a.py", CODE)
    repo.pmem("write", "pool", "--path", "a.py")
    repo.commit()
    repo.git("mv", "a.py", "b.py")
    assert "a.py has moved to b.py" in words(whole(address, "review"))
    confirm(address, "do/follow")
    assert counts(address)[0] == 0
