"""The code: in the working tree, and as a commit had it."""

import os
import time
from collections.abc import Iterable, Sequence
from functools import cached_property

from git_pmem import progress
from git_pmem.errors import PmemError
from git_pmem.memory.layout import FOLDER
from git_pmem.memory.paths import FileSet, covers, fixed_part, is_glob, is_left_out
from git_pmem.operations.freshness.disk import Disk
from git_pmem.repo import code, walk
from git_pmem.repo.discovery import find_root, head_commit, shallow_ends
from git_pmem.repo.history import Touch
from git_pmem.repo.objects import ProgramObjects
from git_pmem.repo.program import Git
from git_pmem.store.state.memo import Memo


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
        self._texts: dict[str, str | None] = {}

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
    def objects(self) -> ProgramObjects:
        return ProgramObjects(self.git)

    @cached_property
    def files(self) -> list[str]:
        """All that git tracks or does not ignore, in submodules too. Some may be off the disk."""
        if not self.is_repository:
            raise UnknownError("this folder is not in a git checkout")
        return code.project_files(self.git, self.disk.submodules)

    @cached_property
    def file_set(self) -> FileSet:
        return FileSet(self.files)

    @cached_property
    def uncommitted(self) -> dict[str, Touch]:
        touches = walk.uncommitted_changes(self.git, self.head).touches
        return {each.path: each for each in touches}

    def text(self, path: str) -> str | None:
        """Return a file's text, or None if it is no readable file."""
        if path not in self._texts:
            self._texts = {path: code.source_text(self.root, path)}  # one at a time
        return self._texts[path]

    def has(self, path: str) -> bool:
        """Whether a path exists, or a glob matches any file."""
        if not self.disk.has(path):
            return False
        if not is_glob(path) or not self.is_repository or self.disk.may_lack(fixed_part(path)):
            return True

        def is_example(file: str) -> bool:
            return os.path.lexists(os.path.join(self.root, file))

        example = self.lasting.get(("example", path))
        if not example or not is_example(example):
            example = next(filter(is_example, self.file_set.covered_by(path)), "")
            self.lasting.put(("example", path), example)
        return bool(example) or os.path.lexists(os.path.join(self.root, path))

    def prefetch(self, places: Iterable[tuple[str, str]]) -> None:
        """Asks git once for the ids of many paths in many commits."""
        wanted = [each for each in dict.fromkeys(places) if self.lasting.get(("id", *each)) is None]
        names = [f"{commit}:{'' if path == '.' else path}" for commit, path in wanted]
        for place, found in zip(
            wanted, walk.object_ids(self.git, names) if names else (), strict=True
        ):
            self.lasting.put(("id", *place), found)

    def object_id(self, commit: str, path: str) -> str:
        """Return the id of what a commit has at a path, or an empty string."""
        self.prefetch([(commit, path)])
        return str(self.lasting.get(("id", commit, path)))

    def has_changed(self, commit: str, then: str, now: str, excluded: Sequence[str]) -> bool:
        """Whether what the pattern `then` covered in the commit differs from what `now` covers."""
        submodule = self.disk.submodule_of(now)
        if submodule in self.uncommitted:
            return True
        if submodule:
            then = now = submodule
        if self.uncommitted and self._dirty.has(fixed_part(now)):
            return self._files_differ(commit, then, now, excluded)

        def differs() -> bool:
            if not submodule:
                old = self.object_id(commit, fixed_part(then))
                new = self.object_id(self.head, fixed_part(now))
                if old == new or not (is_glob(now) or excluded or now == "."):
                    return old != new
            return self._files_differ(commit, then, now, excluded)

        return self.at_head.remember(("differs", commit, then, now, *excluded), differs)

    @cached_property
    def _dirty(self) -> FileSet:
        return FileSet(self.uncommitted)

    def _files_differ(self, commit: str, then: str, now: str, excluded: Sequence[str]) -> bool:
        def covered(pattern: str, files: dict[str, str], excluded: Sequence[str]) -> dict[str, str]:
            return {
                file.removeprefix(fixed_part(pattern)): object_id
                for file, object_id in files.items()
                if covers(pattern, file)
                and not is_left_out(file, excluded)
                and not file.startswith(f"{FOLDER}/")
            }

        new = walk.objects_below(self.git, self.head, fixed_part(now))
        for file in self._dirty.covered_by(fixed_part(now)):
            if after := self.uncommitted[file].after:
                new[file] = after.oid
            else:
                new.pop(file, None)
        old = walk.objects_below(self.git, commit, fixed_part(then))
        were_excluded = [each.replace(fixed_part(now), fixed_part(then), 1) for each in excluded]
        return covered(then, old, were_excluded) != covered(now, new, excluded)


def require_time() -> None:
    """Raise UnknownError if a hook's time is up. Slow work calls this between its steps."""
    deadline = progress.deadline.get(None)
    if deadline is not None and time.monotonic() > deadline:
        raise UnknownError("there was no time to find out")
