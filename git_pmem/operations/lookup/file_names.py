"""How many tracked files have a name. An answer is kept until git's index changes."""

from collections import Counter
from functools import lru_cache

from git_pmem.repo.code import index_stamp, tracked_files
from git_pmem.repo.program import Git
from git_pmem.store.state.memo import Memo


def files_named(git: Git, name: str) -> int:
    root, stamp = git.directory, index_stamp(git.directory)
    if not stamp:
        return 0
    memo = _memo(root, stamp)
    count = memo.remember(name, lambda: _counts(root, stamp)[name])
    memo.save()
    return count


@lru_cache(4)
def _memo(root: str, stamp: str) -> Memo:
    return Memo(root, "names", stamp)


@lru_cache(1)
def _counts(root: str, _stamp: str) -> Counter[str]:
    return Counter(path.rpartition("/")[2] for path in tracked_files(Git(root)))
