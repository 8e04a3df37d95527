from git_pmem.check.changes import misplaced_edits, vanished_entries
from git_pmem.entry.collection import Core, differences_by_copy
from tests.support import entry


def changes(*texts):
    old, new = (Core.parse({"bugs.md": text}).located for text in texts)
    return {each.id: each for each in differences_by_copy(old, new)}


def test_only_an_active_entry_counts_as_vanished():
    before = entry("open") + entry("closed", status="resolved") + entry("kept")
    [finding] = vanished_entries(changes(before, entry("kept")).values())
    assert (finding.file, finding.message) == ("bugs.md", "this removes 1 active entry: open")


def test_an_edit_merged_into_another_entry_is_misplaced():
    base = entry("old")
    ours = changes(base, entry("new"))
    theirs = changes(base, entry("old", "Text", "cause: late"))
    astray = changes(base, entry("new", "Text", "cause: late"))
    assert list(misplaced_edits(ours, theirs, astray)) == ["new"]
    assert misplaced_edits(ours, theirs, ours) == {}
