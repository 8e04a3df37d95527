"""Ranked search over both layers."""

from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.errors import UsageError
from git_pmem.memory.collection import Located
from git_pmem.memory.paths import covers, tied_paths
from git_pmem.memory.selection import Selection
from git_pmem.operations.read import Found, Hit
from git_pmem.search.ranking import MAX_QUERY_CHARS, Index, Text, entry_text
from git_pmem.search.relevance import word_reason
from git_pmem.store.snapshot import Snapshot


class Query(NamedTuple):
    text: str
    selection: Selection = Selection()
    paths: Sequence[str] = ()

    def admits(self, located: Located) -> bool:
        tied = tied_paths(located.entry) if self.paths else ()
        is_tied = any(covers(a, b) or covers(b, a) for a in tied for b in self.paths)
        return self.selection.matches(located) and (is_tied or not self.paths)


def searchable_entries(snapshots: Sequence[Snapshot]) -> list[tuple[Hit, Text]]:
    return [
        (Hit(Found(located, snapshot.layer)), entry_text(located.entry))
        for snapshot in snapshots
        for located in snapshot.memory.located
    ]


def search(corpus: Sequence[tuple[Hit, Text]], query: Query) -> list[Hit]:
    """Every match, the best first. The filters come last, so that they change no score."""
    if not query.text.strip():
        raise UsageError("the query is empty", "give some words, or list all with `git pmem read`")
    hits = [
        corpus[match.position][0]._replace(score=match.score, reasons=[word_reason(match)])
        for match in Index([text for _, text in corpus]).rank(query.text)
    ]
    if not hits:  # part of a word, punctuation, or nothing but stop words
        wanted = query.text.strip()[:MAX_QUERY_CHARS].casefold()
        literal = (hit for hit, text in corpus if wanted in "\n".join(text).casefold())
        hits = [hit._replace(reasons=["exact text"]) for hit in literal]
    return [hit for hit in hits if query.admits(hit.found.located)]
