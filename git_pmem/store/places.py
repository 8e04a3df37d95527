"""The user's state directory: what we note about a repository and never share."""

import os
import sys
import zlib
from contextlib import suppress

from git_pmem.git.discover import common_directory


def state_home() -> str:
    base = os.environ.get("XDG_STATE_HOME") or os.path.join(".local", "state")
    return os.path.join(os.path.expanduser("~"), base, "git-pmem")


def cache_home() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or ".cache"
    return os.path.join(os.path.expanduser("~"), base, "git-pmem")


def checkout_cache(folder: str, kind: str) -> str:
    """Return the cache folder of a checkout.

    Another installation may parse, stem or judge otherwise, so each has its own.
    """
    installation = f"{sys.hexversion} {__file__} {os.stat(__file__).st_mtime_ns}"
    name = os.path.basename(folder.removesuffix(os.sep + ".ai"))[:40]
    number = zlib.crc32(os.fsencode(folder + installation))
    return os.path.join(cache_home(), f"{name}-{number:08x}-{kind}")


def repository_state(root: str) -> str:
    """Return the state folder of a repository, which all its worktrees share."""
    common = common_directory(root)
    name = os.path.basename(common.removesuffix(os.sep + ".git"))[:40]
    return os.path.join(
        state_home(), "repositories", f"{name}-{zlib.crc32(os.fsencode(common)):08x}"
    )


def make_private_directory(path: str) -> None:
    os.makedirs(state_home(), mode=0o700, exist_ok=True)
    os.makedirs(path, exist_ok=True)


def hook_mark(root: str, host: str) -> str:
    """An empty file, whose time says when the host last ran our hook in the repository."""
    return os.path.join(repository_state(root), f"{host}.ran")


def touch(path: str) -> None:
    with suppress(OSError):
        if not os.path.exists(path):
            make_private_directory(os.path.dirname(path))
        with open(path, "wb"):
            os.utime(path)
