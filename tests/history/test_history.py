from markdown_it import MarkdownIt

from tests.support import Folder, entry, fake_token, filler


def changes(repo, *arguments):
    return [(event["id"], event["change"]) for event in repo.json("log", *arguments)]


def test_an_entry_s_whole_life_in_every_kind_of_repository(any_repo):
    any_repo.start_five_files()
    repo = any_repo
    for arguments in (["First", "--detail", "why"], ["--in", "tasks"], ["--status", "superseded"]):
        repo.pmem("write", "a", *arguments)
        repo.commit()
    repo.pmem("write", "b", "Other")
    repo.pmem("forget", "--id", "a", "--apply")
    repo.commit()

    assert [change for _, change in changes(repo, "a")] == [
        "removed",
        "retired",
        "changed",
        "added",
    ]
    newest = repo.json("log")[0]
    assert (newest["commit"], newest["author"]) == (repo.head(), "Test")
    assert "file: memory.md → tasks.md" in repo.pmem("log", "a").stdout
    assert repo.ids("read", "--rev", "HEAD~1") == ["a"]
    assert "First" in repo.pmem("summary", "--rev", "HEAD~2").stdout
    difference = repo.json("diff", "HEAD~1", "HEAD")
    assert [[each["id"] for each in difference[key]] for key in ("added", "removed")] == [
        ["b"],
        ["a"],
    ]

    repo.git("clean", "-fdx")
    repo.pmem("restore", "a")
    assert repo.ids() == ["b"]
    repo.pmem("restore", "a", "--apply")
    assert repo.json("read", "a") == repo.json("read", "a", "--rev", "HEAD~1")
    repo.pmem("restore", "a", "--from", "HEAD~3", "--apply")
    assert repo.json("read", "a")[0]["status"] == "active"


def test_a_merge_repeats_none_of_its_parents_changes(repo):
    repo.put(".ai/memory.md", entry("m"))
    repo.commit()
    repo.git("switch", "-c", "side")
    repo.pmem("write", "a", "Text")
    repo.commit()
    repo.git("switch", "main")
    repo.pmem("write", "z", "Text")
    repo.commit()
    repo.git("merge", "--no-commit", "side")
    repo.pmem("write", "m", "Changed in the merge")
    repo.commit()
    repo.git("config", "log.showSignature", "true")
    assert changes(repo)[0] == ("m", "changed")
    assert sorted(changes(repo)[1:]) == [("a", "added"), ("m", "added"), ("z", "added")]


def test_a_shallow_clone_says_that_its_history_is_partial(repo, tmp_path):
    repo.start_five_files()
    repo.pmem("write", "gone", "Text")
    repo.commit()
    repo.put(".ai/memory.md", entry("a"))
    repo.commit()
    repo.git("clone", "--depth=1", repo.path.as_uri(), tmp_path / "clone")
    clone = Folder(tmp_path / "clone")
    assert "partial" in clone.pmem("log").stderr
    assert "--unshallow" in clone.pmem("restore", "gone", status=1).stderr


def test_before_the_first_commit(repo):
    repo.pmem("write", "pool", "Text")
    assert repo.json("log", "pool") == []
    assert repo.json("diff")["before"]["chars"] == 0
    assert "'pool'" in repo.pmem("log", "pol", status=1).stderr


def test_thinned_details_come_back_without_undoing_a_later_edit(repo):
    repo.put(".ai/memory.md", entry("a", "Old", "first", "x" * 2000, "tag: t") + filler(18_000))
    repo.commit()
    repo.pmem("compact", "--apply")
    repo.commit()
    repo.pmem("write", "a", "New", "--add-detail", "later")
    repo.commit()
    repo.git("clean", "-fdx")
    repo.pmem("restore", "a", "--apply")
    [found] = repo.json("read", "a")
    assert (found["conclusion"], found["details"]) == (
        "New",
        ["first", "x" * 2000, "tag: t", "later"],
    )
    assert repo.json("restore", "a", "--apply")["entries"][0]["action"] == "unchanged"


def test_git_s_later_version_outranks_an_old_local_write(repo):
    repo.start_five_files()
    repo.pmem("write", "a", "Mine")
    for text in (entry("a", "A teammate's"), ""):
        repo.commit()
        repo.put(".ai/memory.md", text)
    repo.commit()
    repo.pmem("restore", "a", "--apply")
    assert repo.json("read")[0]["conclusion"] == "A teammate's"


def test_a_restore_passes_the_gate(repo):
    repo.put(".ai/memory.md", entry("big", "x" * 900) + entry("leak", fake_token()))
    repo.commit()
    repo.put(".ai/memory.md", filler(23_500))
    assert "over the ceiling" in repo.pmem("restore", "big", "--apply", status=1).stderr
    assert fake_token() not in repo.pmem("restore", "leak", "--apply", status=1).output


def test_a_write_that_pre_commit_s_stash_rolls_back_can_be_restored(repo):
    repo.start_five_files()
    hook = "{id: w, name: w, language: system, pass_filenames: false, entry: git pmem write b Late}"
    repo.put(".pre-commit-config.yaml", f"repos: [{{repo: local, hooks: [{hook}]}}]\n")
    repo.pmem("write", "a", "Text")
    repo.commit()
    repo.run("pre-commit", "install")
    repo.pmem("write", "c", "Unstaged")
    repo.put("code.py", "")
    repo.git("add", "code.py")
    assert "Rolling back" in repo.git("commit", "-m", "Code", status=1).output
    repo.pmem("restore", "b", "--apply")
    assert repo.ids() == ["a", "b", "c"]


def test_the_markdown_diff_keeps_text_as_text(repo):
    repo.commit()
    repo.put(".ai/memory.md", entry("a", "`<img src=x>`` [x](y) @all **b** " + fake_token()))
    html = MarkdownIt().render(repo.pmem("diff", "--format", "markdown").stdout)
    assert "<code>`&lt;img src=x&gt;`` [x](y) @all **b** [redacted]</code>" in html
