import pytest

from tests.support import Folder, entry, new_repository


def test_the_root_is_found_from_anywhere(repo, tmp_path):
    (repo / "src/deep").pmem("write", "a", "Text", "--path", "../my file.py")
    assert repo.json("read")[0]["details"] == ["path: src/my file.py"]
    repo.commit()

    repo.git("worktree", "add", tmp_path / "linked")
    (Folder(tmp_path / "linked") / "sub").pmem("write", "b", "Text")
    assert Folder(tmp_path / "linked").ids() == ["a", "b"]
    assert repo.ids() == ["a"]

    outer = new_repository(tmp_path / "outer")
    outer.git("submodule", "add", repo.path, "inner")
    assert ((outer / "inner").ids(), outer.ids()) == (["a"], [])


def test_a_folder_that_is_no_repository_works(tmp_path):
    folder = Folder(tmp_path / "plain")
    folder.pmem("write", "a", "Text")
    folder.pmem("check")
    assert folder.json("summary")["included"] == ["a"]
    assert "git init" in folder.pmem("install", status=1).stderr


@pytest.mark.parametrize("command", ["", "status", "summary", "read", "check", "config", "fmt"])
def test_reading_creates_nothing(repo, home, command):
    before = home.contents()
    repo.pmem(*command.split())
    assert (repo.contents(), home.contents()) == ({}, before)


def test_the_first_write_keeps_local_files_out_of_git(repo):
    repo.pmem("write", "a", "Text")
    repo.put(".ai/memory.md.bak", "")
    assert repo.git("diff", "--cached").stdout == ""
    repo.commit()
    tracked = repo.git("ls-files").stdout
    assert ".local" not in tracked
    assert ".bak" not in tracked


def test_the_place_of_the_global_layer(repo, home):
    def place(**env):
        written = repo.json("write", "--global", "a", "Text", env=env)["entries"][0]
        return written["file"].removeprefix(f"{home.path}/").removesuffix("/library/a.md")

    assert place() == ".config/git-pmem"
    assert place(XDG_CONFIG_HOME=f"{home.path}/xdg") == "xdg/git-pmem"
    home / ".dsh/project-memory"
    assert place(XDG_CONFIG_HOME=f"{home.path}/xdg") == ".dsh/project-memory"
    assert place(DSH_HOME=f"{home.path}/dsh") == "dsh/project-memory"
    repo.pmem("config", "--global", "globalDir", "~/chosen")
    assert place(DSH_HOME=f"{home.path}/dsh") == "chosen"
    assert place(PMEM_HOME=f"{home.path}/first") == "first"
    assert not repo.has(".ai")


def test_a_project_entry_hides_the_global_one(repo):
    repo.pmem("write", "--global", "shared", "From home")
    repo.pmem("write", "--global", "mine", "Personal")
    repo.put(".ai/memory.md", entry("shared", "From the project"))
    summary = repo.json("summary")
    assert summary["included"] == ["shared", "mine"]
    assert "From home" not in summary["text"]
    assert [found["layer"] for found in repo.json("read", "shared", "mine")] == [
        "project",
        "global",
    ]


@pytest.mark.parametrize("locale", ["C", "POSIX", "en_US.ISO-8859-1", "zh_CN.GBK"])
def test_text_survives_any_locale(repo, locale):
    repo.start_five_files()
    env = {"LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    folder = repo / "源 码"
    folder.pmem("write", "连接池", "耗尽 🙂", "--path", "池 子.py", env=env)
    folder.pmem("write", "--stdin", stdin='{"id": "管道", "conclusion": "通 🚀"}', env=env)
    assert "耗尽 🙂\n  - path: 源 码/池 子.py" in repo.get(".ai/memory.md")
    assert "通 🚀" in folder.pmem("summary", env=env).stdout
    assert folder.ids("read", "连接池", env=env) == ["连接池"]
