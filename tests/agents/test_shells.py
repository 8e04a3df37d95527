"""The hook commands that a project commits, in the shells that its hosts may use."""

import json
import os
import re
import shutil

import pytest

from git_pmem.agents import wire
from tests.support import ROOT, entry

pytestmark = pytest.mark.slow

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
EITHER, UNIX = wire.hook("gemini")["command"], wire.unix_command("codex")
AT_START = wire.at_start(wire.hook("gemini"))["command"]
SHELLS = [*((name, EITHER) for name in ("sh", "bash", "zsh", "pwsh")), ("sh", UNIX), ("fish", UNIX)]
# Windows PowerShell 5.1 has all of these. It has no `||`, `&&` or `&` between commands.
OLD_SYNTAX = {"ScriptBlock", "NamedBlock", "Pipeline", "Command", "CommandExpression"}
OLD_SYNTAX |= {"StringConstantExpression", "ConstantExpression", "VariableExpression"}
OLD_SYNTAX |= {"FileRedirection", "ExitStatement"}
LIST_SYNTAX = """
$faults = $null
$tree = [Management.Automation.Language.Parser]::ParseInput($env:TEXT, [ref]$null, [ref]$faults)
$faults.ErrorId
$tree.FindAll({ $true }, $true) |
  % { $_.GetType().Name -replace 'Ast$'; if ($_.Background) { '&' } }
"""


def shell(name):
    folders = os.pathsep.join([str(ROOT / ".tools/powershell/bin"), os.environ["PATH"]])
    if not (program := shutil.which(name, path=folders)):
        pytest.skip(f"{name} is not installed; .ci/run installs it")
    return [program, "-NoProfile", "-Command"] if name == "pwsh" else [program, "-c"]


@pytest.fixture(autouse=True)
def _quiet_powershell(monkeypatch):
    for name in ("POWERSHELL_TELEMETRY_OPTOUT", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"):
        monkeypatch.setenv(name, "1")


@pytest.mark.parametrize(("name", "command"), SHELLS)
def test_a_start_hook_names_a_broken_launcher(repo, without_pmem, name, command):
    repo.pmem("install")
    repo.put(f"{without_pmem['PATH']}/git-pmem", "#!/bin/sh\nexit 1\n", 0o755)
    command = wire.at_start({"command": command})["command"]
    reply = json.loads(repo.run(*shell(name), command, env=without_pmem).output)
    assert "reinstall" in reply["systemMessage"]


@pytest.mark.parametrize(("name", "command"), SHELLS)
def test_a_hook_answers_with_git_pmem_and_is_silent_without(repo, without_pmem, name, command):
    repo.put(".ai/memory.md", entry("known", "写入的结论"))
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    before, command = repo.contents(), wire.at_start({"command": command})["command"]
    assert repo.run(*shell(name), command, stdin=event, env=without_pmem).output == ""
    assert repo.contents() == before
    reply = json.loads(repo.run(*shell(name), command, stdin=event).stdout)
    assert "写入的结论" in reply["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    ("command", "is_old"), [(AT_START, True), (wire.windows_command("codex"), True), (UNIX, False)]
)
def test_windows_powershell_has_the_syntax(repo, command, is_old):
    used = repo.run(*shell("pwsh"), LIST_SYNTAX, env={"TEXT": command}).stdout.split()
    assert "Command" in used
    assert (set(used) <= OLD_SYNTAX) == is_old


def test_powershell_hands_the_whole_windows_command_to_cmd(repo):
    program = repo.put("bin/cmd", '#!/bin/sh\necho "$@"; cat\n', 0o755)
    env = {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    result = repo.run(*shell("pwsh"), wire.windows_command("codex"), stdin="event", env=env)
    assert result.output == "/d /c git pmem hook --host codex 2>nul & exit 0\nevent"


@pytest.mark.parametrize("host", FILES)
def test_the_released_commands_are_upgraded_and_removed(repo, host):
    repo.pmem("install", host)
    current = repo.get(FILES[host])
    released = re.sub(r',\s*"commandWindows": "[^"]*"', "", current)
    released = released.replace("2>${null-/dev/null}; exit 0", "2>/dev/null || true")
    repo.put(FILES[host], released)
    assert f"`git pmem install {host}` upgrades it" in repo.pmem("doctor", status=None).stdout
    repo.pmem("install", host)
    assert repo.get(FILES[host]) == current
    repo.put(FILES[host], released)
    repo.pmem("uninstall", host)
    assert not repo.has(FILES[host])


def test_copilots_cli_and_vs_code_both_hear_of_a_broken_launcher(repo, without_pmem):
    repo.pmem("install")
    repo.put(f"{without_pmem['PATH']}/git-pmem", "#!/bin/sh\nexit 1\n", 0o755)
    reply = json.loads(repo.run("git", "pmem-failed", "additionalContext", env=without_pmem).output)
    assert "reinstall" in reply["additionalContext"]
    assert reply["systemMessage"] == reply["additionalContext"]
