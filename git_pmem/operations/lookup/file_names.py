"""How many tracked files have a name. An answer is kept until git's index changes."""

from collections import Counter
from collections.abc import Iterable

from git_pmem.repo.code import index_stamp, tracked_files
from git_pmem.repo.program import Git
from git_pmem.store.state.memo import Memo


def files_named(git: Git, names: Iterable[str]) -> dict[str, int]:
    """Count the tracked files that have each of these names, in any folder."""
    names = set(names)
    stamp = index_stamp(git.directory) if names else ""
    if not stamp:
        return dict.fromkeys(names, 0)
    memo = Memo(git.directory, "names", stamp)
    counts = {name: memo.get(name) for name in names}
    if None in counts.values():
        tracked = Counter(path.rpartition("/")[2] for path in tracked_files(git))
        for name in names:
            counts[name] = tracked[name]
            memo.put(name, tracked[name])
        memo.save()
    return counts
