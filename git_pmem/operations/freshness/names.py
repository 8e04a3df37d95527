"""Whether a symbol, an identifier or a file's name is in the code, and whether it once was."""

from collections.abc import Iterable, Mapping, Set
from contextlib import suppress

from git_pmem import progress
from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.memory.mentions import endings
from git_pmem.operations.freshness.checkout import Checkout, UnknownError, require_time
from git_pmem.repo import code, walk
from git_pmem.repo.tracked import Blob

_MAX_FILES_IN_A_HURRY = 10_000
_FEW_WORDS = 12  # looking for each is quicker than cutting a file into words
_SEPARATORS = bytes(
    b if chr(b).isascii() and (chr(b).isalnum() or b == 95) else 32 for b in range(256)
)


class NameFinder:
    """Looks for names in the code.

    A word counts in any file of code. A file's name is any end of its path.
    """

    def __init__(self, checkout: Checkout) -> None:
        self.absent: set[str] = set()  # of the names that were searched for
        self._unknown: set[str] = set()
        self._checkout = checkout
        self._absent_words: set[str] = set()

    def seen_again(self, names: Iterable[str]) -> set[str]:
        """Return the names that are still where they were last seen. This asks git nothing."""
        by_file: dict[str, set[str]] = {}
        for name in set(names):
            if file := self._checkout.lasting.get(("seen", name)):
                by_file.setdefault(file, set()).add(name)
        found = set[str]()
        for file, its in by_file.items():
            if self._checkout.disk.has(file):
                found.update(its.intersection(endings(file)))
                found.update(self._words_in_file(file, _words(its)))
        return found

    def words_in_document(self, file: str, names: Set[str]) -> set[str]:
        """Return the names that stand in a document, which `search` passes over."""
        if code.is_code(file):
            return set()
        return self._words_in_file(file, _words(names))

    def search(self, names: Set[str]) -> None:
        """Search the working tree for the names, and add those that it lacks to `absent`."""
        names, checkout = names - self.absent - self._unknown, self._checkout
        self._unknown |= names
        is_hurried = progress.deadline.get(None) is not None
        if not names or (is_hurried and code.tracked_count(checkout.root) > _MAX_FILES_IN_A_HURRY):
            return
        with suppress(PmemError):  # they stay unknown
            unnamed = self._search_files(set(names))
            words, is_complete = self._search_words(_words(unnamed))
            missing = words | (unnamed - _words(unnamed))
            self._unknown -= names - missing
            if is_complete and not checkout.disk.may_lack("."):
                self._unknown -= missing
                self.absent |= missing
                self._absent_words |= words

    def is_absent(self, name: str) -> bool:
        if name in self._unknown:
            raise UnknownError("not all of the code could be searched")
        return name in self.absent

    def is_known_to_lack(self, commit: str, name: str) -> bool:
        """Whether an earlier look found that the commit lacks the name."""
        return self._checkout.lasting.get(("had", commit, name)) is False

    def look_back(self, wanted: Mapping[str, Set[str]]) -> None:
        """Finds out, for `was_in`, which of the absent names each commit had.

        They can only be in files that differ from today's. So it goes from one commit to the next,
        best the newest first, and reads only what differs.
        """
        checkout, memo = self._checkout, self._checkout.lasting
        commits = [
            c for c, names in wanted.items() if any(memo.get(("had", c, n)) is None for n in names)
        ]
        if not commits:
            return
        holders: dict[str, set[str]] = {}  # the absent names that each file has, or is known by

        def note(path: str, blob: Blob | None) -> None:
            holders.pop(path, None)
            if blob and blob.is_regular and (names := self._absent_names_in(path, blob.oid)):
                holders[path] = names

        for touch in checkout.uncommitted.values():
            note(touch.path, touch.before[0])
        steps = walk.steps_between(checkout.git, [checkout.head, *commits])
        for commit, step in zip(commits, steps, strict=True):
            for touch in step.touches:
                note(touch.path, touch.after)
            for name in wanted[commit]:
                memo.put(("had", commit, name), any(name in each for each in holders.values()))

    def was_in(self, commit: str, name: str) -> bool:
        if (answer := self._checkout.lasting.get(("had", commit, name))) is None:
            raise UnknownError("the earlier code could not be searched")
        return bool(answer)

    def _words_in_file(self, file: str, words: Set[str]) -> set[str]:
        with suppress(OSError):
            if words:
                return _words_in(code.chunks_on_disk(self._checkout.root, file), words)
            return set()
        return set()

    def _absent_names_in(self, path: str, blob: str) -> set[str]:
        names = self.absent.intersection(endings(path))
        if self._absent_words and code.is_code(path):
            require_time()
            with suppress(UnreadableFileError):  # too large; a name is called gone only on proof
                content = self._checkout.objects.blob(blob)
                if b"\0" not in content[:8000]:
                    names |= _words_in([content], self._absent_words)
        return names

    def _search_words(self, words: set[str]) -> tuple[set[str], bool]:
        """Search every file for the words.

        Return those that none has, and whether every file could be read.
        """
        checkout, is_complete = self._checkout, True
        for file in filter(code.is_code, checkout.files if words else ()):
            require_time()
            try:
                found = _words_in(code.chunks_on_disk(checkout.root, file), words)
            except OSError:
                is_complete = False
                continue
            for word in found:
                checkout.lasting.put(("seen", word), file)
            words -= found
            if not words:
                break
        return words, is_complete

    def _search_files(self, names: set[str]) -> set[str]:
        checkout = self._checkout
        bare_names = {name.rpartition("/")[2] for name in names}
        alike = (file for file in checkout.files if file.rpartition("/")[2] in bare_names)
        for file in [*sorted(names - _words(names)), *alike]:
            if (found := names.intersection(endings(file))) and checkout.disk.has(file):
                for name in found:
                    checkout.lasting.put(("seen", name), file)
                names -= found
        return names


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
            others = (word for word in words if not word.isascii())
            found.update(word for word in others if word.encode(errors="replace") in chunk)
    return found


def _has_word(text: bytes, word: bytes) -> bool:
    start = text.find(word)
    while start >= 0:
        around = text[max(start - 1, 0) : start] + text[start + len(word) : start + len(word) + 1]
        if not word.isascii() or not around.translate(_SEPARATORS).strip():
            return True
        start = text.find(word, start + 1)
    return False
