"""Where a file or folder went by a move that git has not been told of."""

from collections import Counter
from contextlib import suppress
from functools import cached_property, lru_cache
from posixpath import basename

from git_pmem.entry.layout import FOLDER
from git_pmem.entry.paths import covers, fixed_part
from git_pmem.errors import UnreadableFileError
from git_pmem.freshness.code import Checkout, require_time
from git_pmem.git import history
from git_pmem.git.objects import object_ids

_LIKENESS = 0.5  # as git asks of a rename
_MAX_COMPARED = 1_000  # among more new files, only those of the same name are read
_MAX_VOTERS = 20


class UnstagedMoves:
    """Compares the files that HEAD has and the disk lacks with those that are new on the disk."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._lines_on_disk = lru_cache(_MAX_COMPARED)(self._read)

    def destination(self, path: str) -> str:
        """Return the new place of a file. That of a folder or glob is where most files went."""
        files = self._committed(path)
        if not files or not self._new_files:
            return ""
        if files == [path]:
            return self._of_file(path)
        folder, votes = fixed_part(path), Counter[str]()
        for old in files:
            new, ending = self._of_file(old), old.removeprefix(folder)
            votes[new.removesuffix(ending) if new.endswith(ending) else ""] += 1
        [(destination, count)] = votes.most_common(1)
        if destination and count * 2 > len(files):
            return destination + path.removeprefix(folder)
        return ""

    def _committed(self, path: str) -> list[str]:
        checkout, folder = self._checkout, fixed_part(path)

        def find() -> list[str]:
            files = history.files_in(checkout.git, checkout.head, [folder])
            return [file for file in files if covers(path, file)][:_MAX_VOTERS]

        if not checkout.head or not folder:
            return []
        return checkout.at_head.remember(("committed", path), find)

    def _of_file(self, path: str) -> str:
        """The one new file that is most like it. Of equals, that with the same name."""
        checkout, old = self._checkout, set[bytes]()
        [blob] = object_ids(checkout.git, [f"{checkout.head}:{path}"])
        with suppress(UnreadableFileError):
            old = _lines(checkout.objects.blob(blob) if blob else None)
        ranked = []
        for file in self._new_files:
            is_namesake = basename(file) == basename(path)
            if is_namesake or len(self._new_files) <= _MAX_COMPARED:
                new = self._lines_on_disk(file)
                # Of empty files only the name tells.
                likeness = len(old & new) / max(len(old), len(new)) if old or new else is_namesake
                if likeness > _LIKENESS:
                    ranked.append(((likeness, _shared_ending(path, file)), file))
        ranked.sort(reverse=True)
        is_tie = len(ranked) > 1 and ranked[0][0] == ranked[1][0]
        return ranked[0][1] if ranked and not is_tie else ""

    @cached_property
    def _new_files(self) -> list[str]:
        git, head = self._checkout.git, self._checkout.head
        files = history.untracked_files(git)
        for touch in history.staged_changes(git, head).touches:
            if not any(touch.before):
                files.append(touch.path)
        return [file for file in files if not file.startswith(f"{FOLDER}/")]

    def _read(self, file: str) -> set[bytes]:
        require_time()
        return _lines(self._checkout.content(file))


def _lines(content: bytes | None) -> set[bytes]:
    return {line.strip() for line in (content or b"").splitlines()} - {b""}


def _shared_ending(one: str, other: str) -> int:
    """How many names two paths share at their ends."""
    count = 0
    for mine, theirs in zip(reversed(one.split("/")), reversed(other.split("/")), strict=False):
        if mine != theirs:
            break
        count += 1
    return count
