"""Each kind of card, its buttons, and undoing them, through Flask's client."""

import html
import re

import pytest

from git_pmem.review.queue import begin_reviews
from git_pmem.store.events import note_told, record_error, trail
from git_pmem.store.workspace import Workspace
from git_pmem.web.app import create_app
from git_pmem.web.background import _Worker
from tests.support import days_ago, entry
from tests.web.client import hidden, words

ORIGIN = "http://127.0.0.1:5000"
ERROR = "ConnectionRefusedError: the ledger daemon refused the socket"


class Site:
    def __init__(self, repo):
        self.workspace = Workspace(str(repo.path))
        begin_reviews(self.workspace)
        self.client = create_app(str(repo.path), "t").test_client()

    def get(self, path="/t/review?wait=1"):
        response = self.client.get(path, base_url=ORIGIN)
        assert response.status_code == 200, words(response.text)
        return response.text

    def cards(self):
        return [
            words(f"<main>{each}") for each in re.findall(r"(?s)<article.*?</article>", self.get())
        ]

    def follow(self, name):
        return self.get(html.unescape(re.search(rf'href="([^"]+)"[^>]*>{name}<', self.get())[1]))

    def press(self, name, page=None, **fields):
        forms = re.findall(r"(?s)<form.*?</form>", page or self.get())
        form = next(each for each in forms if re.search(f"<button[^>]*>{name}", each))
        action = html.unescape(re.search(r'action="([^"]+)"', form)[1])
        response = self.client.post(
            action, base_url=ORIGIN, data=hidden(form) | fields, headers={"Origin": ORIGIN}
        )
        assert response.status_code in (200, 303), words(response.text)
        return response.text

    def undo(self):
        page = self.get("/t/do/undo")
        self.press("Undo", page)
        return words(page)


@pytest.fixture(autouse=True)
def work_in_this_process(monkeypatch):
    monkeypatch.setattr(
        _Worker, "_run", lambda self, job, arguments: job(Workspace(self._directory), *arguments)
    )


def recent(*arguments, **options):
    return entry(*arguments, date=days_ago(0), **options)


def test_a_new_rule_whose_folder_is_gone_has_one_card_and_stays_limited(repo):
    repo.put("legacy/a.py", "pass\n")
    rule = recent("quiet", "No printing", "forbid: print(", "path: legacy", kind="constraint")
    repo.put(".ai/memory.md", rule)
    repo.commit()
    repo.git("rm", "-r", "legacy")
    site = Site(repo)
    [card] = site.cards()
    for text in ("legacy is gone", "New or reworded", "limited to legacy", "Give it another path"):
        assert text in card
    site.press("Confirm")
    assert "path: legacy" in repo.get(".ai/memory.md")
    assert "legacy is gone" in site.cards()[0]


def test_the_form_shows_the_code_and_saving_follows_the_lines(repo):
    code = "".join(f"value_{n} = {n}\n" for n in range(1, 30))
    repo.put("a.py", code)
    repo.put(".ai/memory.md", recent("values", "They count up", "path: a.py:12-20"))
    repo.commit()
    repo.put("a.py", "import os\nimport re\n" + code.replace("= 15", "= 150"))
    site = Site(repo)
    form = site.follow("Edit")
    assert "value_15 = 150" in words(form)
    assert "changes path: a.py:12-20 to path: a.py:14-22" in words(form)
    typed = {"conclusion": "Most count up", "details": "path: a.py:12-20", "evidence": "seen"}
    site.press("Save", form, kind="fact", status="active", **typed)
    assert "path: a.py:14-22" in repo.get(".ai/memory.md")
    assert site.cards() == []


@pytest.mark.parametrize(
    ("button", "action", "count"),
    [
        ("Confirm", "confirm", 1),
        ("Retire", "retire", 1),
        ("Mark all", "mark all as seen", 1),
        ("Confirm both", "confirm both", 2),
    ],
)
def test_a_decision_is_undone_under_its_name(repo, button, action, count):
    repo.put(".ai/memory.md", "".join(recent(f"e{n}", "The pool runs dry") for n in range(count)))
    site = Site(repo)
    before = site.cards()
    site.press(button)
    assert site.cards() == []
    assert trail(site.workspace.project)[0]["action"] == action
    assert f"“{action}" in site.undo()
    assert site.cards() == before


def test_a_pair_is_merged_after_a_preview(repo):
    repo.put("pool.py", "pass\n")
    text = entry("one", "The pool runs dry") + recent("two", "The pool runs dry", "path: pool.py")
    repo.put(".ai/memory.md", text)
    site = Site(repo)
    assert "loses path: pool.py" in site.cards()[0]
    preview = site.press("Merge")
    assert repo.get(".ai/memory.md") == text
    site.press("Merge", preview)
    assert "path: pool.py" in repo.json("read", "one")[0]["details"]
    assert "“merge two”" in site.undo()


def test_a_teammates_changes_wait_with_difference_and_author(repo):
    rule = entry("quiet", "No printing", kind="constraint")
    repo.put(".ai/memory.md", rule + entry("tabs", "Indent by tabs") + entry("port", "Port 80"))
    repo.commit()
    site = Site(repo)
    rule = entry("quiet", "No printing", "forbid: print(", kind="constraint")
    repo.put(".ai/memory.md", rule + entry("tabs", "Indent by tabs", status="superseded"))
    repo.git("commit", "-am", "Tidy", "--author", "Teammate <teammate@example.invalid>")
    removed, changed, retired = site.cards()
    assert "Removed by Teammate" in removed
    assert "Port 80" in removed
    assert "Changed by Teammate" in changed
    assert "forbid: print(" in changed
    assert "Retired by Teammate" in retired
    site.press("Restore", site.follow("Restore…"))
    site.press("Confirm")
    site.press("Accept")
    repo.commit()  # one's own changes need no review
    assert site.cards() == []


def test_a_recurring_error_asks_for_its_lesson_and_then_for_a_pin(repo):
    repo.pmem("init", "--library", "--no-install")
    for conversation in "abc":
        record_error(str(repo.path), conversation * 8, {"0" * 8: ERROR})
    site = Site(repo)
    form = site.follow("Write the lesson")
    assert f"symptom: {ERROR}" in words(form)
    typed = {"id": "ledger", "conclusion": "Start the ledger", "details": f"symptom: {ERROR}"}
    site.press("Save", form, kind="bug", status="active", **typed)
    assert site.cards() == []
    assert trail(site.workspace.project)[0]["action"] == "save"
    assert "“save ledger”" in site.undo()
    assert "no entry answers it" in site.cards()[0]
    repo.pmem("write", "ledger", "Start the ledger", "--symptom", ERROR, "--in", "library")
    site.press("Pin")
    assert site.cards() == []
    assert "“pin ledger”" in site.undo()


def test_a_constraint_is_never_unused(repo):
    rule = entry("pnpm", "Use pnpm", kind="constraint")
    repo.put(".ai/memory.md", rule + entry("pool", "The pool runs dry"))
    site = Site(repo)
    for number in range(5):
        note_told(site.workspace.project, str(number), "edit", ["pnpm", "pool"], 100)
    [card] = site.cards()
    assert "The pool runs dry" in card


@pytest.mark.parametrize(
    ("button", "evidence", "action"),
    [("Confirm", "", "confirm"), ("Save", "seen", "save"), ("Save", "", "save")],
)
def test_undo_names_the_button_and_brings_back_the_unused_reason(repo, button, evidence, action):
    repo.put(".ai/memory.md", recent("pool", "The pool runs dry"))
    site = Site(repo)
    for number in range(5):
        note_told(site.workspace.project, str(number), "edit", ["pool"], 100)
    before = site.cards()
    assert "Told 5 times" in before[0]
    if button == "Save":
        typed = {"conclusion": "It runs dry at noon", "kind": "fact", "status": "active"}
        site.press(button, site.follow("Narrow its paths"), evidence=evidence, **typed)
    else:
        site.press(button)
    assert site.cards() == []
    assert f"“{action} pool”" in site.undo()
    assert site.cards() == before


def test_a_card_shows_the_markdown_of_a_conclusion(repo):
    repo.put(".ai/memory.md", recent("pool", "**不要**调用 `close()` 或 <b>__del__"))
    page = Site(repo).get()
    assert "<strong>不要</strong>调用 <code>close()</code> 或 &lt;b&gt;__del__" in page


def test_everything_waits_and_the_unused_come_last_with_the_most_told_first(repo):
    names = ["alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "oak"]
    repo.put(".ai/memory.md", "".join(entry(name, name) for name in names) + recent("yew", "yew"))
    site = Site(repo)
    for number in range(6):
        note_told(site.workspace.project, str(number), "edit", names if number else ["oak"], 100)
    new, most_told, *others = site.cards()
    assert ("yew" in new, "oak" in most_told, len(others)) == (True, True, 7)
    for _ in range(7):
        site.press("Keep")
    assert len(site.cards()) == 2


@pytest.mark.parametrize("way", ["card", "command"])
def test_restoring_settles_every_change_that_it_takes_back(repo, way):
    repo.put(".ai/memory.md", entry("port", "Port 80"))
    repo.commit()
    site = Site(repo)
    for port in (81, 82):
        repo.put(".ai/memory.md", entry("port", f"Port {port}"))
        repo.git("commit", "-am", "Move", "--author", "Teammate <teammate@example.invalid>")
    before = site.cards()

    def restore():
        if way == "card":
            assert 'href="/t/review"' in site.press("Restore", site.follow("Restore…"))
        else:
            repo.pmem("restore", "port", "--from", "HEAD~2", "--apply")
        assert "Port 80" in repo.get(".ai/memory.md")
        assert site.cards() == []

    restore()
    site.undo()
    assert site.cards() == before
    restore()
    repo.pmem("write", "port", "--add-detail", "why: the proxy expects it")
    assert site.cards() == []
    repo.commit()
    assert site.cards() == []


def test_confirming_follows_a_plain_move_and_asks_before_the_last_path_goes(repo):
    repo.put("pool.py", "size = 4\n")
    repo.put(".ai/memory.md", entry("pool", "The pool runs dry", "path: pool.py"))
    repo.commit()
    repo.run("mv", "pool.py", "tank.py")
    site = Site(repo)
    assert "pool.py has moved to tank.py" in site.cards()[0]
    site.press("Confirm")
    repo.run("rm", "tank.py")
    preview = site.press("Confirm")
    assert "no path left" in preview
    assert "path: tank.py" in repo.get(".ai/memory.md")
    site.press("Confirm", preview)
    assert "path:" not in repo.get(".ai/memory.md")
