import pytest

from tests.agents.test_hook import Agent, eventually
from tests.support import Folder, entry


@pytest.fixture
def mine(memory):
    memory.pmem("write", "team", "Store times in UTC")
    memory.commit()
    memory.pmem("write", "--private", "port", "My database is on port 5544")
    return memory


def test_it_is_out_of_git_s_sight_and_shared_by_worktrees(mine, tmp_path):
    assert mine.git("status", "--porcelain").stdout == ""
    mine.git("clean", "-fdx")
    mine.git("worktree", "add", tmp_path / "linked")
    linked = Folder(tmp_path / "linked")
    assert "## Private memory\n- [fact] port" in linked.pmem("summary").stdout
    assert [hit["layer"] for hit in linked.json("search", "database port")] == ["private"]
    assert "5544" in linked.pmem("recall", "which port is my database on").stdout


def test_outside_a_repository_it_is_refused(tmp_path):
    (tmp_path / "plain").mkdir()
    result = Folder(tmp_path / "plain").pmem("write", "--private", "a", "Text", status=1)
    assert "belongs to a repository" in result.stderr
    assert list((tmp_path / "plain").iterdir()) == []


def test_promoting_moves_it_and_never_onto_a_used_id(mine):
    mine.pmem("promote", "--private", "--id", "port")
    assert mine.ids() == ["team"]
    mine.pmem("promote", "--private", "--id", "port", "--apply")
    assert (sorted(mine.ids()), mine.json("read", "--private")) == (["port", "team"], [])
    assert "hide private ones" in mine.pmem("write", "--private", "team", "Mine").stderr
    mine.pmem("promote", "--private", "--id", "team", "--apply", status=1)
    assert mine.json("read", "--private")[0]["conclusion"] == "Mine"
    assert "Mine" not in mine.pmem("summary").stdout


def test_its_owner_is_told_once_when_a_pull_hides_it(mine):
    agent = Agent(mine)
    assert "private for this user" in agent.send("SessionStart")
    mine.put(".ai/project.md", entry("port", "Ports are in the config"))
    assert ["same id (1): port" in agent.prompt() for _ in range(2)] == [True, False]
    assert "same id (1): port" in mine.pmem("summary").stdout


def test_nothing_private_reaches_annotations(mine, tmp_path):
    mine.pmem("write", "--private", "port", "--path", "a.py")
    mine.put("a.py", "x\n")
    mine.commit()
    env = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    result = mine.pmem("check", "--base", "HEAD~", "--format", "github", env=env)
    assert "5544" not in result.output + "".join(f.read_text() for f in tmp_path.glob("summary"))
    mine.pmem("check", "--private", "--format", "github", status=2)


def test_ignoring_the_memory_on_purpose_is_not_broken(repo):
    repo.put(".gitignore", "/.ai/\n")
    repo.pmem("init", "--no-library", "--no-install")
    assert "keeps .ai/ out of git" in repo.pmem("doctor").stdout


def test_a_global_note_reaches_another_project(mine, tmp_path):
    mine.pmem("note", "--global", "The VPN is down")
    (tmp_path / "other").mkdir()
    assert "for all projects" in Agent(Folder(tmp_path / "other")).prompt()
    assert mine.json("note") == []


def test_the_summarizer_sees_the_earlier_note_which_outlasts_a_failure(mine):
    agent = Agent(mine)
    mine.pmem("note", "Fixing the pool", "--session", "one")
    mine.pmem("config", "summarizer", "exit 3")
    agent.send("Stop", last_assistant_message="Done")
    eventually(lambda: "exited with status 3" in mine.pmem("doctor", status=None).stdout)
    mine.pmem("config", "summarizer", "head -1")
    agent.send("Stop", last_assistant_message="Done")
    eventually(lambda: mine.json("note")[0]["text"] == "Earlier note: Fixing the pool")
    eventually(lambda: "status 3" not in mine.pmem("doctor", status=None).stdout)


@pytest.mark.parametrize("flag", [[], ["--private"]])
def test_undo_takes_a_move_back_in_both_layers(mine, flag):
    mine.pmem("promote", "--private", "port", "--apply")
    assert mine.pmem("undo", *flag).stderr == ""
    assert (mine.ids(), mine.ids("read", "--private")) == (["team"], ["port"])


def test_a_move_that_cannot_be_undone_in_one_layer_stays_in_both(mine):
    mine.pmem("promote", "--private", "port", "--apply")
    file = f".ai/{mine.places()['port']}"
    mine.put(file, mine.get(file).replace("5544", "5545"))
    mine.pmem("undo", status=1)
    assert mine.ids("read", "--private") == []


def test_undo_names_a_layer_with_a_newer_write(mine):
    mine.pmem("promote", "team", "--apply")
    assert "`git pmem undo --global` takes that one back" in mine.pmem("undo").stderr


def test_a_private_ban_says_that_it_is_not_enforced(mine):
    said = mine.pmem("write", "--private", "no-todo", "Finish it", "--forbid", "TODO").stderr
    assert "only the project's constraints are enforced" in said
