"""Which prompts bring an entry: long ones, idle ones, and those that name a language."""

import pytest

from git_pmem.words.naming import short_name
from git_pmem.words.ranking import Part, Ranking, Text, Texts
from git_pmem.words.topic import on_topic
from tests.support import entry

MEMORY = [
    Text("The connection pool runs dry under load", "Close each connection, or the pool leaks."),
    Text("The next release drops the old importer", "Users keep getting an error from it."),
    Text("Getting a token twice is an error", "The next call reuses the token."),
    Text("Deploy with make release", "It tags the commit."),
]
CHATTER = """
Our customer wrote on Monday morning, after the holiday campaign, that checkout pages hang.
Support escalated the ticket, and attached screenshots from three browsers and a phone.
Dashboards show latency climbing steadily until somebody restarts the whole cluster.
"""


def passed(prompt):
    return on_topic(Ranking([Part(Texts(MEMORY))], prompt), prompt)


@pytest.mark.parametrize("lead_in", ["", "Please fix this:\n\n", "## Bug\n"])
def test_a_pasted_issue_brings_its_entry_whatever_leads_in(lead_in):
    assert passed(f"{lead_in}Connection pool runs dry at peak hours{CHATTER * 3}") == [0]


@pytest.mark.parametrize("prompt", ["what next?", "getting this error", CHATTER])
def test_an_idle_prompt_brings_nothing(prompt):
    assert passed(prompt) == []


@pytest.mark.parametrize(("prompt", "wanted"), [("how do we deploy?", 3), ("the pool?", 0)])
def test_a_subject_of_the_memory_needs_no_second_word(prompt, wanted):
    assert passed(prompt) == [wanted]


def test_an_id_spells_the_symbol_of_a_name():
    names = [short_name(f"Use {name}") for name in ("C", "C++", "C#", ".NET", "net", "$HOME")]
    assert names == ["use-c", "use-cpp", "use-csharp", "use-dotnet", "use-net", "use-home"]


def test_search_and_recall_tell_languages_apart(repo):
    names = {"one": "C", "two": "C++", "three": "C#", "four": ".NET", "five": "NET"}
    texts = [entry(key, f"Bindings are written for {name}") for key, name in names.items()]
    repo.put(".ai/memory.md", "".join(texts))
    for key, name in names.items():
        assert repo.ids("search", name) == repo.ids("recall", name) == [key]
    assert sorted(repo.ids("recall", "bindings written for .NET or NET")[:2]) == ["five", "four"]
