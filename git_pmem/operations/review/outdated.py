"""What the code has done to an entry, and how the entry's links would follow."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from git_pmem.memory.citations import (
    Citation,
    Sighting,
    counterpart,
    followed,
    sighting,
    spelled_lines,
)
from git_pmem.memory.collection import Located
from git_pmem.memory.paths import split_path
from git_pmem.operations.checks.stale import Stale, find_stale
from git_pmem.operations.lookup.baselines import Baselines, UnknownBaselineError
from git_pmem.operations.lookup.truth import Inspector
from git_pmem.repo.code import text_on_disk
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_MAX_SHOWN_LINES = 60
_ABSENT = ("missing", "moved")


class Excerpt(NamedTuple):
    citation: str
    text: str


class Outdated(NamedTuple):
    id: str
    causes: list[Stale]
    lines: list[tuple[Excerpt, Excerpt | None]]  # then, and now unless the file is gone
    relinked: dict[str, str]  # details, and what a confirmation puts in their place, if anything


def find_outdated(workspace: Workspace, snapshot: Snapshot) -> list[Outdated]:
    """First those with lines to compare, which are the quickest to judge."""
    causes: dict[str, list[Stale]] = {}
    for stale in find_stale(workspace, snapshot):
        if stale.needs_review:
            causes.setdefault(stale.id, []).append(stale)
    inspector, found = Inspector(snapshot.layer), []
    for entry_id, its in causes.items():
        located = snapshot.catalogue.copies(entry_id)[0]
        each = Outdated(entry_id, its, [], {})
        _compare(each, located, inspector.baselines(located), workspace.root)
        found.append(each)
    return sorted(found, key=lambda each: not each.lines)


def _compare(outdated: Outdated, located: Located, baselines: Baselines, root: str) -> None:
    gone = {each.name for each in outdated.causes if each.name}
    moved = {each.path: each.moved_to for each in outdated.causes if each.state in _ABSENT}
    for name in located.entry.values("symbol"):
        if name.strip("`").removesuffix("()") in gone:
            outdated.relinked[f"symbol: {name}"] = ""
    for value in located.entry.values("path"):
        old = Citation(*split_path(value))
        path = moved.get(old.path, old.path)
        new = Citation(path, "" if old.symbol in gone else old.place) if path else None
        for then, cited in _as_cited(baselines, old):
            text = text_on_disk(root, new.path) if new else None
            same = followed(then, cited, text) if text else None
            now = None
            if new and text:
                lines = same or counterpart(then, cited, text)
                new = new._replace(place=spelled_lines(lines)) if lines != cited else new
                now = _excerpt(new, sighting(text, lines).cited)
            if not same:
                outdated.lines.append((_excerpt(old, then.cited), now))
        if new != old:
            outdated.relinked[f"path: {value}"] = f"path: {new}" if new else ""


def _as_cited(baselines: Baselines, citation: Citation) -> Iterator[tuple[Sighting, range]]:
    """Nothing where it cites no lines, or they are not known."""
    with suppress(UnknownBaselineError):
        if citation.lines and (then := baselines.of(citation)) and then.file and then.file.cited:
            yield then.file, citation.lines


def _excerpt(citation: Citation, lines: Sequence[str]) -> Excerpt:
    shown = [*lines[:_MAX_SHOWN_LINES], *["…"] * (len(lines) > _MAX_SHOWN_LINES)]
    return Excerpt(str(citation), "".join(f"{line}\n" for line in shown))
