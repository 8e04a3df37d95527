"""The view of use, and the way from an error to its lesson."""

import html
import re

from git_pmem.store.events import note_refused, note_told, record_error
from tests.web.client import words
from tests.web.test_review_cards import ERROR, Site


def with_an_error(repo):
    for conversation in "abc":
        record_error(str(repo.path), conversation, {"0badf00d": ERROR})
    return Site(repo)


def write_the_lesson(site, view):
    link = re.search(r'href="([^"]+)"[^>]*>Write the lesson', site.get(view))[1]
    form = site.get(html.unescape(link))
    details = html.unescape(re.search(r'(?s)name="details"[^>]*>(.*?)</textarea>', form)[1])
    fields = {"id": "ledger", "conclusion": "Start the ledger", "kind": "bug", "status": "active"}
    site.press("Save", form, details=details, **fields)


def test_the_lesson_that_is_written_from_use_answers_the_error(library):
    site = with_an_error(library)
    write_the_lesson(site, "/t/use")
    assert "Answered by ledger: Start the ledger" in words(site.get("/t/use"))


def test_an_error_waits_again_when_its_lesson_is_retired(library):
    site = with_an_error(library)
    write_the_lesson(site, "/t/review?wait=1")
    assert site.cards() == []
    library.pmem("correct", "ledger", "invalidated", "--reason", "it did not help")
    [card] = site.cards()
    assert "no entry answers it" in card
    assert "Write the lesson" in site.get("/t/use")


def test_use_leads_with_errors_and_refusals_and_gives_conclusions(library):
    library.pmem("write", "pnpm", "Use pnpm", "--forbid-command", "npm install")
    library.pmem("write", "utc", "Store times in UTC")
    site = with_an_error(library)
    note_told(site.workspace.project, "a", "start", ["utc"], 50)
    note_refused(site.workspace.project, ["pnpm"])
    for text in (words(site.get("/t/use")), library.pmem("usage").stdout):
        assert text.index(ERROR) < text.index("Use pnpm") < text.index("Store times in UTC")


def test_undo_takes_back_a_confirmation_and_no_other_write_does(library):
    library.pmem("write", "utc", "Store times in UTC")
    note_told(Site(library).workspace.project, "a", "start", ["utc"], 50)
    for _ in range(2):
        library.pmem("correct", "utc", "confirmed", "--reason", "ran it")
    library.pmem("write", "utc", "--detail", "verified: by hand")
    for left in (2, 1, 0):
        library.pmem("undo")
        assert library.json("usage")["entries"][0]["confirmed"] == left


def test_the_preview_of_forget_names_what_points_to_the_entry(library):
    library.pmem("write", "pool", "The pool runs dry")
    library.pmem("write", "near", "Close each cursor", "--detail", "relates-to: pool")
    assert "leads nowhere in: near" in words(Site(library).get("/t/do/forget?id=pool"))
