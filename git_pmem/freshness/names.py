"""Which files have a name, today and in earlier commits."""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress

from git_pmem import progress
from git_pmem.entry.claims import symbol_word
from git_pmem.entry.mentions import endings
from git_pmem.entry.paths import covers
from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.freshness.code import Checkout, Definitions, UnknownError, in_files, require_time
from git_pmem.git import files as code
from git_pmem.git import history
from git_pmem.git.history import Touch

_FEW_WORDS = 12  # looking for each is quicker than cutting a file into words
_WORD_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
_SEPARATORS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))


class NameFinder:
    """A word counts in any file of code. A file's name is any end of its path."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._holders: dict[str, list[str]] = {}  # of each name that was searched for
        self._is_complete = True

    def seen_again(self, names: Iterable[str]) -> set[str]:
        """Return the names that are still where they were last seen. This asks git nothing."""
        by_file: dict[str, set[str]] = {}
        for name in set(names):
            if file := self._checkout.lasting.get(("seen", name)):
                by_file.setdefault(file, set()).add(name)
        found = set()
        for file, its in by_file.items():
            if self._checkout.disk.has(file):
                found |= self.in_file(file, its)
        return found

    def in_file(self, file: str, names: Set[str]) -> set[str]:
        found = set(endings(file)) & names
        if words := _words(names):
            found |= self._words_on_disk(file, words)
        return found

    def search(self, names: Set[str]) -> None:
        """Find the files that have each name. One pass over the code serves any number."""
        checkout = self._checkout
        holders: dict[str, list[str]] = {name: [] for name in names - self._holders.keys()}
        limit = progress.max_searched_files.get(None)
        if not holders or (limit is not None and code.tracked_count(checkout.root) > limit):
            return
        words = _words(holders)
        with suppress(PmemError):  # they stay unknown
            for file in checkout.files:
                require_time()
                for name in endings(file):
                    if name in holders and checkout.disk.has(file):
                        holders[name].append(file)
                if words and code.is_code(file):
                    for word in self._words_on_disk(file, words):
                        holders[word].append(file)
            for name, files in holders.items():
                if name not in words and not files and checkout.disk.has(name):  # git ignores it
                    files.append(name)
                if files:
                    checkout.lasting.put(("seen", name), files[0])
            self._holders |= holders

    def holders(self, name: str) -> list[str]:
        """The files that have a name which was searched for."""
        files = self._holders.get(name)
        if files is None or (not files and not self._has_seen_all()):
            raise UnknownError("not all of the code could be searched")
        return files

    def is_absent(self, name: str) -> bool:
        """Whether a search has shown that no file has the name."""
        return self._holders.get(name) == [] and self._has_seen_all()

    def was_in(self, commit: str, name: str) -> bool | None:
        """Whether the commit had the name. None if no `look_back` has found that out."""
        answer: bool | None = self._checkout.lasting.get(("had", commit, name))
        return answer

    def look_back(self, wanted: Mapping[str, Set[str]]) -> None:
        """Find out which of some names, all absent today, each commit had.

        They can only be in files that differ from today's. So it goes from one commit to the next,
        best the newest first, and reads only what differs.
        """
        checkout, names = self._checkout, set[str]().union(*wanted.values())
        words = _words(names)
        holders: dict[str, set[str]] = {}  # the names that each file has, or is known by

        def note(touch: Touch) -> None:
            holders.pop(touch.path, None)
            if not touch.after or not touch.after.is_regular:
                return
            found = names.intersection(endings(touch.path))
            if words and code.is_code(touch.path):
                require_time()
                with suppress(UnreadableFileError):  # too large; a name is gone only on proof
                    content = checkout.objects.blob(touch.after.oid)
                    if b"\0" not in content[:8000]:
                        found |= _words_in([content], words)
            if found:
                holders[touch.path] = found

        for touch in history.uncommitted_changes(checkout.git, checkout.head).touches:
            note(touch._replace(after=touch.before[0]))
        steps = history.steps_between(checkout.git, [checkout.head, *wanted])
        for commit, step in zip(wanted, steps, strict=True):
            for touch in step.touches:
                note(touch)
            for name in wanted[commit]:
                had = any(name in each for each in holders.values())
                checkout.lasting.put(("had", commit, name), had)

    def _has_seen_all(self) -> bool:
        return self._is_complete and not self._checkout.disk.may_lack(".")

    def _words_on_disk(self, file: str, words: Set[str]) -> set[str]:
        try:
            return _words_in(code.chunks_on_disk(self._checkout.root, file), words)
        except OSError:
            self._is_complete = False
            return set()


def anywhere(
    checkout: Checkout, finder: NameFinder, symbol: str, paths: Sequence[str]
) -> Definitions:
    """The definitions in the entry's paths, or else in all the code. Search for its word first."""
    found = in_files(checkout, symbol, finder.holders(symbol_word(symbol)))
    near = []
    for definition in found:
        if any(covers(path, definition[0]) for path in paths):
            near.append(definition)
    return near or found


def _words(names: Iterable[str]) -> set[str]:
    """Return the names that are words, and not names of files."""
    return {name for name in names if "." not in name and "/" not in name}


def _words_in(chunks: Iterable[bytes], words: Set[str]) -> set[str]:
    found = set[str]()
    for chunk in chunks:
        if len(words) <= _FEW_WORDS:
            found.update(word for word in words if _has_word(chunk, word.encode(errors="replace")))
            continue
        found |= words & set(chunk.translate(_SEPARATORS).decode().split())
        if not chunk.isascii():
            for word in words:
                if not word.isascii() and word.encode(errors="replace") in chunk:
                    found.add(word)
    return found


def _has_word(text: bytes, word: bytes) -> bool:
    start = text.find(word)
    while start >= 0:
        around = text[max(start - 1, 0) : start] + text[start + len(word) : start + len(word) + 1]
        if not word.isascii() or not around.translate(_SEPARATORS).strip():
            return True
        start = text.find(word, start + 1)
    return False
