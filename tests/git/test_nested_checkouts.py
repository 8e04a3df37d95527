"""Which memory is meant in a submodule, or in a jj workspace."""

import json

import pytest

from tests.support import Folder, new_repository


def told(folder, name, **fields):
    event = {"hook_event_name": name, "session_id": "s", "cwd": str(folder.path), **fields}
    return folder.pmem("hook", "--host", "claude", stdin=json.dumps(event)).output


@pytest.fixture
def project(library):
    library.put("src/a.c", "int f;\n")
    ban = ("--kind", "constraint", "--forbid", "gets(")
    library.pmem("write", "no-gets", "Never call gets", *ban)
    library.commit()
    return library


@pytest.fixture
def submodule(project, tmp_path):
    source = new_repository(tmp_path / "source")
    source.put("src/a.c", "int f;\n")
    source.put(".gitignore", "build/\n")
    source.commit()
    project.git("submodule", "add", source.path, "vendor/lib")
    project.commit()
    return project / "vendor/lib"


@pytest.fixture
def workspace(project, tmp_path):
    """As `jj workspace add` lays it out."""
    project.put(".jj/repo/store/git_target", "../../../.git")
    project.put(".jj/.gitignore", "/*\n")
    second = Folder(tmp_path / "second")
    project.git("checkout-index", "--all", f"--prefix={second.path}/")
    second.put(".jj/repo", f"../../{project.path.name}/.jj/repo")
    second.put(".jj/working_copy/type", "local")
    return second


@pytest.mark.parametrize(
    ("kind", "tied"), [("submodule", "vendor/lib/src/a.c"), ("workspace", "src/a.c")]
)
def test_a_subfolder_reads_writes_and_obeys_the_right_memory(request, kind, tied):
    here = request.getfixturevalue(kind) / "src"
    assert "Never call gets" in told(here, "SessionStart")

    here.pmem("write", "abi", "The ABI is frozen", "--kind", "constraint", "--path", "a.c")
    assert here.json("read", "abi")[0]["details"] == [f"path: {tied}"]
    assert not here.has(".ai")
    file = {"file_path": str(here.path / "a.c")}
    said = told(here, "PostToolUse", session_id="other", tool_name="Read", tool_input=file)
    assert "ABI is frozen" in said

    edit = file | {"content": "gets(line);\n"}
    assert f"{tied} was not changed" in told(here, "PreToolUse", tool_name="Write", tool_input=edit)


def test_a_submodule_s_ignored_file_is_not_refused(submodule):
    edit = {"file_path": str(submodule.path / "build/a.c"), "content": "gets(line);\n"}
    assert told(submodule, "PreToolUse", tool_name="Write", tool_input=edit) == ""


def test_a_submodule_has_the_superproject_s_history_and_its_own_commits(project, submodule):
    assert "no-gets" in submodule.pmem("log").stdout
    project.put(".ai/memory.md", "- 2026-01-05 [id=broken\n")
    project.git("add", ".ai")
    hook = "#!/bin/sh\ngit pmem check --hook\n"
    project.put(".git/modules/vendor/lib/hooks/pre-commit", hook, 0o755)
    submodule.put("b.c", "int g;\n")
    assert submodule.commit().stderr == ""


def test_init_gives_a_submodule_its_own_memory_and_says_so(project, submodule):
    assert "second memory" in submodule.pmem("init", "--no-library", "--no-install").stderr
    assert "second memory" not in submodule.pmem("write", "own", "Text").stderr
    assert (submodule.ids(), project.ids()) == (["own"], ["no-gets"])


def test_a_clone_that_is_no_submodule_is_warned_of_a_second_memory(project):
    clone = new_repository(project.path / "clone")
    assert str(project.path) in clone.pmem("write", "own", "Text").stderr
    assert clone.ids() == ["own"]


def test_a_workspace_shares_the_private_layer(project, workspace):
    workspace.pmem("write", "--private", "mine", "Text")
    assert project.ids("read", "--private") == ["mine"]


def test_a_workspace_from_before_the_memory_is_warned_of_a_second(workspace):
    (workspace.path / ".ai").rename(workspace.path / "away")
    assert "second memory" in (workspace / "src").pmem("write", "own", "Text").stderr
