import html
import re
from urllib.parse import urlsplit

import pytest

from tests.support import entry, filler
from tests.web.client import confirm, hidden, send, whole, words


def listed(address, view):
    return re.findall(r'class="id" href="[^"]*">([^<]+)', whole(address, view).partition("<ul")[2])


def restore_links(address, view):
    links = re.findall(r'href="[^"]*/(do/restore[^"]*)">Restore', whole(address, view))
    return list(map(html.unescape, links))


def test_removed_has_every_layer_and_outlasts_the_undo_list(repo, address):
    repo.put(".ai/pages/committed.md", "In git")
    repo.commit()
    repo.git("rm", "-r", ".ai")
    repo.commit()
    for flag in ([], ["--private"], ["--global"]):
        repo.pmem("write", *flag, "fleeting", "Never committed", "--cause", "a leak")
        repo.pmem("forget", *flag, "--id", "fleeting", "--apply")
    repo.pmem("page", "write", "draft", stdin="Never committed")
    repo.pmem("page", "remove", "draft", "--apply")
    for number in range(21):
        form = {"id": f"n{number}", "conclusion": "Text", "hash": "absent"}
        assert send(address, "entry/edit", form).status == 303
    whole(address, "pages")
    assert sorted(listed(address, "removed")) == ["committed", "draft", *["fleeting"] * 3, "pool"]
    for link in restore_links(address, "removed"):
        confirm(address, link)
    assert "No entry or page has been removed" in whole(address, "removed")
    assert repo.json("read", "--private")[0]["details"] == ["cause: a leak"]
    assert repo.get(".ai/pages/draft.md") == "Never committed"


@pytest.mark.parametrize("later", [["--tag", "db"], ["--path", "a.py"], ["--cause", "wrong"]])
def test_a_version_is_restored_exactly(repo, address, later):
    before = repo.get(".ai/bugs.md")
    for link in (None, "do/restore?id=pool&rev=HEAD"):
        repo.pmem("write", "pool", *later)
        confirm(address, link or restore_links(address, "entry?id=pool")[-1])
        assert repo.get(".ai/bugs.md") == before


def test_every_copy_of_an_id_is_among_the_removed(repo, address):
    repo.put(".ai/bugs.md", entry("pool", "The first") + entry("pool", "The second"))
    confirm(address, "do/forget?id=pool")
    confirm(address, restore_links(address, "removed")[1])
    assert repo.json("read")[0]["conclusion"] == "The second"


def test_an_old_version_of_a_page_is_restored(repo, address):
    for text in ("One\r\n", "Two\n"):
        repo.put(".ai/pages/notes.md", text)
        repo.commit()
    for view in ("page?name=notes", "page?name=notes&rev=HEAD~"):
        confirm(address, restore_links(address, view)[0])
        assert repo.get(".ai/pages/notes.md") == "One\r\n"
        repo.git("restore", ".ai")


def test_a_private_entry_moves_to_the_project_and_one_undo_takes_it_back(repo, address):
    repo.pmem("write", "--private", "mine", "Only mine so far")
    assert send(address, "entry?id=mine&wait=1").getheader("Location").endswith("layer=private")
    confirm(address, "do/promote?id=mine&layer=private")
    assert (repo.ids(), repo.ids("read", "--private")) == (["pool", "mine"], [])
    assert "No entry or page has been removed" in whole(address, "removed")
    confirm(address, "do/undo")
    assert (repo.ids(), repo.ids("read", "--private")) == (["pool"], ["mine"])


def test_the_library_is_paged_filtered_and_pinned(repo, address):
    repo.pmem("init", "--library", "--no-install")
    repo.write_all({"id": f"n{n:02}", "conclusion": f"Number {n}"} for n in range(60))
    repo.put(".ai/library/ops/x.md", entry("sorted", "Pool", "path: src/db/a.py", "tag: 数据库"))
    assert [len(listed(address, f"entries?from={n}")) for n in (0, 50, 100)] == [50, 12, 0]
    for query in ("folder=src", "tag=%E6%95%B0%E6%8D%AE%E5%BA%93", "place=library/ops"):
        assert listed(address, f"entries?{query}") == ["sorted"]
        assert listed(address, f"entries?{query}&q=pool") == ["sorted"]
    confirm(address, "do/pin?id=sorted")
    confirm(address, "do/unpin?id=pool")
    assert listed(address, "entries?place=core") == ["sorted"]
    assert repo.json("read", "sorted")[0]["date"] == "2026-01-05"


def test_the_overview_agrees_with_the_summary(repo, address):
    repo.put(".ai/memory.md", filler(18_000))
    told = repo.json("summary")
    held, omitted = len(told["included"]), told["omitted"]
    assert omitted
    assert f"{held} of {held + omitted} live entries" in words(whole(address, ""))
    assert sorted(listed(address, "entries?summary=held")) == sorted(told["included"])
    assert len(listed(address, "entries?summary=left+out")) == omitted


def test_a_path_shows_what_is_given_and_why(repo, address):
    repo.put("src/a.py", "")
    tied = [entry(f"t{n}", "Tied", "path: src/a.py") for n in range(3)]
    repo.put(".ai/memory.md", "".join(tied) + entry("wide", "Wider", "path: src"))
    text = words(whole(address, "agent?path=src/a.py"))
    assert re.findall(r"(given|left out) (\w+) score", text)[2:] == [
        ("given", "t2"),
        ("left out", "wide"),
    ]
    assert "Because it is tied to src/a.py" in text
    assert repo.json("audit") == []


def test_settings_show_each_layer_s_own_value(repo, address):
    def value(page, key):
        return next(iter(re.findall(rf'id="pmem.{key}"[^>]* value="([^"]*)"', page)), None)

    repo.put(".ai/config", "[pmem]\nmaxPages = many\nremind = strict\n")
    repo.git("config", "--global", "pmem.lockTimeout", "5")
    repo.git("config", "pmem.lockTimeout", "9")
    project, private, own = (
        whole(address, f"settings?layer={n}") for n in ("", "private", "global")
    )
    assert [value(page, "lockTimeout") for page in (project, private, own)] == ["9", None, "5"]
    assert "Overridden by this repository's git config: 9" in words(own)
    assert "Set by .ai/config: strict" in words(project)
    assert [value(page, "soulChars") for page in (project, private, own)] == [None, None, ""]
    assert [value(page, "recallChars") for page in (project, private, own)] == ["", None, None]
    assert value(project, "maxPages") == "many"
    assert "must be a whole number from 1 to 999,999,999, so 200 is used" in words(project)


def test_a_program_can_still_set_one_key(repo, address):
    assert send(address, "settings", {"key": "maxPages", "value": "7"}).status == 303
    assert repo.pmem("config", "maxPages").stdout == "7\n"


def test_what_cannot_be_read_is_named_among_the_pages(repo, home, address):
    repo.put(".ai/pages/latin.md", b"caf\xe9")
    home.put(".config/git-pmem/SOUL.md", b"caf\xe9")
    text = words(whole(address, "pages"))
    assert ".ai/pages/latin.md:1 the file is not UTF-8" in text
    assert "SOUL.md:1 the file is not UTF-8" in text
    assert send(address, "page/edit?soul=1").status == 400


def test_all_of_a_write_s_warnings_show(repo, address):
    paths = [f"src/{n}/{'long' * 70}.py" for n in range(15)]
    details = "\n".join(f"path: {path}" for path in paths)
    send(
        address, "entry/edit", {"id": "x", "conclusion": "T", "details": details, "hash": "absent"}
    )
    text = words(whole(address, "pages"))
    assert all(f"{path}, which is not there" in text for path in paths)
    assert "Warning" not in whole(address, "pages")


@pytest.mark.parametrize(
    "form",
    [
        {"verdict": "corrected"},
        {"verdict": "confirmed", "by": "old"},
        {"verdict": "corrected", "by": "pool"},
        {"verdict": "corrected", "by": "old"},
        {"verdict": "corrected", "by": "unknown"},
        {"verdict": "confirmed", "hash": "0" * 40},
    ],
)
def test_messages_speak_of_the_form(repo, address, form):
    repo.put(".ai/memory.md", entry("old", status="superseded"))
    usual = {"id": "pool", "reason": "Seen", "hash": repo.json("read", "pool")[0]["hash"]}
    page = send(address, "entry/correct", usual | form).text
    [alert] = re.findall(r'(?s)role="alert">(.*?)</p>', page)
    assert not re.search(r"--\w|hash|git pmem", alert.replace(urlsplit(address).path, ""))


def test_an_entry_made_active_sheds_its_retirement(repo, address):
    repo.pmem("correct", "pool", "invalidated", "--reason", "Mistaken")
    [found] = repo.json("read")
    form = found | {"status": "active", "details": "\n".join(found["details"])}
    send(address, "entry/edit", form)
    assert repo.json("read")[0]["details"] == ["tried: more"]


def test_the_audit_names_pages_and_settings_and_marks_what_was_given(repo, address):
    repo.pmem("page", "write", "notes", stdin="Text")
    repo.pmem("config", "recallEntries", "1")
    repo.pmem("config", "lockTimeout", "9")
    repo.pmem("write", "second", "A pool is dry")
    repo.pmem("recall", "the pool runs dry")
    text = words(whole(address, "agent")).partition("Audit trail")[2]
    for part in (
        "pages/notes.md",
        "pmem.recallEntries",
        "pmem.lockTimeout",
        "given pool",
        "left out second",
    ):
        assert part in text


def test_findings_lead_to_their_entries(repo, address):
    repo.put(".ai/memory.md", entry("tied", "T", "path: gone.py") + entry("long", "x" * 1100))
    links = re.findall(r"entry\?id=(\w+)", whole(address, "").partition("<h2>Check")[2])
    assert sorted(links) == ["long", "tied"]


@pytest.mark.parametrize("evidence", ["", "It ran"])
def test_the_form_keeps_an_imported_entry_s_origin(repo, address, evidence):
    repo.put("NOTES.md", "- Never deploy on Fridays.\n")
    name = repo.json("import", "markdown", "NOTES.md", "--apply")["items"][0]["id"]
    form = hidden(whole(address, f"entry/edit?id={name}"))
    form |= {"id": name, "conclusion": "No late deploys", "details": "Why", "evidence": evidence}
    assert send(address, "entry/edit", form).status == 303
    stored = repo.pmem("read", name, "--json").stdout
    assert "No late deploys" in stored
    assert "digest: from NOTES.md" in stored
