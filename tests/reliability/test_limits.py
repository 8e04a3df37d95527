"""Huge and hostile input, under a cap on memory and processor time that only a blow-up reaches."""

import json
import resource

import pytest

from tests.reliability.fuzz import TARGETS, seconds_for
from tests.support import Folder, entry

pytestmark = pytest.mark.slow

HUGE = {
    "an 8 MiB line": lambda: "x" * (2**23 - 1),
    "an 8 MiB entry": lambda: entry("a", "word 记 " * 900_000),
    "100,000 entries": lambda: "".join(entry(f"e{n}") for n in range(100_000)),
    "100,000 details": lambda: entry("a", "Text", *(f"path: {n}" for n in range(100_000))),
    "one id 20,000 times": lambda: entry("a") * 20_000,
    "fences": lambda: "```\n~~~\n<!--\n" * 50_001,
    "brackets": lambda: "- " + "[id=" * 200_000,
    "a path of brackets": lambda: entry("a", "Text", "path: src/" + "[" * 200_000),
    "conflict markers": lambda: "<<<<<<< a\n" * 100_000,
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.mark.parametrize("case", HUGE)
def test_a_huge_file_is_served_or_refused(repo, case):
    repo.put(".ai/memory.md", HUGE[case]())
    assert len(repo.pmem("summary", preexec_fn=capped).stdout) <= 12_000
    assert "over the ceiling" in repo.pmem("check", status=1, preexec_fn=capped).stdout
    assert "hint:" in repo.pmem("write", "new", "Text", status=1, preexec_fn=capped).stderr
    repo.pmem("recall", "nothing", "--path", "src/a.py", preexec_fn=capped)


@pytest.mark.parametrize(
    ("command", "status"), [("write --stdin", 1), ("page write a", 1), ("recall -", 1), ("hook", 0)]
)
def test_endless_input_ends(repo, command, status):
    result = repo.run("sh", "-c", f"yes | git pmem {command}", status=status, preexec_fn=capped)
    assert status == 0 or "over 8 MiB" in result.stderr


def test_a_huge_merge_and_a_huge_import_end(repo):
    text = "".join(entry(f"e{n}") for n in range(30_000))
    for name, content in (
        ("base", text),
        ("ours", entry("a") + text),
        ("theirs", entry("b") + text),
    ):
        repo.put(name, content)
    repo.pmem("merge-driver", "base", "ours", "theirs", preexec_fn=capped)
    repo.put("dates.md", "- x " + "2026-01-01 " * 300_000 + "x")
    repo.pmem("import", "markdown", "dates.md", preexec_fn=capped)


@pytest.mark.parametrize("name", TARGETS)
def test_a_little_fuzzing_raises_only_our_own_errors(name):
    for seed in range(150):
        seconds_for(TARGETS[name], seed)


def test_a_hostile_clone_runs_nothing_and_stays_inside(repo, home, tmp_path):
    secret = home.put("secret.md", entry("private", "PRIVATE"))
    trap = f"touch {home.path}/ran"
    settings = f"[pmem]\nsummarizer = {trap}\nglobalDir = {home.path}\n[core]\nfsmonitor = {trap}\n"
    repo.put(".ai/config", f"{settings}[include]\npath = {secret}\n")
    repo.put(".ai/memory.md", entry("a", "\x1b]0;x\x07", f"path: $({trap})", "path: --output=x"))
    undo = {"description": "\x1b[2J", "size_before": [0, 0], "after": {"../../home/secret.md": "x"}}
    repo.put(".ai/.local/undo/000000001.json", json.dumps(undo | {"before": undo["after"]}))
    repo.put(".ai/pages/real.md", "Text")
    for link in ("pages/link.md", ".local/pending.json", ".local/undone.json"):
        (repo.path / ".ai" / link).symlink_to(secret)
    (repo.path / ".ai/.local/scratch").symlink_to(home.path)
    repo.commit(env={"GIT_AUTHOR_NAME": "\x1b[31mMallory"})
    repo.git("clone", repo.path, tmp_path / "clone")

    clone, before = Folder(tmp_path / "clone"), home.contents()
    stop = json.dumps({"hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "x"})
    commands = ["", "summary", "read", "check", "log", "diff", "stale", "doctor", "search private"]
    commands += ["page read link", "undo", "write b Text", "restore a", "fmt", "config", "hook"]
    for command in commands:
        env = {"XDG_STATE_HOME": str(tmp_path / "state"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
        output = clone.pmem(*command.split(), status=None, stdin=stop, env=env).output
        assert "PRIVATE" not in output, command
        assert "\x1b" not in output, command
    assert home.contents() == before
    assert clone.git("status", "--porcelain", "--", ":!.ai").stdout == ""
