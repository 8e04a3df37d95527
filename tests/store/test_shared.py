"""A shared memory, as a submodule and as a subtree, through every way in."""

import json
import re
import shutil
import subprocess

import pytest

from git_pmem.agents.main import answer
from git_pmem.agents.tool import call_tool
from tests.support import Folder, entry, new_repository, posix_only
from tests.web.client import send, serving, whole, words

PLACE = ".ai/shared/company"
NO_PRINT = entry("no-print", "Log, never print", "forbid: print(", kind="constraint")
POOL = entry(
    "pool", "The connection pool runs dry under prefetch", "path: db/pool.py", "verified: ran it"
)
LIBRARY_ON = "[pmem]\n\tformat = 2\n\tlibrary = true\n"


def new_company(path, folder=".ai/"):
    company = new_repository(path)
    company.put(f"{folder}config", LIBRARY_ON)
    company.put(f"{folder}decisions.md", NO_PRINT)
    company.put(f"{folder}library/pool.md", POOL)
    company.put(f"{folder}pages/release.md", "# Releases\n\nTag on Tuesdays.\n")
    company.commit()
    return company


@pytest.fixture
def company(tmp_path):
    return new_company(tmp_path / "company")


@pytest.fixture
def shop(library, company):
    library.git("submodule", "add", company.path, PLACE)
    library.commit()
    return library


@pytest.fixture(params=["submodule", "subtree", "submodule at the top", "subtree at the top"])
def any_shop(request, library, tmp_path):
    company = new_company(tmp_path / "company", "" if "top" in request.param else ".ai/")
    if request.param.startswith("submodule"):
        library.git("submodule", "add", company.path, PLACE)
    else:
        library.git("fetch", company.path, "main")
        library.git("read-tree", f"--prefix={PLACE}", "-u", "FETCH_HEAD")
    library.commit()
    return library


def hook(repo, name, session="s", **fields):
    payload = {"hook_event_name": name, "session_id": session, "cwd": str(repo.path), **fields}
    return json.dumps(answer(payload, "claude"))


def edit(repo, text):
    call = {"file_path": str(repo.path / "a.py"), "content": text}
    return hook(repo, "PreToolUse", tool_name="Write", tool_input=call)


def tool(repo, **arguments):
    return call_tool({"cwd": str(repo.path), **arguments})[0]


def update(shop, company, name, text):
    company.put(name, text)
    company.commit()
    shop.git("submodule", "update", "--remote")


def findings(repo, *arguments):
    report = repo.json("check", *arguments, status=None)
    return [(each["rule"], each["message"]) for each in report["findings"]]


def test_it_is_told_with_its_name_and_enforced_everywhere(any_shop):
    shop, before = any_shop, any_shop.contents()
    marked = "The connection pool runs dry under prefetch [shared/company]"
    assert marked in hook(shop, "SessionStart")
    assert marked in shop.pmem("recall", "--path", "db/pool.py").stdout
    assert marked in shop.pmem("search", "prefetch").stdout
    assert marked in tool(shop, action="read", id="pool")
    assert marked in tool(shop, action="list", scope="shared/company")
    assert "Tuesdays" in tool(shop, action="page_read", id="release")
    assert shop.json("read", "pool")[0]["layer"] == "shared/company"
    assert shop.ids("read", "--shared", "company") == ["no-print", "pool"]
    assert shop.json("stale") == []
    assert shop.rules() == []
    assert shop.contents() == before

    assert "never print [shared/company]" in edit(shop, "print(1)\n")
    shop.pmem("install")
    shop.git("switch", "--create", "topic")
    shop.put("a.py", "print(1)\n")
    assert "forbidden by 'no-print'" in shop.commit(status=1).output
    shop.git("commit", "--no-verify", "-m", "Print")
    assert shop.rules("--base", "main") == ["forbidden"]


def test_a_server_enforces_a_subtree_and_cannot_see_a_submodule(any_shop, tmp_path):
    server = Folder(tmp_path / "server")
    server.git("clone", "--bare", any_shop.path, ".")
    any_shop.put("a.py", "print(1)\n")
    any_shop.commit()
    server.git("fetch", any_shop.path, "main")
    result = server.pmem("check", "--push", "HEAD", "--rev", "FETCH_HEAD", status=None)
    assert ("no-print" in result.output) != any_shop.has(".gitmodules")


def test_a_commit_in_a_worktree_or_of_all_files_is_judged_too(shop, tmp_path):
    shop.pmem("install")
    shop.git("worktree", "add", tmp_path / "other")
    other = Folder(tmp_path / "other")
    other.git("submodule", "update", "--init")
    other.put("a.py", "")
    other.commit()
    other.put("a.py", "print(1)\n")
    assert "no-print" in other.git("commit", "--all", "-m", "Print", status=1).output


@pytest.mark.parametrize(
    "command",
    [
        ["write", "pool", "Another text"],
        ["write", "pool", "--status", "done"],
        ["write", "pool", "Mine", "--private"],
        ["correct", "pool", "invalidated", "--reason", "wrong"],
        ["forget", "pool", "--apply"],
        ["promote", "pool", "--apply"],
    ],
    ids=" ".join,
)
def test_a_change_to_one_of_its_ids_says_where_to_make_it(shop, command):
    before = shop.contents()
    assert f"the repository that {PLACE} comes from" in shop.pmem(*command, status=1).stderr
    assert shop.contents() == before


def test_the_tool_writes_nothing_there(shop):
    before = shop.contents()
    for call in (
        {"action": "write", "id": "pool", "conclusion": "Another text"},
        {"action": "correct", "id": "pool", "verdict": "confirmed", "reason": "ran it"},
        {"action": "write", "id": "new", "conclusion": "Text", "scope": "shared/company"},
        {"action": "page_write", "id": "new", "text": "Text", "scope": "shared/company"},
    ):
        assert f"the repository that {PLACE} comes from" in tool(shop, **call)
    assert shop.contents() == before


def test_an_override_hides_the_constraint_and_the_pull_request_says_so(shop):
    shop.git("switch", "--create", "topic")
    shop.pmem("write", "no-print", "Scripts may print", "--detail", "overrides: shared/company")
    shop.put("a.py", "print(1)\n")
    shop.commit()
    assert "forbidden" not in edit(shop, "print(2)\n")
    assert "never print" not in shop.pmem("summary").stdout
    hides, line = sorted(findings(shop, "--base", "main"), reverse=True)
    assert (hides[0], hides[1][:32]) == ("constraint-changed", "this hides the active constraint")
    assert "would have refused this line" in line[1]
    shop.put(".ai/library/pool.md", POOL)
    assert "hides-shared" in shop.rules()


@pytest.mark.parametrize(
    ("text", "verb"),
    [
        ("", "removes"),
        (NO_PRINT.replace("active", "superseded"), "retires"),
        (NO_PRINT + "  - path: src\n", "rewrites"),
        (NO_PRINT + "  - forbid: pprint(\n", None),
    ],
)
def test_an_update_that_weakens_a_constraint_is_a_warning(shop, company, text, verb):
    shop.git("switch", "--create", "topic")
    update(shop, company, ".ai/decisions.md", text)
    shop.commit()
    assert [message.split()[1] for _, message in findings(shop, "--base", "main")] == (
        [verb] if verb else []
    )


def test_a_constraint_that_the_base_got_later_holds_for_the_branch(shop, company):
    shop.git("switch", "--create", "topic")
    shop.put("a.py", "eval(x)\n")
    shop.commit()
    shop.git("switch", "main")
    update(shop, company, ".ai/bugs.md", entry("no-eval", "No", "forbid: eval(", kind="constraint"))
    shop.commit()
    assert shop.rules("--base", "main", "--rev", "topic") == ["forbidden"]


def test_a_shallow_submodule_says_that_the_update_was_not_judged(shop, company, tmp_path):
    update(shop, company, ".ai/decisions.md", "")
    shop.git("config", "--file=.gitmodules", f"submodule.{PLACE}.url", company.path.as_uri())
    shop.commit()
    clone = Folder(tmp_path / "clone")
    clone.git("clone", "--recurse-submodules", "--shallow-submodules", shop.path, ".")
    [(rule, message)] = findings(clone, "--base", "HEAD~", "--new")
    assert (rule, "update is not judged" in message) == ("shared-memory", True)


def test_one_that_is_not_checked_out_is_named_and_fails_a_pull_request(shop, tmp_path):
    clone = Folder(tmp_path / "clone")
    clone.git("clone", shop.path, ".")
    clone.pmem("install")
    assert "shared/company is neither told nor enforced" in hook(clone, "SessionStart")
    assert "git submodule update --init" in clone.pmem("doctor", status=1).output
    clone.put("a.py", "print(1)\n")
    assert "[shared-memory]" in clone.commit().output
    for arguments in ([], ["--staged"], ["--rev", "HEAD"]):
        assert "[shared-memory]" in clone.pmem("check", "--strict", *arguments).stdout
    failure = clone.pmem("check", "--base", "HEAD~", "--new", status=1).stdout
    assert f"git submodule update --init :/{PLACE}" in failure
    shutil.rmtree(clone.path / ".ai/shared")
    assert clone.rules() == ["shared-memory"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config", LIBRARY_ON.replace("2", "9"), "format 9"),
        ("config", "[pmem\n", "git-config syntax"),
        ("bugs.md", b"\xff\xfe", "not UTF-8"),
        ("bugs.md", "<<<<<<< ours\n=======\n>>>>>>> theirs\n", "conflict"),
    ],
)
def test_a_broken_one_is_named_and_blocks_nothing(shop, company, name, content, cause):
    shop.pmem("install")
    update(shop, company, f".ai/{name}", content)
    assert cause in shop.commit().output
    assert cause in shop.pmem("check", "--strict").stdout
    assert cause in shop.pmem("check", "--shared", "company", status=1).stdout
    start = shop.pmem("summary").stdout
    assert cause in start
    assert "never print" in start
    shop.pmem("write", "own", "The project still takes writes")


def test_it_is_read_only_with_the_library(shop):
    shop.pmem("config", "library", "false")
    assert "[shared/company]" not in (start := hook(shop, "SessionStart"))
    assert "shared/company is neither told nor enforced: the library is off" in start
    assert "forbidden" not in edit(shop, "print(1)\n")
    assert "git pmem init --library" in shop.pmem("check").stdout


@posix_only
def test_it_leads_nowhere_outside_its_folder(library, company):
    outside = company.path / ".ai"
    (library / ".ai/shared/inner").path.joinpath(".ai").symlink_to(outside)
    (library / ".ai/shared/file").path.joinpath("decisions.md").symlink_to(outside / "decisions.md")
    (library.path / ".ai/shared/link").symlink_to(outside)
    library.put(".ai/shared/outer/bugs.md", entry("outer"))
    library.put(".ai/shared/outer/shared/deep/decisions.md", NO_PRINT)
    library.put(".ai/shared/prompts/review.txt", "Another tool's file")
    assert library.json("summary")["included"] == ["outer"]
    assert library.rules() == ["shared-memory"] * 3
    library.put("a.py", "print(1)\n")
    library.git("add", "--all")
    assert "forbidden" not in library.rules("--staged")


def test_all_together_take_a_third_of_the_project_s_budget(library):
    for name in ("a", "b b", "公司"):
        library.put(f".ai/shared/{name}/config", LIBRARY_ON + "\tsummaryChars = 900000\n")
        for number in range(60):
            rule = entry(f"{name[0]}{number}", f"{name} {number} " * 9, kind="constraint")
            library.put(f".ai/shared/{name}/library/{number}.md", rule)
    library.pmem("write", "own", "The project's own")
    told = library.json("summary", "--brief")
    assert len(told["text"].partition("## Shared")[2]) < 4000
    assert told["included"][0] == "own"
    assert len(told["included"]) + told["omitted"] == 181


def test_a_conversation_hears_of_an_update_and_is_not_sent_to_the_submodule(shop, company):
    hook(shop, "SessionStart")
    call = {"file_path": str(shop.path / PLACE / ".ai/decisions.md")}
    assert "Another repository" not in hook(shop, "PostToolUse", tool_name="Read", tool_input=call)
    update(shop, company, ".ai/bugs.md", entry("clock", "Use UTC"))
    assert "Use UTC [shared/company]" in hook(shop, "UserPromptSubmit", prompt="go on")
    assert hook(shop, "UserPromptSubmit", prompt="go on") == "null"


def test_a_shared_entry_can_supersede_the_project_s(shop):
    shop.pmem("write", "own", "The pool runs dry")
    shop.pmem("correct", "own", "superseded", "--by", "pool", "--reason", "it is shared now")
    assert shop.rules() == []


def test_the_web_page_shows_it_and_offers_no_change(shop):
    shop.put(".ai/pages/own.md", "See [releases](../shared/company/.ai/pages/release.md).\n")
    before = (shop / PLACE).contents()
    with serving(shop) as address:
        assert "shared/company · library" in words(whole(address, "entries?q=prefetch"))
        page = words(whole(address, "entry?id=pool&layer=shared/company"))
        assert "read-only here" in page
        assert not {"Edit", "Forget…", "Record"} & set(page.split())
        assert "name=release&amp;layer=shared/company" in whole(address, "page?name=own")
        assert "Tuesdays" in whole(address, "page?name=release&layer=shared/company")
        assert "Shared budget: 4,000" in words(whole(address, "agent"))
        assert "prefetch" not in whole(address, "review")
        for view in ("", "pages", "use", "removed", "settings", "entries?summary=held"):
            assert send(address, view).status == 200
        form = {"id": "x", "conclusion": "x", "kind": "fact", "status": "active", "hash": "absent"}
        assert send(address, "entry/edit", form | {"layer": "shared/company"}).status == 400
    assert (shop / PLACE).contents() == before


@pytest.mark.parametrize("folder", [".ai/", ""])
def test_promote_copies_an_entry_to_another_checkout(library, tmp_path, folder):
    company = new_company(tmp_path / "company", folder)
    library.pmem("write", "jitter", "Retries need jitter", "--path", "**/*.py")
    library.pmem("promote", "jitter", "--to", "../company")
    assert company.git("status", "--short").stdout == ""
    library.pmem("promote", "jitter", "--to", "../company", "--apply")
    assert company.get(f"{folder}library/jitter.md") == library.get(".ai/library/jitter.md")


@pytest.mark.parametrize(
    ("folder", "cause"), [(PLACE, "read-only copy"), (".", "is this project"), ("no", "no memory")]
)
def test_promote_needs_another_memory(shop, folder, cause):
    shop.pmem("write", "jitter", "Retries need jitter")
    before = shop.contents()
    assert cause in shop.pmem("promote", "jitter", "--to", folder, "--apply", status=1).stderr
    assert shop.contents() == before


def test_a_retired_override_is_said_to_hide_the_shared_entry_still(shop):
    shop.pmem("write", "no-print", "It may print", "--detail", "overrides: shared/company")
    assert "hides-shared" not in shop.rules()
    reply = shop.pmem("correct", "no-print", "invalidated", "--reason", "No longer").stderr
    assert "'no-print' still hides the entry of that id in shared/company" in reply
    assert "hides-shared" in shop.rules()


def test_an_import_does_not_hide_a_shared_entry(shop):
    shop.put("notes.md", entry("no-print", "Anything") + entry("other"))
    report = shop.pmem("import", "markdown", "notes.md", "--apply").stdout
    assert "would hide an entry of shared/company" in report
    assert shop.ids() == ["other"]


def test_a_promotion_names_the_paths_that_it_takes_along(shop, company):
    shop.put("f.py", "")
    shop.pmem("write", "f", "It does x", "--path", "f.py")
    assert "keeps its paths" in shop.pmem("promote", "f", "--to", company.path).stderr


def test_the_tool_offers_it_as_a_scope(shop):
    client = {"name": "test", "version": "1"}
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["git-pmem", "mcp"], cwd=shop.path, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                reply = json.loads(server.stdout.readline())
    [tool] = reply["result"]["tools"]
    assert tool["inputSchema"]["properties"]["scope"]["enum"][-1] == "shared/company"


@pytest.mark.parametrize("text", ["详见.ai/pages/nope.md。", "详见 .ai/pages/nope.md的说明"])
def test_a_missing_page_is_noticed_in_chinese_text(library, text):
    library.pmem("write", "a", text)
    assert library.rules() == ["broken-link"]


def test_a_new_worktree_reads_the_pinned_commit(shop, tmp_path):
    shop.put(".gitmodules", f'[submodule "{PLACE}"]\r\n  Path = {PLACE} # rules\r\n')
    shop.commit()
    tree = Folder(tmp_path / "tree")
    shop.git("worktree", "add", tree.path)
    assert "never print" in tree.pmem("summary").stdout
    assert "forbidden" in edit(tree, "print(1)\n")
    tree.put("a.py", "print(1)\n")
    tree.git("add", "a.py")
    assert tree.rules("--staged") == ["forbidden"]


def test_one_that_is_behind_is_read_as_pinned_and_is_not_pinned_again(shop, company):
    update(shop, company, ".ai/bugs.md", entry("no-eval", "No", "forbid: eval(", kind="constraint"))
    shop.commit()
    shop.git("-C", PLACE, "checkout", "HEAD~")
    assert "no-eval" in edit(shop, "eval(x)\n")
    assert shop.rules() == ["shared-memory"]
    shop.git("add", "--all")
    assert shop.rules("--staged") == ["shared-rollback"]


def test_nothing_is_written_from_inside_its_folder(any_shop):
    before, folder = any_shop.contents(), str(any_shop.path / PLACE)
    call = {"action": "correct", "id": "no-print", "verdict": "invalidated", "reason": "no"}
    assert "comes from" in tool(any_shop, cwd=folder, **call)
    Folder(any_shop.path / PLACE).pmem("forget", "no-print", "--apply", status=1)
    assert any_shop.contents() == before


@pytest.mark.parametrize("name", ["shared/x/bugs.md", "notes.txt", "library/a.md", "pages/a.bin"])
@pytest.mark.parametrize("start", [b"", b"\xe9\0\n"])
def test_a_credential_in_any_published_file_fails(library, name, start):
    library.put(f".ai/{name}", start + b"use ghp_" + b"A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8\n")
    library.git("add", "--all")
    assert "credential" in library.rules("--staged")
    library.git("commit", "--no-verify", "-m", "Add")
    assert "credential" in library.rules("--base", "HEAD~", "--new")


def test_hints_run_from_a_subfolder(shop, company, tmp_path):
    def follow(folder, text):
        [command] = re.findall(r"`(git [^`]*:/[^`]*)`", text)
        (folder.path / "sub").mkdir(exist_ok=True)
        always = "export GIT_ALLOW_PROTOCOL=file; "
        subprocess.run(["sh", "-c", always + command], cwd=folder.path / "sub", check=True)

    update(shop, company, ".ai/bugs.md", entry("no-eval", "No", "forbid: eval(", kind="constraint"))
    shop.commit()
    shop.git("-C", PLACE, "checkout", "HEAD~")
    follow(shop, shop.pmem("check").stdout)
    assert shop.rules() == []

    shop.git("-C", PLACE, "checkout", "HEAD~")
    shop.git("add", "--all")
    follow(shop, shop.pmem("check", "--staged", status=1).stdout)
    assert shop.rules("--staged") == shop.rules() == []

    clone = Folder(tmp_path / "clone")
    clone.git("clone", shop.path, ".")
    follow(clone, clone.pmem("check", "--base", "HEAD~", status=1).stdout)
    clone.pmem("check", "--base", "HEAD~")


def test_set_up_writes_nothing_in_its_folder(any_shop):
    inside = Folder(any_shop.path / PLACE)
    before = sorted(inside.path.rglob("*"))
    for command in (["init"], ["install", "claude"], ["export", "agents-md"]):
        inside.pmem(*command, status=None)
    inside.pmem("export", "agents-md", "--dry-run")
    assert sorted(inside.path.rglob("*")) == before
