import json
import shutil

import pytest

from tests.node_tools import require
from tests.support import entry

PLUGIN = ".opencode/plugins/git-pmem.js"
FORBIDDEN = "is forbidden by 'no-eval'"
DRIVER = """
import plugin from './plugin.mjs'
const sent = []
const session = { get: async () => ({ data: {} }), promptAsync: async ({ body }) => sent.push(body) }
const input = { client: { session }, directory: process.cwd() }
const hooks = await plugin.server(input)
const sessionID = 'one'
const signal = type => hooks.event({ event: { type, properties: { sessionID } } })
const call = (name, fields, output) => hooks[name]({ sessionID, ...fields }, output).then(() => output)
const say = part => call('chat.message', {}, { message: { agent: 'plan' }, parts: [{ type: 'text', ...part }] })
const start = () => call('experimental.chat.system.transform', {}, { system: [] })
const write = content => call('tool.execute.before', { tool: 'write' }, { args: { filePath: 'b.py', content } })
const wrote = () => call('tool.execute.after', { tool: 'write', args: { filePath: 'a.py' } }, { output: 'ok' })
"""  # noqa: E501


@pytest.fixture
def project(repo):
    repo.put("a.py", "x\n")
    details = ("tried: THE-DETAIL", "path: a.py")
    repo.put(".ai/bugs.md", entry("pool", "The connection pool runs dry", *details, kind="bug"))
    return repo


@pytest.fixture
def node(monkeypatch):
    require("node", monkeypatch)


def send(repo, host, event, **fields):
    payload = {"hook_event_name": event, "session_id": "one", "cwd": str(repo.path)} | fields
    result = repo.pmem("hook", "--host", host, stdin=json.dumps(payload))
    assert result.stderr == ""
    return result.stdout


def drive(repo, steps, env=None):
    """Runs the installed plugin with a stand-in for OpenCode. `steps` returns the result."""
    repo.pmem("install", "opencode")
    repo.git("config", "--remove-section", "alias")  # as in a teammate's clone
    repo.put("plugin.mjs", repo.get(PLUGIN))
    repo.put(
        "driver.mjs", f"{DRIVER}console.log(JSON.stringify(await (async () => {{{steps}}})()))"
    )
    result = repo.run(shutil.which("node"), "driver.mjs", env=env)
    assert result.stderr == ""
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("host", "file", "section"),
    [("qwen", ".qwen/settings.json", "mcpServers"), ("opencode", "opencode.json", "mcp")],
)
def test_install_and_uninstall_keep_other_settings(project, host, file, section):
    theirs = json.dumps({section: {"other": {}}}, indent=2) + "\n"
    project.put(file, theirs)
    project.pmem("install", host)
    assert list(json.loads(project.get(file))[section]) == ["other", "pmem"]
    project.pmem("uninstall", host)
    assert (project.get(file), project.has(PLUGIN)) == (theirs, False)


def test_user_settings_go_where_each_host_looks(repo, home):
    env = {"QWEN_HOME": str(home.path / "q"), "XDG_CONFIG_HOME": str(home.path / "x")}
    repo.pmem("install", "--user", "qwen", "opencode", env=env)
    files = ["q/settings.json", "x/opencode/opencode.json", "x/opencode/plugins/git-pmem.js"]
    assert (all(map(home.has, files)), repo.contents()) == (True, {})


def test_doctor_misses_the_plugin(project):
    project.pmem("install", "opencode")
    (project.path / PLUGIN).unlink()
    assert "opencode: set up without the hooks" in project.pmem("doctor", status=None).output


@pytest.mark.parametrize(("prompt", "is_new_turn"), [("", False), ("go on", True)])
def test_qwen_tool_results_do_not_begin_a_turn(project, prompt, is_new_turn):
    project.pmem("config", "remind", "strict")
    reminders = []
    for text in ("hello", prompt):
        send(project, "qwen", "UserPromptSubmit", prompt=text)
        send(project, "qwen", "PostToolUse", tool_name="edit", tool_input={"file_path": "b.py"})
        reminders.append("[git pmem]" in send(project, "qwen", "Stop"))
    assert reminders == [True, is_new_turn]


def test_qwen_recalls_for_what_was_typed(project):
    fields = {"prompt": "why does the connection pool run dry?"}
    assert send(project, "qwen", "UserPromptSubmit", submitted_prompt="hi", **fields) == ""
    assert "THE-DETAIL" in send(project, "qwen", "UserPromptSubmit", **fields)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("edit", {"filePath": "a.py", "oldString": "x", "newString": "eval(x)"}),
        ("apply_patch", {"patchText": "*** Begin Patch\n*** Update File: a.py\n+eval(x)\n"}),
    ],
)
def test_opencode_edits_are_checked_and_bring_their_entries(project, tool, arguments):
    project.pmem("write", "no-eval", "Never evaluate input", "--forbid", "eval(")
    call = {"tool_name": tool, "tool_input": arguments}
    assert FORBIDDEN in send(project, "opencode", "PreToolUse", **call)
    assert "THE-DETAIL" in send(project, "opencode", "PostToolUse", **call)


@pytest.mark.usefixtures("node")
def test_the_plugin_changes_nothing_without_git_pmem(project, without_pmem):
    project.pmem("write", "no-eval", "Never evaluate input", "--forbid", "eval(")
    steps = """await write('eval(x)')
        const { parts } = await say({ text: 'why does the connection pool run dry?' })
        return [await start(), parts.length, await wrote()]"""
    assert drive(project, steps, without_pmem) == [{"system": []}, 1, {"output": "ok"}]


@pytest.mark.usefixtures("node")
def test_the_plugin_ignores_the_hosts_own_text_and_a_second_copy(project):
    steps = """const text = 'why does the connection pool run dry?'
        const messages = [await say({ text, synthetic: true }), await say({ text })]
        return [...messages.map(each => each.parts.length), await plugin.server(input)]"""
    assert drive(project, steps) == [1, 2, {}]


@pytest.mark.parametrize(
    ("before", "agents"), [("session.status", ["plan"]), ("session.error", [])]
)
@pytest.mark.usefixtures("node")
def test_a_reminder_keeps_the_agent_and_never_follows_an_interruption(project, before, agents):
    project.pmem("config", "remind", "strict")
    steps = f"""await say({{ text: 'hello' }}); await wrote()
        await signal('{before}'); await signal('session.idle')
        return sent.map(body => body.agent)"""
    assert drive(project, steps) == agents


def test_qwen_s_report_of_no_error_is_no_failure(project):
    report = "Command: make\nOutput: (empty)\nError: (none)\nExit Code: {}\nSignal: (none)"
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}}
    for status in (1, 1, 0):
        response = {"llmContent": report.format(status)}
        told = send(project, "qwen", "PostToolUse", **call, tool_response=response)
    assert "now passes" in told
    assert "(none)" not in told
