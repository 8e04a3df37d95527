import pytest

from tests.support import entry, fake_token, filler

FAULTS = {
    "over-ceiling": ("memory.md", filler(24_001), 1),
    "near-miss": ("memory.md", entry("a") + entry("b", status="open"), 2),
    "duplicate-id": ("memory.md", entry("a") + entry("a"), 2),
    "conflict-markers": ("bugs.md", "#\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", 2),
    "unclosed-fence": ("bugs.md", "# T\n\n```\n", 3),
    "not-utf8": ("bugs.md", b"ok\n\xff\n", 2),
    "too-large": ("bugs.md", b"x" * (2**23 + 1), 1),
    "credential": ("bugs.md", f"\nkey {fake_token()}\n", 2),
    "hidden-character": ("bugs.md", entry("a", "x\u202ey"), 1),
    "tracked-local": (".local/lock", "x", 1),
    "bad-config": ("config", "[pmem]\n\n[broken\n", 3),
}


@pytest.mark.parametrize("rule", FAULTS)
def test_each_error_is_found_wherever_the_memory_is(repo, rule):
    name, content, line = FAULTS[rule]
    repo.put(f".ai/{name}", content)
    repo.commit()
    for where in ([], ["--staged"], ["--rev", "HEAD"]):
        report = repo.json("check", *where, status=1)
        [finding] = report["findings"]
        assert (finding["rule"], finding["severity"]) == (rule, "error")
        assert (finding["file"], finding["line"]) == (f".ai/{name}", line)
        assert fake_token() not in str(report)


@pytest.mark.parametrize("link", [".ai", ".ai/bugs.md"])
def test_a_symlink_is_an_error(repo, link):
    (repo.path / link).parent.mkdir(exist_ok=True)
    (repo.path / link).symlink_to("/nowhere")
    repo.commit()
    for where in ([], ["--staged"], ["--rev", "HEAD"]):
        assert set(repo.rules(*where)) == {"symlink"}


def test_exactly_the_ceiling_passes_in_any_checkout(repo):
    repo.put(".ai/memory.md", "\ufeff" + filler(24_000).replace("\n", "\r\n"))
    repo.put(".ai/notes.md", "none of our business " * 5000 + fake_token())
    assert repo.rules() == []


def test_the_plan_s_commands_reach_the_target(repo):
    repo.put(".ai/memory.md", entry("old", "T", "x" * 3000) + filler(18_000))
    repo.put(".ai/tasks.md", filler(4000, "done", status="done"))
    assert "Tidy-up plan" in repo.pmem("check", status=1).stdout
    for step in repo.json("check", status=1)["plan"]:
        repo.run("sh", "-c", step["action"])
    assert repo.json("check") == {"ok": True, "findings": [], "plan": []}


def test_annotations_keep_text_as_text(repo):
    repo.put(".ai/memory.md", entry("a%0A::stop") * 2)
    [annotation, _] = repo.pmem("check", "--format", "github", status=1).stdout.splitlines()
    assert annotation.startswith("::error file=.ai/memory.md,line=2,title=duplicate-id::")
    assert "a%250A::stop" in annotation


@pytest.mark.parametrize("revision", ["HEAD", "nope", "--all", ""])
def test_an_unknown_revision_says_what_to_do(repo, revision):
    assert "git fetch" in repo.pmem("check", f"--rev={revision}", status=1).stderr
