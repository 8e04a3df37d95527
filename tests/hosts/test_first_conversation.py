"""One command is the whole set-up."""

from tests.hosts.real_hosts import Claude


def test_after_init_an_agent_is_told_a_rule_is_refused_an_edit_and_writes_a_lesson(repo, home):
    host = Claude(repo, home)
    repo.pmem("init", "claude")
    rule = {"conclusion": "Never evaluate input", "kind": "constraint", "forbid": "eval("}
    lesson = {"conclusion": "Parse with json", "cause": "THE-CAUSE"}
    pause = host.shell("sleep 3")  # it does not wait for the server to start
    try:
        host.converse("hello", pause, (host.tool, {"action": "write", "id": "no-eval", **rule}))
        write = (host.tool, {"action": "write", "id": "lesson", **lesson})
        requests = host.converse("hello", host.edit("bad.py", "eval(x)"), pause, write, "ANSWER")
    finally:
        host.model.shutdown()
    assert "Never evaluate input" in requests[0]
    assert "is forbidden by 'no-eval'" in requests[1]
    assert not repo.has("bad.py")
    assert "THE-CAUSE" in repo.get(".ai/library/lesson.md")
    assert host.printed.strip() == "ANSWER"
