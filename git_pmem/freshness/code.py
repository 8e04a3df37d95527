"""The code in the working tree: its files, and the digests of their lines and definitions."""

import os
import re
import time
import zlib
from collections.abc import Sequence
from functools import cached_property, lru_cache, partial

from git_pmem import progress
from git_pmem.entry.claims import Citation, FileLines, definition_digest, file_digest, symbol_word
from git_pmem.entry.paths import FileSet, fixed_part, is_glob
from git_pmem.errors import PmemError
from git_pmem.freshness.disk import Disk
from git_pmem.git import files as code
from git_pmem.git.discover import find_root, head_commit, shallow_ends
from git_pmem.git.objects import Objects
from git_pmem.git.run import Git
from git_pmem.store.cache import Memo

Definitions = list[tuple[str, str]]  # each with its file and its digest


class UnknownError(PmemError):
    """The answer cannot be found here and now. It is never cached."""


class Checkout:
    """Answers questions about the code.

    Each question goes to git once. `close` keeps the answers that stay true.
    """

    def __init__(self, git: Git) -> None:
        self.git, self.root, self.disk = git, git.directory, Disk(git.directory)
        self.is_repository = find_root(self.root) is not None
        self.lasting = Memo(self.root, "lasting", " ".join(sorted(self.shallow_ends)))
        self.content = lru_cache(64)(partial(code.file_content, self.root))
        self.lines = lru_cache(64)(self._lines)

    def close(self) -> None:
        self.lasting.save()
        if "at_head" in vars(self):
            self.at_head.save()
        if "objects" in vars(self):
            self.objects.close()

    @cached_property
    def head(self) -> str:
        """The commit that is checked out, or an empty string before the first commit."""
        return head_commit(self.git) if self.is_repository else ""

    @cached_property
    def shallow_ends(self) -> set[str]:
        return shallow_ends(self.root)

    @cached_property
    def at_head(self) -> Memo:
        """The cache of answers that hold only until the next commit."""
        return Memo(self.root, "at-head", " ".join([self.head, *sorted(self.shallow_ends)]))

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.git)

    @cached_property
    def files(self) -> list[str]:
        """All that git tracks or does not ignore, in submodules too. Some may be off the disk."""
        if not self.is_repository:
            return code.files_below(self.root)
        return code.project_files(self.git, self.disk.submodules)

    @cached_property
    def file_set(self) -> FileSet:
        return FileSet(self.files)

    def has(self, path: str) -> bool:
        """Whether a path exists, or a glob matches any file."""
        if not self.disk.has(path):
            return False
        if not is_glob(path) or self.disk.may_lack(fixed_part(path)):
            return True

        def is_example(file: str) -> bool:
            return os.path.lexists(os.path.join(self.root, file))

        example = self.lasting.get(("example", path))
        if not example or not is_example(example):
            example = next(filter(is_example, self.file_set.covered_by(path)), "")
            self.lasting.put(("example", path), example)
        return bool(example) or os.path.lexists(os.path.join(self.root, path))

    def digest(self, citation: Citation) -> str | None:
        """The digest of cited lines or of a whole file. None if there is nothing to read."""
        if citation.lines:
            lines = self.lines(citation.path)
            return lines.digest(citation.lines) if lines else None
        content = self.content(citation.path)
        return None if content is None else file_digest(content)

    def definitions(self, file: str, symbol: str, strict: bool = False) -> list[str]:
        """The digest of each definition of the symbol in a file."""
        content = self.content(file)
        if content is None or symbol_word(symbol).encode(errors="replace") not in content:
            return []
        key = "definitions", symbol, strict, len(content), zlib.crc32(content)
        return self.lasting.remember(key, lambda: definition_digests(content, symbol, strict))

    def _lines(self, path: str) -> FileLines | None:
        content = self.content(path)
        return None if content is None else FileLines(code.decoded_source(content))


def definition_digests(content: bytes, symbol: str, strict: bool = False) -> list[str]:
    from git_pmem.freshness.definitions import find_definitions  # most answers are cached

    text = code.decoded_source(content)
    lines = text.split("\n")
    spans = find_definitions(text, symbol, strict=strict)
    return [definition_digest(lines[span.start : span.stop]) for span in spans]


def require_time() -> None:
    """Raise UnknownError if a hook's time is up. Slow work calls this between its steps."""
    deadline = progress.deadline.get(None)
    if deadline is not None and time.monotonic() > deadline:
        raise UnknownError("there was no time to find out")


def in_files(checkout: Checkout, symbol: str, files: Sequence[str]) -> Definitions:
    found = []
    for file in files:
        require_time()
        found += [(file, digest) for digest in checkout.definitions(file, symbol)]
    qualifiers = re.findall(r"\w+", symbol.partition("(")[0])[:-1]
    if len(found) < 2 or not qualifiers:
        return found
    # `Pool.acquire` means the one in that class, and `pool.acquire` the one in that module.
    owned = [each for each in found if checkout.definitions(each[0], symbol, strict=True)]
    in_module = [each for each in found if qualifiers[-1] in re.findall(r"\w+", each[0])]
    return owned or in_module or found
