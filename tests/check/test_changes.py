"""What a commit or a merge does to entries, as git's hook sees it."""

import json

from tests.support import entry


def findings_in_hook(repo, status=0):
    repo.git("add", "--all")
    index = {"GIT_INDEX_FILE": ".git/index"}
    printed = repo.pmem("check", "--hook", "--json", env=index, status=status).stdout
    return [(each["file"], each["message"]) for each in json.loads(printed)["findings"]]


def test_only_an_active_entry_counts_as_vanished(repo):
    repo.put(".ai/bugs.md", entry("open") + entry("closed", status="resolved") + entry("kept"))
    repo.commit()
    repo.put(".ai/bugs.md", entry("kept"))
    assert findings_in_hook(repo) == [(".ai/bugs.md", "this removes 1 active entry: open")]


def test_an_edit_merged_into_another_entry_is_misplaced(library):
    file = ".ai/library/a.md"
    library.put(file, entry("old"))
    library.commit()
    library.git("switch", "--create", "side")
    library.put(file, entry("old", "Text", "cause: late"))
    library.commit()
    library.git("switch", "main")
    library.put(file, entry("new"))
    library.commit()
    library.git("merge", "--no-commit", "--strategy=ours", "side")
    library.put(file, entry("new", "Text", "cause: late"))
    message = "git merged an edit of 'old' into 'new', another entry"
    assert findings_in_hook(library, status=1) == [(file, message)]
    library.put(file, entry("new"))
    library.put(".ai/library/b.md", entry("other"))
    assert findings_in_hook(library) == []
