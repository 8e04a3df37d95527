"""Which linked paths have moved, so that their entries come with the new path too."""

from collections.abc import Collection
from contextlib import closing, suppress

from git_pmem.errors import PmemError
from git_pmem.memory.paths import FileSet
from git_pmem.memory.text import checksum
from git_pmem.operations.freshness.disk import Disk
from git_pmem.repo.code import index_stamp, tracked_files
from git_pmem.repo.discovery import find_root, head_commit
from git_pmem.repo.program import Git
from git_pmem.store.state.memo import Memo


def moved_paths(git: Git, paths: Collection[str]) -> dict[str, str]:
    """Return the new place of each path that has moved.

    Every read of a file asks, so the answer is kept until git's index or HEAD changes.
    """
    root, disk = git.directory, Disk(git.directory)
    if not paths or find_root(root) is None:
        return {}
    with suppress(PmemError):  # then they come with their old paths, as far as we know
        memo = Memo(root, "moved", f"{head_commit(git)} {index_stamp(root)}")
        key = checksum("\n".join(sorted(paths)))
        found: dict[str, str] | None = memo.get(key)
        if found is None:
            tracked = FileSet(tracked_files(git))
            untracked = [path for path in paths if not tracked.has(path)]
            memo.put(key, found := _destinations(git, untracked) if untracked else {})
            memo.save()
        return {old: new for old, new in found.items() if not disk.has(old)}
    return {}


def _destinations(git: Git, paths: list[str]) -> dict[str, str]:
    from git_pmem.operations.freshness.checkout import Checkout  # most reads need none of these
    from git_pmem.operations.freshness.renames import Renames
    from git_pmem.operations.freshness.timeline import Timeline

    with closing(Checkout(git)) as checkout:
        renames = Renames(checkout, Timeline(checkout))
        return {path: new for path in paths if (new := renames.last_place(path))}
