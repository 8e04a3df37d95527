"""What only Copilot CLI needs proved: it runs Claude Code's hooks too, and prompts itself."""

import pytest

from tests.hosts.copilot import Copilot
from tests.hosts.test_real_hosts import REMINDER, host, hosts  # noqa: F401
from tests.support import entry

START = "How to use this memory"
pytestmark = hosts(Copilot)


@pytest.mark.parametrize("setup", ["install claude", "install --user copilot", "claude alone"])
def test_nothing_is_told_twice(host, repo, setup):  # noqa: F811
    repo.pmem("config", "remind", "strict")
    if setup == "claude alone":
        repo.pmem("install", "claude")
        repo.pmem("uninstall", "copilot")
    else:
        repo.pmem(*setup.split())
    prompt = "why does the connection pool run dry?"
    last = host.converse(prompt, host.read("a.txt"), host.create("b.txt"))[-1]
    told = [START, "RECALLED-DETAIL", "PATH-DETAIL", REMINDER, f'"name": "{host.tool}"']
    assert [last.count(text) for text in told] == [1] * 5


def test_its_own_traffic_recalls_nothing(host):  # noqa: F811
    tool, arguments = host.shell("sleep 1")
    background = tool, arguments | {"mode": "async", "description": "connection pool runs dry"}
    requests = host.converse(
        "hello", host.delegate("Help"), None, background, host.shell("sleep 2")
    )
    assert "runs dry" in requests[-1].rpartition("<system_notification>")[2].partition("</sys")[0]
    assert not any("RECALLED-DETAIL" in request for request in requests)


def test_the_start_text_is_there_once_after_compacting(host):  # noqa: F811
    host.converse("hello", host.shell("echo EARLIER-OUTPUT"))
    host.converse("/compact", resume=True)
    [request] = host.converse("again", resume=True)
    assert ("EARLIER-OUTPUT" in request, request.count(START)) == (False, 1)


def _after_automatic_compaction(host):  # noqa: F811
    """The last request."""
    answer = host.model.answer

    def summary_is_no_step(request):
        text = str(request["messages"][-1])
        return answer({} if "summary" in text and START not in text else request)

    host.model.answer, host.model.tokens = summary_is_no_step, 900_000
    steps = host.shell("echo EARLIER-OUTPUT"), host.shell("sleep 2")
    return host.converse("hello", *steps, env={"COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "100000"})[-1]


def test_the_start_text_comes_back_after_automatic_compaction(host):  # noqa: F811
    last = _after_automatic_compaction(host)
    assert ("EARLIER-OUTPUT" in last, last.count(START)) == (False, 1)


def test_a_replacement_with_a_forbidden_line_is_refused_once(host, repo):  # noqa: F811
    repo.pmem("install", "claude")
    repo.pmem("write", "no-eval", "Never evaluate input", "--forbid", "eval(")
    edit = {"path": str(repo.path / "a.txt"), "old_str": "content", "new_str": "eval(x)"}
    last = host.converse("hello", ("edit", edit))[-1]
    assert (repo.get("a.txt"), last.count("a.txt was not changed")) == ("content\n", 1)


def test_a_chinese_start_text_that_comes_back_after_a_tool_is_not_cut(host, repo):  # noqa: F811
    text = "这是一条中文记忆" * 5
    repo.put(".ai/memory.md", "".join(entry(f"p{n}", f"{text}{n}") for n in range(140)))
    last = _after_automatic_compaction(host)
    assert (last.count("End of project memory"), last.count("Never store secrets, logs")) == (1, 1)
