import pytest

from git_pmem.agents.hook import reminder
from git_pmem.agents.hook.conversation import Conversation
from git_pmem.agents.hosts.event import AFTER_TOOL, PROMPT, STOP, Event
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from tests.support import entry


@pytest.mark.parametrize(
    ("prompt", "is_request"),
    [
        ("Never add runtime dependencies. Remember that.", True),
        ("Could you remember that we use tabs?", True),
        ("不要添加依赖，请记住。", True),
        ("No new packages.  Remember that.", True),
        ("OK so remember that we use uv", True),
        ("You should remember this: use uv", True),
        ("Remember that we use uv, can you fix the test?", True),
        ("Use uv and remember that", True),
        ("帮我记住这个", True),
        ("记得用 uv", True),
        ("我记得以前用 pip。你还记得吗？", False),
        ("I always remember to lint", False),
        ("The cache should load and remember the token", False),
        ("Call cache.remember here", False),
        ("Do you remember the pool bug?", False),
        ("I don't remember why. Fix remember_me.", False),
        ("我记住了。实现记住密码功能", False),
    ],
)
def test_a_request_to_remember_brings_one_reminder(repo, prompt, is_request):
    repo.put(".ai/memory.md", entry("a"))
    state, snapshots = Conversation(), [Snapshot(Workspace(str(repo.path)).project)]
    reminder.begin(state, snapshots)
    reminder.observe_prompt(state.turns, Event({}, PROMPT), prompt)
    assert prompt not in str(state.fields())
    assert ("remember" in reminder.end_turn(state, Event({}, STOP), snapshots)) == is_request
    assert reminder.end_turn(state, Event({}, STOP), snapshots) == ""


@pytest.mark.parametrize(
    ("command", "error", "is_failure"),
    [
        ("grep -r x src", "Exit code 1", False),
        ("grep x gone", "grep: gone: No such file or directory", True),
        ("pytest | grep passed", "Exit code 1", True),
    ],
)
def test_a_search_that_finds_nothing_is_no_failure(command, error, is_failure):
    state = Conversation()
    for _ in range(2):
        payload = {"tool_input": {"command": command}, "error": error}
        event = Event({"hook_event_name": "PostToolUseFailure", **payload}, AFTER_TOOL)
        reminder.observe_tool(state, event)
    assert state.turns.has_struggled == is_failure
