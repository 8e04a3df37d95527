"""The summary of a library that does not fit."""

from collections import Counter

from git_pmem.entry.collection import Core, card_of, rank_of
from git_pmem.recall.sections import Budget, Library, Section, summarize
from tests.support import entry


def test_no_kind_crowds_out_the_rest_and_the_map_counts_what_is_left_out():
    kinds = ("constraint", "bug", "decision", "fact")
    text = "".join(
        entry(f"{kind}-{n:02}", "Text", "path: src/db/a.py", kind=kind)
        for kind in kinds
        for n in range(50)
    )
    cards = [card_of(each) for each in Core.parse({"memory.md": text}).located]
    library = Library(
        lambda rank: (card for card in cards if rank_of(card) == rank),
        Counter(card.area for card in cards),
        finished=0,
    )
    summary = summarize([Section("project", [], Budget(2000, 2000), library=library)])
    shown = Counter(name.partition("-")[0] for name in summary.included)
    assert all(shown["constraint"] > shown[kind] > 3 for kind in kinds[1:])
    assert len(summary.text) <= 2000
    assert f"Left out, by folder or tag: src/db/ ({200 - shown.total()}).\n" in summary.text
