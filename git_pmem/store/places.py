"""Where the user's state and caches are."""

import os
import sys
import time
import zlib
from contextlib import suppress

from git_pmem.git.discover import common_directory


def state_home() -> str:
    base = os.environ.get("XDG_STATE_HOME") or os.path.join(".local", "state")
    return os.path.join(os.path.expanduser("~"), base, "git-pmem")


def cache_home() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or ".cache"
    return os.path.join(os.path.expanduser("~"), base, "git-pmem")


def checkout_cache(folder: str) -> str:
    """Return the cache folder of a checkout.

    Another installation may parse, stem or judge otherwise, so each has its own.
    """
    installation = f"{sys.hexversion} {__file__} {os.stat(__file__).st_mtime_ns}"
    folder = folder.removesuffix(os.sep + ".ai")
    name = os.path.basename(folder)[:40]
    number = zlib.crc32(os.fsencode(folder + installation))
    return os.path.join(cache_home(), f"{name}-{number:08x}")


def repository_key(root: str | None) -> str:
    """Return a repository's name in the state, which its worktrees share. None stands for all."""
    if root is None:
        return ""
    common = common_directory(root)
    name = os.path.basename(common.removesuffix(os.sep + ".git"))[:40]
    return f"{name.encode(errors='replace').decode()}-{zlib.crc32(os.fsencode(common)):08x}"


def make_private_directory(path: str) -> None:
    os.makedirs(state_home(), mode=0o700, exist_ok=True)
    os.makedirs(path, exist_ok=True)


def expired(folder: str, *, days: int, at_most: int) -> list[str]:
    """Return what in the folder is too old, or past the newest `at_most`."""
    ages = []
    with suppress(OSError), os.scandir(folder) as children:
        for child in children:
            ages.append((time.time() - child.stat().st_mtime, child.path))
    paths = []
    for number, (age, path) in enumerate(sorted(ages)):
        if age > days * 86_400 or number >= at_most:
            paths.append(path)
    return paths
