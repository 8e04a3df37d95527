"""The forbidden lines that a change adds: one definition for an edit, a commit and a push.

A forbidden line is old if a line from before the change accounts for it, and each earlier line
accounts for one at most. Space at either end of a line, and its encoding, make no difference.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from git_pmem.errors import PmemError
from git_pmem.rules.bans import Bans, Violation
from git_pmem.rules.lines import Line, LineBlock, blocks_of

_MAX_LINES, _MAX_CHARS = 200_000, 50_000_000  # that are held at once
_REACH = 5  # how many lines away a neighbour may be
_ESCAPED_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")  # what is left of a byte that is not UTF-8

Content = Callable[[], Iterable[bytes]]  # called only for a file that has to be read


class FileChange(NamedTuple):
    file: str
    old: Content | None  # None where the change creates the file
    new: Content | None  # None where it deletes the file
    old_id: str = ""  # git's names for the contents, where they have any
    new_id: str = ""


class _Seen(NamedTuple):
    """A line, and hashes of its neighbours: the nearest lines with a letter or a digit."""

    line: Line
    texts: tuple[Hashable, ...]  # an old and a new line are the same if they share one
    above: int | None
    below: int | None


_Keys = Callable[[_Seen], list[Hashable]]


def added_violations(
    bans: Bans, changes: Sequence[FileChange], only_in_place: bool = False
) -> list[Violation]:
    """Find the forbidden lines that the changes add.

    With `only_in_place`, a line is old only in the same file and beside the same neighbour.
    """
    covered = [change for change in changes if bans.covering(change.file)]
    broken = _forbidden(bans, covered)
    if not broken:
        return []
    texts = _texts_of(broken)
    created = {change.file for change in covered if change.old is None}
    suspects = {seen.line.file for seen in broken}
    new = list(broken)
    old = _earlier([change for change in covered if change.file in suspects], texts)

    def in_file(keys: _Keys) -> _Keys:
        return lambda seen: [(seen.line.file, key) for key in keys(seen)]

    # The closest likeness goes first, so that of two equal lines the new one is reported.
    new, old = _pair(new, old, in_file(_with_both_neighbours))
    new, old = _pair(new, old, in_file(_with_a_neighbour))
    if not only_in_place:
        new, old = _pair(new, old, in_file(_alone))
    if new and not only_in_place:
        texts = _texts_of(new)
        old += _earlier([change for change in covered if change.file not in suspects], texts)

        def may_move(source: _Seen, seen: _Seen) -> bool:
            there = bans.covering(source.line.file)
            return all(violation.constraint in there for violation in broken[seen])

        def may_move_with_file(source: _Seen, seen: _Seen) -> bool:
            return seen.line.file in created and may_move(source, seen)

        new, old = _pair(new, old, _with_a_neighbour, may_move)
        new, old = _pair(new, old, _with_file_name, may_move_with_file)
        origins = _origins(changes, {seen.line.file for seen in new})
        unread = [source for source in origins.values() if not bans.covering(source.file)]
        new, old = _pair(new, old + _earlier(unread, texts), _in_origin(origins))
    added = []
    for seen in new:
        added += broken[seen]
    return sorted(added, key=lambda violation: violation.line)


def _origins(changes: Sequence[FileChange], files: set[str]) -> dict[str, FileChange]:
    """For each of these files that was moved here, the deleted one with its name or content."""
    departed: dict[str, list[FileChange]] = {}
    for change in changes:
        if change.new is None:
            for sign in _signs(change.file, change.old_id):
                departed.setdefault(sign, []).append(change)
    origins: dict[str, FileChange] = {}
    taken: set[str] = set()
    for change in changes:
        if change.old is not None or change.file not in files:
            continue
        alike = []
        for sign in _signs(change.file, change.new_id):
            alike.append(departed.get(sign, []))
        for source in chain(*alike):
            if source.file not in taken:
                origins[change.file] = source
                taken.add(source.file)
                break
    return origins


def _in_origin(origins: dict[str, FileChange]) -> _Keys:
    def keys(seen: _Seen) -> list[Hashable]:
        file = seen.line.file
        if file in origins:
            file = origins[file].file
        return [(file, key) for key in _with_a_neighbour(seen)]

    return keys


def _signs(file: str, content_id: str) -> list[str]:
    name = "/" + _name(file)
    return [content_id, name] if content_id else [name]


def _name(file: str) -> str:
    return file.rpartition("/")[2]


def _forbidden(bans: Bans, changes: Iterable[FileChange]) -> dict[_Seen, list[Violation]]:
    found: dict[_Seen, list[Violation]] = {}
    budget = _Budget()
    for change in changes:
        for block, around, start in _blocks_in_context(change.file, change.new):
            for index, violations in bans.broken_in(change.file, block).items():
                line = violations[0].line
                texts = _texts(line.text.strip(), is_old=False)
                seen = _seen(line, texts, around, start + index)
                budget.spend(seen.line)
                found[seen] = violations
    return found


def _earlier(changes: Iterable[FileChange], texts: set[Hashable]) -> list[_Seen]:
    """The lines from before the change that have one of these texts."""
    found = []
    budget = _Budget()
    for change in changes:
        for block, around, start in _blocks_in_context(change.file, change.old):
            for index, text in enumerate(map(str.strip, block.lines)):
                is_plain = text.isascii() and "\\x" not in text  # as nearly all lines are
                if is_plain and text not in texts:
                    continue
                own = _texts(text, is_old=True)
                if not texts.isdisjoint(own):
                    line = Line(change.file, block.numbers[index], text)
                    budget.spend(line)
                    found.append(_seen(line, own, around, start + index))
    return found


def _blocks_in_context(
    file: str, content: Content | None
) -> Iterator[tuple[LineBlock, list[str], int]]:
    """Each block, its lines with the few on either side, and where its own start among those."""
    blocks = blocks_of(file, content() if content else ())
    above: list[str] = []
    block = next(blocks, None)
    while block:
        following = next(blocks, None)
        below = following.lines[:_REACH] if following else []
        yield block, above + block.lines + below, len(above)
        above, block = block.lines[-_REACH:], following


def _seen(line: Line, texts: tuple[Hashable, ...], around: list[str], index: int) -> _Seen:
    above = reversed(around[max(index - _REACH, 0) : index])
    return _Seen(line, texts, _nearest(above), _nearest(around[index + 1 : index + 1 + _REACH]))


def _nearest(lines: Iterable[str]) -> int | None:
    for line in lines:
        if re.search(r"\w", line):
            return hash(line.strip())
    return None


def _texts(text: str, *, is_old: bool) -> tuple[Hashable, ...]:
    """Return what a line is known by.

    Converting a file between UTF-8 and an older encoding keeps only the ASCII of a line. So that
    part counts too, with the direction in which the file would have been converted.
    """
    readable, escapes = _ESCAPED_BYTE.subn("", text)
    if not escapes and text.isascii():
        return (text,)
    is_to_utf8 = bool(escapes) == is_old
    return text, (readable.encode("ascii", "ignore"), is_to_utf8)


def _texts_of(lines: Iterable[_Seen]) -> set[Hashable]:
    texts: set[Hashable] = set()
    for seen in lines:
        texts.update(seen.texts)
    return texts


def _alone(seen: _Seen) -> list[Hashable]:
    return list(seen.texts)


def _with_file_name(seen: _Seen) -> list[Hashable]:
    return [(text, _name(seen.line.file)) for text in seen.texts]


def _with_both_neighbours(seen: _Seen) -> list[Hashable]:
    return [(seen.line.text.strip(), seen.above, seen.below)]


def _with_a_neighbour(seen: _Seen) -> list[Hashable]:
    sides = [("above", seen.above), ("below", seen.below)]
    known = [side for side in sides if side[1] is not None] or sides
    return list(product(seen.texts, known))


def _pair(
    new: list[_Seen],
    old: list[_Seen],
    keys: _Keys,
    is_allowed: Callable[[_Seen, _Seen], bool] = lambda source, seen: True,
) -> tuple[list[_Seen], list[_Seen]]:
    """Match new lines with old ones that share a key, and return those of both that are left."""
    if not new or not old:
        return new, old
    waiting: dict[Hashable, list[int]] = {}
    for index in reversed(range(len(old))):
        for key in keys(old[index]):
            waiting.setdefault(key, []).append(index)
    taken: set[int] = set()

    def take(seen: _Seen) -> bool:
        for key in keys(seen):
            indexes = waiting.get(key, [])
            while indexes and indexes[-1] in taken:
                indexes.pop()
            for index in reversed(indexes):
                if index not in taken and is_allowed(old[index], seen):
                    taken.add(index)
                    return True
        return False

    unpaired = [seen for seen in new if not take(seen)]
    return unpaired, [seen for index, seen in enumerate(old) if index not in taken]


class _Budget:
    """Bounds the memory that the lines under comparison take."""

    def __init__(self) -> None:
        self._lines = self._chars = 0

    def spend(self, line: Line) -> None:
        self._lines += 1
        self._chars += len(line.text)
        if self._lines > _MAX_LINES or self._chars > _MAX_CHARS:
            raise PmemError(
                f"the changed files have too many forbidden lines to compare, as in {line.file}",
                "if that file is data, exclude it from the constraint with a `!` path",
            )
