"""What the fuzzer feeds. Each target takes an empty folder and a mutator."""

import json
import os
import shutil
from functools import cache, partial
from pathlib import Path

from git_pmem.agents.hosts import NAMES, host_named
from git_pmem.agents.main import answer
from git_pmem.agents.setup import diagnose_hosts, install_hosts, uninstall_hosts
from git_pmem.agents.tool import call_tool
from git_pmem.check.memory import judge
from git_pmem.edit.tidy import fmt
from git_pmem.entry.claims import FileLines, likeliest_range
from git_pmem.entry.merge import merge
from git_pmem.errors import PmemError
from git_pmem.extras.env_probes import asked_version, satisfies
from git_pmem.freshness.definitions import find_definitions
from git_pmem.git.merge import merge_text
from git_pmem.importers.formats import FORMATS, read_source
from git_pmem.importers.intake import import_items
from git_pmem.install.managers import coming_managers, stops_on_our_check
from git_pmem.recall.select import recall
from git_pmem.recall.summary import summary
from git_pmem.rules.credentials import redact
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from git_pmem.web.app import create_app
from tests.reliability.mutator import Mutator
from tests.support import entry, new_repository

MEMORY = (
    "# T\n\n" + entry("a", "池 dry", "path: src/*.py", "symbol: f") + "\nProse\n\n" + entry("b")
)
NOTES = "# T\n## ADR-1: X (2026-01-02)\n- Decision: a\n- Files: b\n## Do not\nSo:\n- [x] c\n  - d\n"
ENTITY = {"type": "entity", "name": "ledger", "entityType": "service", "observations": ["Rounds"]}
RECORD = {"id": "r", "type": "failure", "description": "D", "recorded_at": "2026-01-01T00:00:00Z"}
RECORD |= {
    "problem": "P",
    "created_at": 10**12,
    "supersedes": ["r"],
    "project_path": "",
    "status": "active",
}
RECORD |= {
    "outcomes": [{"status": "failure"}],
    "attempts": [{"action": "a"}],
    "related_files": ["f"],
}
EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "AfterTool", "Stop"]
ACTIONS = ["write", "read", "search", "correct", "note", "page_read", "page_write"]
BAN = entry("ban", "No eval", "forbid: eval(", r"forbid-regex: ^\s*p\(", kind="constraint")
CITING = entry("c", "`getUser` in src/a.py fails", "path: src/a.py:2-3", 'symptom: "no 池 left"')
CODE = "import os\n\ndef getUser():\n    return eval(x)\n"
PAGE = "# T\n\n**重要：**请看 [x](../pages/a.md#b) ~~y~~\n\na | b\n-:|:-:\n1 | 2\n\n- [x] c\n"
SETTINGS = {
    ".json": '{ // a\n  "hooks": {"Stop": [{"hooks": []}]}, /* b */\n  "mcpServers": {},\n}\n',
    ".toml": '# mine\nmodel = "a"\n[mcp_servers.a]\ncommand = "b"\n',
}
MANIFESTS = {
    "package.json": '{"engines": {"node": ">=18 <21 || ^22.x"}}',
    "lefthook.yml": "pre-commit:\n  commands:\n    a:\n      run: git pmem check\n",
    ".editorconfig": "[*.{json,md}]\nindent_size = 4\nend_of_line = crlf\n",
    ".prettierrc": '{"tabWidth": 4, "printWidth": 100}',
}
FORM = {"id": "a", "name": "brief", "conclusion": "New", "details": "path: src/a.py:1\nb"}
FORM |= {"kind": "bug", "status": "active", "verdict": "confirmed", "reason": "r", "text": PAGE}
FORM |= {"q": "dry", "path": "src/a.py", "prompt": "dry", "key": "maxChars", "value": "30000"}
FORM |= {"layer": "project", "folder": "src", "page": "1", "wait": "1"}


def memory_files(folder, mutator):
    name = mutator.chance.choice(["memory.md", "memory.md", "memory.md", "pages/brief.md"])
    folder.put(f".ai/{name}", mutator.text(MEMORY))
    snapshot = Snapshot(Workspace(folder.path).project)
    judge(snapshot)
    summary([snapshot])
    recall([snapshot], "dry f", ["src/a.py"], is_audited=False)
    fmt(snapshot.layer)


def merge_driver(folder, mutator):
    base = mutator.text(MEMORY) if mutator.chance.random() < 0.3 else MEMORY
    as_text = partial(merge_text, Workspace(folder.path).git)
    merge(base, mutator.text(base), Mutator(mutator.chance.random(), 1).text(base), as_text)


def hook_payloads(folder, mutator):
    folder.put(".ai/memory.md", MEMORY)
    arguments = {"file_path": "src/a.py", "command": "cat 'a' > b; git pmem note \"x\""}
    payload = {"prompt": "getUser 池 dry", "tool_name": "Bash", "tool_input": arguments}
    payload |= {"session_id": "s", "agent_id": "", "tool_response": {"output": "Exit code: 1"}}
    payload = mutator.value(payload)
    if isinstance(payload, dict):
        payload |= {"hook_event_name": mutator.chance.choice(EVENTS), "cwd": str(folder.path)}
        answer(payload, "claude")
        answer(payload | {"hook_event_name": "PreToolUse", "agent_id": "helper"}, "claude")
    call = mutator.value({"id": "a", mutator.chance.choice(["text", "query", "details"]): "x: y"})
    if isinstance(call, dict):
        call_tool(call | {"action": mutator.chance.choice(ACTIONS), "cwd": str(folder.path)})


def importers(folder, mutator):
    form = mutator.chance.choice([*FORMATS, "markdown", "markdown"])
    name, text = {
        "markdown": (mutator.chance.choice(["a.md", ".ai/bugs.md"]), mutator.text(NOTES + MEMORY)),
        "memory-book": (mutator.chance.choice(["core/a.md", "wiki/a.md"]), mutator.text(NOTES)),
        "mulch": ("a.jsonl", json.dumps(mutator.value(RECORD))),
        "mcp-memory": ("a.jsonl", json.dumps(mutator.value(ENTITY))),
        "dsh-records": ("a.json", json.dumps({"record": mutator.value(RECORD)})),
    }[form]
    path, layer = folder.put(name, text), Workspace(folder.path).project
    source = read_source(form, folder.path if form == "memory-book" else path, layer)
    import_items(layer, source, apply=False)


def library_files(folder, mutator):
    """The index must give what the files give."""
    folder.put(".ai/config", "[pmem]\nlibrary = true\nformat = 2\n")
    folder.put("src/a.py", CODE)
    for name, text in (("ban", BAN), ("db/c", CITING)):
        os.utime(folder.put(f".ai/library/{name}.md", mutator.text(text)), (0, 0))
    answers = []
    for _ in range(2):
        snapshot = Snapshot(Workspace(folder.path).project)
        recall([snapshot], "getUser no 池 left", ["src/a.py"], is_audited=False)
        answers.append((judge(snapshot), summary([snapshot]).text))
    assert answers[0] == answers[1]


def agent_edits(folder, mutator):
    folder.put(".git/HEAD", "ref: refs/heads/main\n")
    folder.put(".ai/decisions.md", mutator.text(BAN) + CITING)
    folder.put("src/a.py", CODE)
    edit = {"old_string": "import os", "new_string": "eval(y)"}
    name, arguments = mutator.chance.choice(
        [
            ("Write", {"file_path": "src/a.py", "content": CODE + "p(1)\n"}),
            ("MultiEdit", {"file_path": "src/a.py", "edits": [edit, edit]}),
            ("apply_patch", {"command": "*** Update File: src/a.py\n@@\n-a\n+eval(b)\n"}),
            ("Bash", {"command": "(cd src && sh -c 'sed -i s/a/b/ a.py') | tee \"b c\" *.py"}),
        ]
    )
    payload = {"tool_name": name, "tool_input": mutator.value(arguments), "cwd": str(folder.path)}
    for event in ("PreToolUse", "PostToolUse"):
        answer(
            payload | {"hook_event_name": event, "session_id": "s"}, mutator.chance.choice(NAMES)
        )


def code_and_secrets(_, mutator):
    cited, old, new = range(2, 4), mutator.text(CODE), mutator.text(CODE)
    FileLines(new).find(cited, [FileLines(old).digest(cited)])
    likeliest_range(old.split("\n"), cited, new.split("\n"))
    find_definitions(new, "acquire")
    redact(mutator.text("postgres://u:pw@db/x?password=a1 Authorization: Bearer eyJa.eyJb.c"))
    stops_on_our_check(mutator.text("#!/bin/sh -e\nset -e\ngit pmem check --hook || exit\n"))


def host_settings(folder, mutator):
    """What `install` has written, it must be able to read again."""
    for name, text in MANIFESTS.items():
        folder.put(name, mutator.text(text))
    satisfies("20.1", asked_version(str(folder.path), "node"))
    list(coming_managers("pre-commit", folder.path))
    host, workspace = mutator.chance.choice(NAMES), Workspace(folder.path)
    own = [
        path for path in host_named(host).wiring(folder.path).files if folder.path in path.parents
    ]
    if not own:
        return
    path = mutator.chance.choice(own)
    folder.put(path, mutator.text(SETTINGS.get(path.suffix, NOTES)))
    list(diagnose_hosts(workspace))
    install_hosts(workspace, [host], user=False, apply=True)
    try:
        assert install_hosts(workspace, [host], user=False, apply=True).changes == []
        uninstall_hosts(workspace, [host], user=False, apply=True)
    except PmemError as error:
        raise AssertionError(error.message) from error


@cache
def _site():
    """One for all inputs, since each starts helper processes."""
    repo = new_repository(Path.home() / "site")
    app = create_app(str(repo.path), "token")
    return (
        repo,
        app.test_client(),
        [rule for rule in app.url_map.iter_rules() if not rule.arguments],
    )


def web_forms(_, mutator):
    repo, client, rules = _site()
    shutil.rmtree(repo.path / ".ai", ignore_errors=True)
    repo.put(".ai/memory.md", MEMORY)
    repo.put(".ai/pages/brief.md", mutator.text(PAGE))
    actions = ("forget", "remove", "restore", "promote", "pin", "undo")
    route = mutator.chance.choice([*(each.rule for each in rules), *(f"/do/{a}" for a in actions)])
    fields = {k: mutator.text(v) if mutator.chance.random() < 0.2 else v for k, v in FORM.items()}
    own = "http://127.0.0.1:1"
    client.application.testing = True  # so that an exception reaches us
    client.get(f"{own}/token{route}", query_string=fields)
    client.post(f"{own}/token{route}", data=fields, headers={"Origin": own})


TARGETS = {
    each.__name__: each
    for each in (
        *(memory_files, library_files, merge_driver, importers, code_and_secrets),
        *(hook_payloads, agent_edits, host_settings, web_forms),
    )
}
