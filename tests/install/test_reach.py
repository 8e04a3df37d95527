"""What `install` sets up, under a desktop program's bare PATH and after a Python upgrade."""

import json
import os
import shutil

import pytest

from tests.support import ROOT, Folder, entry, posix_only

pytestmark = posix_only

SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".github/hooks/git-pmem.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
    "qwen": ".qwen/settings.json",
}
BROKEN = {
    "no interpreter": "#!/no/such/python\n",
    "no module": "#!/bin/sh\necho 'No module named git_pmem' >&2; exit 1\n",
}


@pytest.fixture
def launcher(tmp_path, monkeypatch, without_pmem):
    """The only git-pmem on PATH, in a folder whose name a shell must quote."""
    script = f'#!/bin/sh\nexec "{shutil.which("git-pmem")}" "$@"\n'
    path = Folder(tmp_path / "Ann's $tools").put("git-pmem", script, 0o755)
    monkeypatch.setenv("PATH", f"{path.parent}{os.pathsep}{without_pmem['PATH']}")
    return path


def start(folder, settings, **options):
    hooks = json.loads(settings)["hooks"]
    name = next(name for name in hooks if name.lower() == "sessionstart")
    command = hooks[name][0].get("hooks", hooks[name])[0]["command"]
    event = json.dumps({"hook_event_name": name, "session_id": "s"})
    return folder.run("sh", "-c", command, stdin=event, **options).output


@pytest.mark.parametrize("host", SETTINGS)
def test_a_committed_hook_answers_explains_or_is_silent(repo, launcher, without_pmem, host):
    repo.put(".ai/memory.md", entry("known", "The pool runs dry"))
    repo.pmem("install", host)
    settings = repo.get(SETTINGS[host])
    assert "Ann" not in str([text for text in repo.contents().values() if text])
    assert "runs dry" in start(repo, settings, env=without_pmem)

    for script in BROKEN.values():
        launcher.write_text(script)
        [message] = set(json.loads(start(repo, settings)).values())
        assert "reinstall git-pmem" in message

    repo.git("config", "--remove-section", "alias")  # as in a teammate's clone
    assert start(repo, settings, env=without_pmem) == ""


def test_a_user_s_set_up_reaches_every_folder_and_goes_with_the_last_host(repo, home, without_pmem):
    before = home.get(".gitconfig")
    repo.put(".ai/memory.md", entry("known", "The pool runs dry", "path: src/a.py"))
    repo.put("src/a.py", "")
    repo.commit()
    repo.git("worktree", "add", "../linked")
    repo.pmem("install", "claude", "codex", "--user")
    repo.pmem("uninstall", "codex", "--user")
    assert "runs dry" in start(repo, home.get(SETTINGS["claude"]), env=without_pmem)
    below = Folder(repo.path.parent / "linked/src")
    assert "runs dry" in below.pmem("recall", "--path", "a.py", env=without_pmem).stdout
    repo.pmem("uninstall", "claude", "--user")
    assert home.get(".gitconfig") == before


def test_the_server_starts_under_a_bare_path(repo, without_pmem):
    repo.pmem("install", "claude")
    server = json.loads(repo.get(".mcp.json"))["mcpServers"]["pmem"]
    client = {"name": "test", "version": "1"}
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting})
    reply = repo.run(server["command"], *server["args"], stdin=f"{request}\n", env=without_pmem)
    assert "serverInfo" in reply.stdout


def test_the_user_s_own_alias_is_left_alone(repo):
    repo.git("config", "alias.pmem", "!my-pmem")
    repo.pmem("install")
    repo.pmem("uninstall")
    assert repo.git("config", "--get-regexp", "^alias").stdout == "alias.pmem !my-pmem\n"


def test_a_locked_config_does_not_stop_a_host_s_set_up(repo, home):
    home.put(".gitconfig.lock", "")
    assert "alias.pmem could not be" in repo.pmem("install", "claude", "--user").stderr
    assert home.has(SETTINGS["claude"])


def test_a_hook_that_may_be_committed_checks_under_a_bare_path(repo, without_pmem):
    repo.git("config", "core.hooksPath", ".githooks")
    repo.pmem("install")
    assert repo.get(".githooks/pre-commit") == (ROOT / "hooks/pre-commit").read_text()
    repo.put(".ai/memory.md", "- 2026-01-05 [id=broken\n")
    assert ".ai/memory.md" in repo.commit(status=1, env=without_pmem).output


def test_so_does_the_line_for_someone_else_s_hook(repo, without_pmem):
    repo.put("hooks/pre-commit", "#!/bin/sh\n", 0o755)
    repo.git("config", "core.hooksPath", "hooks")
    repo.commit()
    advice = repo.pmem("install", status=None).output
    line = next(line for line in advice.splitlines() if "check --hook" in line)
    repo.put("hooks/pre-commit", f"#!/bin/sh\n{line}\n", 0o755)
    repo.put(".ai/memory.md", "- 2026-01-05 [id=broken\n")
    assert ".ai/memory.md" in repo.commit(status=1, env=without_pmem).output


@pytest.mark.parametrize(
    ("call", "status"),
    [("check --hook", 0), ("check --staged || exit", 0), ("check", 1), ("check --hook | tee a", 1)],
)
def test_doctor_counts_only_a_call_that_can_stop_the_commit(library, call, status):
    library.pmem("install")
    library.put(".git/hooks/pre-commit", f"#!/bin/sh\ngit pmem {call}\n", 0o755)
    library.pmem("doctor", status=status)


def diverge(repo):
    repo.pmem("init", "--no-library", "--no-install")
    repo.pmem("install")
    repo.commit()
    for branch in ("side", "ours"):
        repo.git("switch", "--create", branch, "main")
        repo.put(".ai/memory.md", entry(branch))
        assert "does not start" not in repo.commit().output


def test_the_driver_merges_by_entry_under_a_bare_path(repo, without_pmem):
    diverge(repo)
    (repo / "below").git("merge", "side", env=without_pmem)
    assert sorted(repo.ids()) == ["ours", "side"]


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_launcher_is_named_and_loses_no_side(repo, launcher, fault):
    diverge(repo)
    launcher.write_text(BROKEN[fault])
    assert "reinstall" in repo.commit().stderr
    assert "reinstall" in repo.git("merge", "side", status=1).stderr
    assert all(entry(name) in repo.get(".ai/memory.md") for name in ("ours", "side"))


def test_the_released_hook_is_upgraded(repo):
    heading = (ROOT / "hooks/pre-commit").read_text().splitlines()[:2]
    body = [
        "if command -v git-pmem >/dev/null; then",
        "    git-pmem check --hook || exit",
        "else",
        '    echo "warning: git-pmem is not on PATH, so .ai/ was not checked" >&2',
        "fi\n",
    ]
    repo.put(".git/hooks/pre-commit", "\n".join(heading + body), 0o755)
    repo.pmem("install")
    assert "does not start" in repo.get(".git/hooks/pre-commit")
