"""The page says what the operations and the hooks say."""

import html
import json
import re

from tests.support import entry
from tests.web.client import confirm, hidden, send, whole, words


def start(repo, session="one"):
    event = {"hook_event_name": "SessionStart", "session_id": session, "cwd": str(repo.path)}
    reply = repo.pmem("hook", "claude", stdin=json.dumps(event)).stdout
    return json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def total(address, view):
    return int(re.search(r"Entries (\d+)", words(whole(address, html.unescape(view))))[1])


def removed(address):
    return re.findall(r"do/restore\?layer=(\w+)&amp;id=([\w-]+)", whole(address, "removed"))


def test_the_start_text_is_the_hook_s_and_its_use_shows(repo, address):
    assert "No conversation is recorded" in whole(address, "use")
    repo.pmem("note", "--global", "Upgrading every project")
    sent, page = start(repo), whole(address, "agent")
    assert "## How to use this memory" in sent
    assert html.unescape(re.search(r'(?s)id="summary"[^>]*>(.*?)</pre>', page)[1]) == sent
    assert "Upgrading every project" in page
    repo.put(".ai/memory.md", entry("quiet"))
    page = whole(address, "use")
    assert f"{len(sent):,} characters at the median" in words(page)
    assert "Told 1 time (start 1)" in words(page)
    assert page.count("<rect") == 1
    assert "id=quiet" not in page
    assert "id=quiet" in whole(address, "use?show=never")


def test_each_count_opens_a_list_of_that_length(repo, address):
    repo.pmem("write", "--private", "n1", "Hidden by the project's")
    repo.pmem("init", "--library", "--no-install")
    repo.pmem("config", "libraryChars", "200")
    repo.put("src/db/a.py", "")
    repo.put("src/b.py", "")
    paths = ["src/db/a.py", "src/b.py", "src"]
    repo.write_all(
        {"id": f"n{n}", "conclusion": f"No. {n}", "path": paths[n % 3]} for n in range(30)
    )
    counts = r'href="[^"]*/(entries\?[^"]*summary=[^"]*)">(?:[^<]*</a> \()?(\d+)'
    for view, at_least in (("agent", 1), ("", 4)):
        links = re.findall(counts, whole(address, view))
        assert len(links) >= at_least
        assert [total(address, link) for link, _ in links] == [int(n) for _, n in links]
    assert total(address, "entries?summary=held") == start(repo).count("\n- [")


def test_removed_has_a_private_entry_whose_id_the_project_has(repo, address):
    repo.pmem("write", "--private", "pool", "My own view")
    confirm(address, "do/forget?id=pool&layer=private")
    assert removed(address) == [("private", "pool")]


def test_removed_has_nothing_of_a_library_that_is_off(repo, address):
    repo.pmem("init", "--library", "--no-install")
    repo.pmem("write", "shelved", "In the library")
    repo.commit()
    repo.pmem("config", "library", "false")
    assert removed(address) == []
    send(address, "do/restore?id=shelved", hidden(whole(address, "do/restore?id=shelved")))
    repo.pmem("config", "library", "true")
    assert repo.ids().count("shelved") == 1


def test_removed_has_nothing_of_an_undone_promotion(repo, address):
    repo.pmem("write", "--private", "mine", "Only mine")
    confirm(address, "do/promote?id=mine&layer=private")
    confirm(address, "do/undo")
    assert removed(address) == []


def test_only_an_assessment_says_verified_or_missing(repo, address):
    repo.put("a.py", "one = 1\ntwo = 2\n")
    repo.put("b.py", "three = 3\n")
    repo.commit()
    repo.pmem("write", "cited", "It counts", "--path", "a.py:1-2", "--verified", "ran it")
    repo.pmem("write", "moved", "It adds", "--path", "b.py")
    repo.commit()
    assert 'added">verified<' in whole(address, "entry?id=cited")
    repo.put("a.py", "four = 4\n")
    repo.git("mv", "b.py", "c.py")
    repo.commit()
    for view in ("entry?id=cited", "entries"):
        assert 'added">verified<' not in whole(address, view)
        assert ">evidence<" in whole(address, view)
    assert "have changed" in whole(address, "entry?id=cited")
    page = whole(address, "entry?id=moved")
    assert "b.py is now c.py" in page
    assert "is missing" not in page


def test_pasted_details_keep_their_labels_and_a_repeated_save_is_truthful(repo, address):
    details = "  - path: x\r\n* Tried: more\r\n1. tag: db\r\n- 5 is the floor"
    form = hidden(whole(address, "entry/edit?id=pool"))
    form |= {"id": "pool", "conclusion": "Mine", "details": details}
    assert send(address, "entry/edit", form).status == 303
    stored = repo.get(".ai/bugs.md")
    assert "  - path: x\n  - tried: more\n  - tag: db\n  - - 5 is the floor\n" in stored
    repo.put(".ai/bugs.md", stored.replace("Mine", "Theirs"))
    assert send(address, "entry/edit", form).status == 409


def test_a_promotion_says_what_it_replaces(repo, address):
    repo.pmem("write", "--global", "pool", "An older lesson")
    assert "replacing “An older lesson”" in words(whole(address, "do/promote?id=pool"))
    confirm(address, "do/promote?id=pool")
    assert "replacing “An older lesson”" in words(whole(address, "pages"))


def test_settings_mark_what_they_refuse_and_keep_comments(repo, address):
    def refused(form):
        page = send(address, "settings", form).text
        return re.findall(r'id="pmem.(\w+)"[^>]*aria-invalid', page), words(page)

    marked, text = refused({"pmem.maxPages=": "many", "pmem.maxChars=": "-1"})
    assert sorted(marked) == ["maxChars", "maxPages"]
    assert "not “many”" in text
    marked, text = refused({"pmem.targetChars=": "30000"})
    assert marked == ["targetChars"]
    assert "“30000”" in text
    assert "config:" not in text
    repo.put(".ai/config", "[pmem]\n\tmaxPages = 7 # few\n\tmaxNotes = 9\n")
    send(address, "settings", {"pmem.maxPages=7": "", "pmem.maxChars=": "10"})
    assert "pmem.maxChars is now 10, and there are already" in words(whole(address, "settings"))
    assert repo.get(".ai/config").startswith("[pmem]\n\t# few\n\tmaxNotes = 9\n")


def test_pinning_and_unpinning_leaves_the_file_as_it_was(repo, address):
    repo.pmem("init", "--library", "--no-install")
    repo.pmem("write", "shelved", "In the library")
    for text in ("# Memory\n", "# Memory\r\n\r\nProse.\r\n"):
        repo.put(".ai/memory.md", text)
        confirm(address, "do/pin?id=shelved")
        confirm(address, "do/unpin?id=shelved")
        assert repo.get(".ai/memory.md") == text


def test_lists_show_no_raw_markdown(repo, address):
    repo.put(".ai/memory.md", entry("marked", "**Never** call `<b>` in __init__ or **/*.py"))
    repo.put(".ai/pages/notes.md", "# The `zebra`\n\nA **bold** [zebra](other.md).\n")
    assert "Never call <b> in __init__ or **/*.py" in words(whole(address, "entries"))
    for view in ("pages", "entries?q=zebra"):
        assert "A bold zebra." in words(whole(address, view))
