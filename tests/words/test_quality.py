"""Floors on what search and recall make of a small, model-labelled corpus."""

import pytest

from git_pmem.recall.search import Query, search
from git_pmem.recall.select import recall
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace
from tests.support import entry
from tests.words.corpus import ENTRIES, OFF_TOPIC, ON_TOPIC, RARE_WORD_DECIDES


@pytest.fixture
def shop(repo):
    texts = (entry(name, *text, kind=kind) for name, kind, *text in ENTRIES)
    repo.put(".ai/memory.md", "".join(texts))
    return [Snapshot(Workspace(str(repo.path)).project)]


def best(shop, words):
    return [hit.found.entry.id for hit in search(shop, Query(words), 1).hits]


def recalled(shop, prompt):
    return [hit.found.entry.id for hit in recall(shop, prompt, is_audited=False).hits]


@pytest.mark.parametrize(("language", "floor"), [("English", 14), ("Chinese", 9)])
def test_search_puts_the_right_entry_first(shop, language, floor):
    prompts = ON_TOPIC[language]
    missed = [prompt for prompt, wanted in prompts.items() if best(shop, prompt) != [wanted]]
    assert len(prompts) - len(missed) >= floor, missed


@pytest.mark.parametrize(("words", "wanted"), RARE_WORD_DECIDES.items())
def test_a_rare_word_outweighs_common_ones(shop, words, wanted):
    assert best(shop, words) == [wanted]


@pytest.mark.parametrize(("language", "floor"), [("English", 14), ("Chinese", 7)])
def test_recall_brings_the_right_entry(shop, language, floor):
    prompts = ON_TOPIC[language]
    missed = [prompt for prompt, wanted in prompts.items() if wanted not in recalled(shop, prompt)]
    assert len(prompts) - len(missed) >= floor, missed


def test_recall_brings_little_beside_the_right_entry(shop):
    prompts = ON_TOPIC["English"] | ON_TOPIC["Chinese"]
    strays = [
        (prompt, name)
        for prompt, wanted in prompts.items()
        for name in recalled(shop, prompt)
        if name != wanted
    ]
    assert len(strays) <= 1, strays


@pytest.mark.parametrize(("language", "allowed"), [("English", 1), ("Chinese", 1)])
def test_recall_seldom_answers_an_off_topic_prompt(shop, language, allowed):
    alarms = {prompt: ids for prompt in OFF_TOPIC[language] if (ids := recalled(shop, prompt))}
    assert len(alarms) <= allowed, alarms


def test_recall_needs_no_rare_word_when_several_common_ones_match(repo):
    alike = (entry(f"pool-{n}", f"The connection pool runs dry on host {n}") for n in range(4))
    others = (entry(name, *text) for name, _, *text in ENTRIES if name != "pool-dry")
    repo.put(".ai/memory.md", "".join([*alike, *others]))
    found = recalled([Snapshot(Workspace(str(repo.path)).project)], "connection pool is dry")
    assert {name.partition("-")[0] for name in found} == {"pool"}
