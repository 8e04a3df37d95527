"""Whatever a browser does with a form, neither its text nor someone else's is lost."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import entry, filler
from tests.web.browser import Tab
from tests.web.client import hidden, send, serving, words

pytestmark = pytest.mark.slow

SOUL = ".config/git-pmem/SOUL.md"


@pytest.fixture(params=["entry", "page", "soul"])
def subject(request, repo, home):
    """The address of its form, the label of its text, and how to change and read it elsewhere."""
    repo.put(".ai/pages/notes.md", "First")
    home.put(SOUL, "First")
    return {
        "entry": (
            *("entry/edit?id=pool", "Conclusion"),
            lambda text: repo.pmem("write", "pool", text),
            lambda: repo.json("read")[0]["conclusion"],
        ),
        "page": (
            *("page/edit?name=notes", "Markdown"),
            lambda text: repo.pmem("page", "write", "notes", "--force", stdin=text),
            lambda: repo.get(".ai/pages/notes.md"),
        ),
        "soul": (
            *("page/edit?soul=1", "Markdown"),
            lambda text: home.put(SOUL, text),
            lambda: home.get(SOUL),
        ),
    }[request.param]


def test_back_and_reload_keep_the_text_with_its_hash(tab, subject):
    view, label, change, stored = subject
    tab.go(view)
    tab.fill(label, "Mine")
    tab.press("Save")
    change("Theirs")
    tab.back()
    tab.fill(label, "Mine again")
    tab.press("Save")
    assert "Theirs" in tab.text("article")
    assert (tab.value(label), stored()) == ("Mine again", "Theirs")
    assert "hash" not in tab.text("[role=alert]")
    tab.press("Save")
    assert stored() == "Mine again"

    tab.back()  # to the conflict screen
    assert tab.value(label) == "Mine again"
    change("Theirs again")
    tab.reload()
    tab.press("Save")
    assert stored() == "Theirs again"


def test_what_is_typed_outlives_a_look_at_another_view(tab):
    tab.go("entry/edit?id=pool")
    tab.fill("Conclusion", "Half a thought")
    tab.follow("Pages")
    tab.back()
    assert tab.value("Conclusion") == "Half a thought"


def test_a_form_outlives_a_restart(repo, driver):
    with serving(repo) as address:
        tab = Tab(driver, address)
        tab.go("page/edit?name=notes")
        tab.fill("Markdown", "\n第一行\n  second")
    with serving(repo) as address:
        tab.press("Save")
        assert (tab.value("Text"), repo.has(".ai/pages")) == ("\n第一行\n  second", False)
        tab.fill("New address", address)
        tab.press("Save")
        assert tab.text("h1") == "notes"
    assert repo.get(".ai/pages/notes.md") == "\n第一行\n  second"


def test_all_typed_settings_are_saved_or_stay_typed(repo, tab):
    tab.go("settings")
    tab.fill("pmem.maxPages", "7")
    tab.fill("pmem.lockTimeout", "soon")
    repo.pmem("config", "briefChars", "900")
    tab.press("Save")
    assert "pmem.lockTimeout must be a whole number" in tab.text("[role=alert]")
    assert (tab.value("pmem.maxPages"), tab.value("pmem.briefChars")) == ("7", "900")
    tab.fill("pmem.lockTimeout", "9")
    tab.press("Save")
    values = {row["key"][5:]: row["value"] for row in repo.json("config")}
    assert (values["maxPages"], values["lockTimeout"], values["briefChars"]) == (7, 9, 900)


def test_a_taken_page_name_never_replaces_that_page(repo, tab):
    repo.put(".ai/pages/notes.md", "Theirs")
    tab.go("page/edit")
    tab.fill("Name", "Notes")
    tab.fill("Markdown", "Mine")
    for _ in range(2):
        tab.press("Save")
        assert "Choose another name" in tab.text("[role=alert]")
    tab.fill("Name", "mine")
    tab.press("Save")
    assert (repo.get(".ai/pages/notes.md"), repo.get(".ai/pages/mine.md")) == ("Theirs", "Mine")


def test_emptying_the_soul_is_previewed(home, tab):
    home.put(SOUL, "I review.")
    tab.go("page/edit?soul=1")
    tab.fill("Markdown", "")
    tab.press("Save")
    assert (tab.text("del"), home.has(SOUL)) == ("I review.", True)
    tab.press("Save anyway")
    assert not home.has(SOUL)
    tab.follow("Removed", "Restore")
    tab.press("Restore")
    assert home.get(SOUL) == "I review."


@pytest.mark.parametrize("view", ["entry/edit", "entry/correct", "review"])
def test_a_save_that_coarsens_is_previewed(repo, address, view):
    old = entry("old", "Old", "an aside " * 60)
    repo.put(".ai/memory.md", old + filler(23_980 - len(old + repo.get(".ai/bugs.md"))))
    repo.commit()
    form = {"id": "pool", "hash": repo.json("read", "pool")[0]["hash"], "kind": "bug"}
    form |= {"status": "active", "conclusion": "x" * 99, "verdict": "confirmed", "reason": "x" * 99}
    before, response = repo.contents(), send(address, view, form)
    assert "would lose details: old (1 detail)" in words(response.text)
    assert '<del class="removed">  - an aside' in response.text
    assert repo.contents() == before
    assert send(address, view, form | {"seen": hidden(response.text)["seen"]}).status == 303
    assert repo.json("read", "old")[0]["details"] == []


def test_each_copy_of_an_id_is_shown_and_can_go_alone(repo, tab):
    repo.put(".ai/bugs.md", entry("pool", "The first") + entry("pool", "The second"))
    tab.go("do/forget?id=pool")
    assert [text.rpartition(": ")[2] for text in tab.texts("del")] == ["The first", "The second"]
    tab.go("entry?id=pool")
    tab.follow("Forget this copy")
    tab.press("Forget")
    assert [found["conclusion"] for found in repo.json("read")] == ["The second"]
    tab.follow("pool")
    assert "The first" in tab.text(".timeline del")


@pytest.mark.parametrize("view", ["do/forget?id=pool", "do/undo", "entry/edit?id=pool"])
def test_a_double_click_counts_once(repo, address, view):
    for name in ("one", "two"):
        repo.pmem("write", name, f"Number {name}")
    form = {"conclusion": "New", "kind": "bug", "status": "done"} | hidden(send(address, view).text)
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(lambda _: send(address, view, form), range(2)))
    assert [answer.status for answer in answers] == [303, 303]
    assert len(repo.json("audit")) == 3


def test_settings_that_changed_meanwhile_are_not_overwritten(repo, tab):
    tab.go("settings")
    for key in ("maxPages", "pageChars"):
        tab.fill(f"pmem.{key}", "7")
    tab.follow("Pages")
    for key in ("maxPages", "pageChars"):
        repo.pmem("config", key, "8")
    tab.back()
    tab.press("Save")
    assert "pageChars has become 8 and pmem.maxPages has become 8" in tab.text("[role=alert]")
    assert repo.pmem("config", "maxPages").stdout == "8\n"


def test_a_verdict_is_not_recorded_for_another_version(repo, tab):
    tab.go("entry?id=pool")
    tab.fill("Reason or evidence", "Seen")
    tab.follow("Pages")
    repo.pmem("write", "pool", "Something else")
    tab.back()
    assert (tab.text("article .conclusion"), tab.value("Reason or evidence")) == (
        "Something else",
        "Seen",
    )
    tab.press("Record")
    assert tab.find("[role=alert]")
    assert "Seen" not in repo.get(".ai/bugs.md")


def test_an_undo_returns_to_a_form_as_it_then_is(repo, tab):
    repo.pmem("write", "pool", "A mistake")
    tab.go("entry/edit?id=pool")
    tab.follow("Undo last write")
    tab.press("Undo")
    assert tab.value("Conclusion") == "The pool runs dry"
    assert "Undone" in tab.text("[role=status]")
