"""Ranked search over both layers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_pmem.errors import UsageError
from git_pmem.memory.collection import Located
from git_pmem.memory.entry import Entry, blob_id
from git_pmem.memory.pages import outline, page_name
from git_pmem.memory.paths import covers, tied_paths
from git_pmem.memory.selection import Selection
from git_pmem.operations.found import Found, Hit
from git_pmem.search.passages import passages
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


def searchable(snapshots: Sequence[Snapshot]) -> list[tuple[Hit, Text]]:
    corpus = []
    for snapshot in snapshots:
        entries = snapshot.memory.located
        corpus += [(Hit(Found(each, snapshot.layer)), entry_text(each.entry)) for each in entries]
        for file in snapshot.page_files:
            corpus += _passages(snapshot, file)
    return corpus


def _passages(snapshot: Snapshot, file: str) -> Iterator[tuple[Hit, Text]]:
    text, name = snapshot.text(file), page_name(file)
    title, page_hash = outline(text).title or name, blob_id(text.encode())
    heading = f"{name} {title}"  # counts once, not in every passage
    for line, lines in passages(text):
        located = Located(Entry(name, "", "active", "page", title, tuple(lines)), file, line)
        yield Hit(Found(located, snapshot.layer, page_hash)), Text(heading, "\n".join(lines))
        heading = ""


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
