"""Whether an entry still agrees with the working tree."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from git_pmem.memory.citations import (
    Citation,
    citations,
    followed,
    sighting,
    spelled_lines,
    symbol_word,
    symbols_of,
)
from git_pmem.memory.collection import Located
from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import (
    covers,
    excluded_paths,
    fixed_part,
    is_left_out,
    split_path,
    tied_paths,
)
from git_pmem.memory.prompt.briefing import UNCHECKED, Briefed
from git_pmem.operations.lookup.baselines import (
    WHOLE_ENTRY,
    Baseline,
    Baselines,
    UnknownBaselineError,
)
from git_pmem.operations.lookup.missing_paths import Disk
from git_pmem.repo import code
from git_pmem.repo.discovery import find_root, is_sparse
from git_pmem.store.layer import Layer
from git_pmem.store.state.facts import record_fact, recorded_fact

_MAX_MARKS = 3


class Mark(NamedTuple):
    text: str
    is_doubt: bool = True


_UNCHECKED = Mark(f"{UNCHECKED}: this clone lacks the history to compare with", is_doubt=False)


class Inspector:
    """Checks the entries of one layer."""

    def __init__(self, layer: Layer) -> None:
        self._layer, self._git, self._root = layer, layer.git, layer.git.directory
        self._disk = Disk(self._root)
        self._is_checkout = find_root(self._root) is not None
        self._renames = cache(lambda commit: code.renames_since(self._git, commit))

    def briefed(self, located: Located) -> Briefed:
        marks = list(dict.fromkeys(self._marks(located)))
        doubts, notes = (
            [m.text for m in marks if m.is_doubt == wanted] for wanted in (True, False)
        )
        return Briefed(located.entry, doubts[:_MAX_MARKS], notes[:_MAX_MARKS])

    def baselines(self, located: Located) -> Baselines:
        has_history = self._is_checkout and self._layer.is_committed
        return Baselines(self._git, located.entry, located.file, has_history=has_history)

    def on_citation(self, entry: Entry, citation: Citation, baselines: Baselines) -> Iterator[Mark]:
        path, is_there = citation.path, self._disk.has(citation.path)
        try:
            then = baselines.of(citation) if citation.lines or entry.is_verified else None
            if then and not is_there:
                commit = baselines.commit_that_has(citation) or then.commit
                path = self._renames(commit).get(path, path) if commit else path
        except UnknownBaselineError:
            then = None
            yield _UNCHECKED
        if not self._disk.has(path):
            yield Mark(f"{citation.path} is missing")
        elif then:
            yield from self._against(then, citation, path, excluded_paths(entry))

    def moved_lines(self, located: Located) -> dict[str, str]:
        """Each detail whose cited lines are elsewhere in their file, and how it would now read."""
        baselines, moved = self.baselines(located), {}
        for value in located.entry.values("path"):
            cited = Citation(*split_path(value))
            with suppress(UnknownBaselineError):
                if cited.lines and (then := baselines.of(cited)) and then.file:
                    text = code.text_on_disk(self._root, cited.path) or ""
                    if (now := followed(then.file, cited.lines, text)) and now != cited.lines:
                        moved[f"path: {value}"] = f"path: {cited.path}{spelled_lines(now)}"
        return moved

    def _marks(self, located: Located) -> Iterator[Mark]:
        entry, baselines = located.entry, self.baselines(located)
        if self._layer.is_everywhere:
            return
        for citation in citations(entry):
            yield from self.on_citation(entry, citation, baselines)
        for name in symbols_of(entry):
            if not self._has_word(symbol_word(name), tied_paths(entry)):
                yield Mark(f"{name} is not in the code")
        try:
            then = baselines.of(WHOLE_ENTRY) if entry.is_verified else None
        except UnknownBaselineError:
            yield _UNCHECKED
        else:
            if then and then.conclusion != entry.conclusion:
                yield Mark("the conclusion was rewritten after its evidence")

    def _against(
        self, then: Baseline, citation: Citation, path: str, excluded: list[str]
    ) -> Iterator[Mark]:
        text, lines, now = (
            code.text_on_disk(self._root, path),
            citation.lines,
            citation._replace(path=path),
        )
        if then.file is None or text is None:
            if (
                then.commit
                and then.is_exact
                and self._has_changed_below(then.commit, path, excluded)
            ):
                yield Mark(f"{citation} has changed since the evidence")
        elif lines is None or not then.file.cited:
            if sighting(text, None).checksum != then.file.checksum:
                yield Mark(f"{path} has changed since the evidence")
        elif (moved := followed(then.file, lines, text)) is None:
            yield Mark(f"the lines cited at {citation} have changed")
        elif moved != lines:
            now = now._replace(place=spelled_lines(moved))
        if now != citation:
            yield Mark(f"{citation} is now {now}", is_doubt=False)

    def _has_changed_below(self, commit: str, pattern: str, excluded: list[str]) -> bool:
        changed = code.changed_below(self._git, commit, fixed_part(pattern))
        covered = (file for file in changed if covers(pattern, file))
        return any(code.is_code(file) and not is_left_out(file, excluded) for file in covered)

    def _has_word(self, word: str, paths: list[str]) -> bool:
        """In its own files, or where it was last seen, or else anywhere."""
        last_seen, index_time = recorded_fact(self._root, "symbol", self._root, word) or ("", -1)
        for path in filter(None, [*paths, last_seen]):
            if re.search(
                rf"(?<!\w){re.escape(word)}(?!\w)", code.text_on_disk(self._root, path) or ""
            ):
                return True
        if not self._is_checkout or is_sparse(self._root):
            return True
        if not last_seen and index_time == code.index_time(self._root):
            return False  # a search that finds nothing reads every file, so it is not repeated
        file = code.file_with_word(self._git, word) or ""
        record_fact(
            self._root, "symbol", self._root, word, answer=(file, code.index_time(self._root))
        )
        return bool(file)
