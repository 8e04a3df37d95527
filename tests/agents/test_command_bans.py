import json
import shlex
import shutil

import pytest

from git_pmem.agents.command_bans import banned_command
from git_pmem.entry.entry import Entry
from git_pmem.entry.merge import ConflictError, merge_entry
from tests.agents.test_use import hook
from tests.agents.test_weakening import decision
from tests.support import Folder, entry, new_repository


def is_refused(script, root, *details):
    details = ("forbid-command: npm install", *details)
    rule = Entry("pnpm", "2026-01-01", "active", "constraint", "Use pnpm")._replace(details=details)
    return banned_command([rule], script, str(root), str(root)) is not None


@pytest.mark.parametrize(
    "script",
    [
        "npm --silent install x",
        "cd web && CI=1 sudo -u me /usr/bin/npm install | tail",
        "timeout 60 bash -lc 'npm install'",
        "$out = npm.cmd install",
        "pwsh -Command npm install",
        "env X=1 npm install",
        "echo a | xargs npm install",
        "x=$(npm install)",
        'out="$(npm install 2>&1)"',
        "time -p npm install",
        "/usr/bin/time -v npm install",
        "echo a\n" * 900 + "npm install",
        "python -c '" + "x = 1\n" * 900 + "' && npm install",
        'echo "a <<b"\nnpm install',
        "if ($?) {npm install}",
        "1..2 | ForEach-Object { npm install }",
        '& "C:\\Program Files\\nodejs\\npm.cmd" install',
        "bash -euc 'npm install'",
        "docker exec app sh -c 'npm install'",
        "eval 'npm install'",
        "bash <<EOF\nnpm install\nEOF",
        "find . -name web -exec npm install \\;",
        "cat <<< word\nnpm install",
        "echo $((1<<2))\nnpm install",
        "echo it\\'s; npm install; echo 'a'",
        "cat <<EOF\r\na\r\nEOF\r\nnpm install",
        "cat <<'THE-END'\nTHE-END\nnpm install",
        "cat <<EOF\n" + "text\n" * 2000 + "EOF\nnpm install",
    ],
    ids=lambda script: script[:30],
)
def test_a_banned_command_is_found_wherever_it_stands(script, tmp_path):
    assert is_refused(script, tmp_path)


@pytest.mark.parametrize(
    "script",
    [
        "pnpm install",
        "npm test",
        "git commit -m '" + "a\nnpm install\n" * 500 + "'",
        'git commit -m "$(cat <<\'EOF\'\n5" of $(npm install)\nEOF\n)"',
        "echo '$(npm install)' \"\\$(npm install)\" ${X} npm install",
        "python -c 'npm install'",
        r"echo one \; npm install",
        "cat > run.sh <<\\EOF\nnpm install\nEOF",
        "steps=(npm install)",
        "git commit -m 'no; npm install'",
        "sudo grep -c 'npm install' README",
        "cat <<EOF\nnpm install\nEOF",
        "ls # then; npm install",
        "@'\nit's\nnpm install\n'@ | Set-Content a",
    ],
)
def test_the_same_words_as_data_pass(script, tmp_path):
    assert not is_refused(script, tmp_path)


@pytest.mark.parametrize("path", ["web", "web/**"])
def test_paths_limit_a_ban_to_their_folders(path, tmp_path):
    (tmp_path / "web").mkdir()
    assert is_refused("cd web; npm install", tmp_path, f"path: {path}")
    assert not is_refused("npm install", tmp_path, f"path: {path}")


def shell(repo, command):
    return decision(repo, "Bash", {"command": command})


@pytest.mark.parametrize("ban", ["-m stress", "curl | sh", "cd web && make", "$ make", "A=1 make"])
def test_a_ban_that_is_not_one_command_is_refused_and_reported(library, ban):
    failed = library.pmem("write", "x", "Do not", f"--forbid-command={ban}", status=1)
    assert "one program" in failed.stderr
    typed = entry("x", "Do not", f"forbid-command: {ban}", kind="constraint")
    library.put(".ai/library/x.md", typed)
    assert library.rules() == ["bad-pattern"]
    assert not shell(library, "curl example.com; make")


@pytest.mark.parametrize("scope", ["project", "private", "global"])
def test_a_ban_holds_from_every_layer_and_only_a_person_lifts_it(library, scope):
    flag = [] if scope == "project" else [f"--{scope}"]
    library.pmem("write", "pnpm", "Use pnpm", "--forbid-command", "npm install", *flag)
    assert shell(library, "npm install") == "deny"
    assert shell(library, shlex.join(["git", "pmem", "forget", "pnpm", "--apply", *flag])) == "ask"
    assert shell(library, "git pmem write pnpm 'Any will do' --kind fact") == "ask"
    call = {"action": "write", "id": "pnpm", "scope": scope}
    tool = "mcp__pmem__project_memory"
    assert decision(library, tool, call | {"path": "web"}) == "ask"
    assert decision(library, tool, call | {"tag": "node"}) != "ask"


@pytest.mark.parametrize("label", ["forbid", "forbid-command"])
def test_a_ban_outside_a_constraint_is_reported(library, label):
    library.put(".ai/library/x.md", entry("x", "Do not", f"{label}: make"))
    assert library.rules() == ["idle-ban"]


def test_a_global_ban_holds_without_a_memory_or_a_repository(repo, tmp_path):
    said = repo.pmem("write", "x", "Do not", "--forbid-command", "git push -f", "--global")
    assert "in every project" in said.stderr
    assert shell(repo, "git push origin -f") == "deny"
    plain = Folder(tmp_path / "plain")
    assert shell(plain, "git push origin -f") == "deny"
    assert shell(plain, "git pmem forget x --global --apply") == "ask"
    assert not shell(plain, "git pmem write y Text --private")


def test_it_is_exported_as_text_and_needs_no_commit_check(repo):
    repo.pmem("init", "--no-install")
    repo.pmem("write", "pnpm", "Use pnpm", "--forbid-command", "npm install")
    repo.pmem("export", "agents-md")
    assert "forbid-command: npm install\n" in repo.get("AGENTS.md")
    assert "has bans" not in repo.pmem("status").stdout
    repo.pmem("write", "no-eval", "Never evaluate input", "--forbid", "eval(")
    assert "has bans" in repo.pmem("status").stdout


def test_a_call_that_is_sent_again_counts_once(library):
    library.pmem("write", "pnpm", "Use pnpm", "--forbid-command", "npm install")
    call = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    for name in ("one", "one", "two"):
        assert hook(library, "a", "PreToolUse", tool_use_id=name, **call)
    assert library.json("usage")["entries"][0]["refused"] == 2


@pytest.mark.parametrize("place", ["here", "nested", "shared"])
def test_the_narrowing_call_runs_as_printed(library, tmp_path, place):
    owner = library
    if place != "here":
        owner = new_repository((library.path if place == "nested" else tmp_path) / "org")
    owner.pmem("write", "no-f", "No f-strings in messages", "--forbid", '_(f"')
    if place == "shared":
        shutil.copytree(owner.path / ".ai", library.path / ".ai/shared/org")
    file = (owner if place == "nested" else library).path / "a.py"
    edit = {"file_path": str(file), "content": '__init__(f"a")'}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": edit}
    event = json.dumps(event | {"cwd": str(library.path)})
    reply = json.loads(library.pmem("hook", "--host", "claude", stdin=event).stdout)
    advice = reply["hookSpecificOutput"]["permissionDecisionReason"].splitlines()[-1]
    assert ("repository that shared/org comes from" in advice) == (place == "shared")
    call = advice[advice.index(": git ") + 2 :]
    (owner if place == "shared" else library).run("sh", "-c", call)
    if place == "shared":
        shutil.copytree(owner.path / ".ai", library.path / ".ai/shared/org", dirs_exist_ok=True)
    assert not decision(library, "Write", edit)
    assert decision(library, "Write", edit | {"content": '_(f"a")'}) == "deny"


def test_a_merge_does_not_narrow_a_new_ban_unasked():
    base = Entry("pnpm", "2026-01-01", "active", "constraint", "Use pnpm")
    banning = base._replace(details=("forbid-command: npm install",))
    with pytest.raises(ConflictError):
        merge_entry(base, banning, base._replace(details=("path: web",)))
