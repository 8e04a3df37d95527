"""A file that a prompt attaches with `@` brings what reading it would."""

import pytest

from git_pmem.recall import attached
from git_pmem.recall.attached import attached_paths
from git_pmem.store.workspace import Workspace
from tests.recall.test_telling import Conversation, ids
from tests.support import entry

FILES = ("src/a.py", "src/a b.py", "src/index.ts", "web/index.ts", "文档/说明.md", "cache/x.py")


@pytest.fixture
def project(repo):
    for name in FILES:
        repo.put(name, "")
    repo.commit()
    return repo


def test_each_way_to_mention_a_file(project):
    cases = {
        "src/a.py": [
            *("@src/a.py", "see @a.py.", "(@a.py)", "@a.py#L10-20", "@a.py:12", "@src/a.py, and"),
            *(
                "看看@a.py的问题",
                "请看 @src/a.py。",
                "@src\\a.py\r\n",
                f'@"{project.path}/src/a.py"',
            ),
        ],
        "src/a b.py": ['@"a b.py"', '@"src/a b.py"#L3', "@src/a\\ b.py", "@'a b.py'?"],
        "src": ["@src", "in @src/!"],
        "web/index.ts": ["@web/index.ts"],
        "文档/说明.md": ["改@文档/说明.md里的字", "@说明.md，谢谢"],
    }
    for path, prompts in cases.items():
        for prompt in prompts:
            assert attached_paths(Workspace(str(project.path)), prompt) == [path], prompt
    below = Workspace(str(project.path / "src"))
    assert attached_paths(below, "@./a.py @index.ts @../web/index.ts @cache/x.py") == [
        "src/a.py", "src/index.ts", "web/index.ts", "cache/x.py",
    ]  # fmt: skip


def test_other_uses_of_the_sign_attach_nothing_and_list_no_files(project, monkeypatch):
    workspace = Workspace(str(project.path))
    assert attached_paths(workspace, "@index.ts has a namesake, and @a.pyc is not there") == []
    monkeypatch.delattr(attached, "tracked_files")
    for prompt in (
        *("me@a.py", "张三@example.com", "@cache\n@other(1)\ndef f():", "use @cache.memoize"),
        *("@app.route('/')", "npm i @src/core @types/node@20", "@ @. @/ @@ -1 +1 @@", "@a\0b"),
    ):
        assert attached_paths(workspace, prompt) == [], prompt


def test_the_hook_and_recall_tell_its_rules(project):
    rule = entry("problem", "Handlers return a Problem", "path: src/**", kind="constraint")
    project.put(".ai/memory.md", rule)
    assert ids(project.pmem("recall", "Review @a.py please").stdout) == ["problem"]
    agent = Conversation(project)
    assert ids(agent.prompt("Review @x.py please")) == []
    assert ids(agent.prompt("Review @a.py please")) == ["problem"]
    assert agent.read("src/a.py") == ""
