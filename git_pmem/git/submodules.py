"""The commit that a submodule is pinned to, read from wherever the clone keeps it."""

import glob
import os
import weakref
from contextlib import suppress

from git_pmem.entry.layout import FOLDER, MEMORY_NAMES
from git_pmem.git.discover import common_directory, git_directory
from git_pmem.git.files import submodule_names
from git_pmem.git.objects import Objects, find_commit, list_tree
from git_pmem.git.run import Git, GitError, records
from git_pmem.git.tracked import TrackedFiles


def staged_pin(git: Git, path: str) -> str | None:
    """The commit that git's index has for a submodule. In a conflict, that of our side."""
    with suppress(GitError):
        for row in records(git.text("ls-files", "--stage", "-z", "--", f":(literal){path}")):
            mode, oid, stage = row.split()[:3]
            if mode == "160000" and stage in ("0", "2"):
                return oid
    return None


def pin_in(git: Git, commit: str, path: str) -> str | None:
    return git.ask("rev-parse", "--quiet", "--verify", f"{commit}:{path}")


def was_pinned(git: Git, commit: str, path: str, pin: str) -> bool:
    """Whether the history of a commit has ever had the submodule at that pin."""
    form = ("--format=", "--raw", "--no-abbrev", "--ignore-submodules=none")
    return pin in git.text("log", *form, commit, "--", f":(literal){path}")


def descends_from(root: str, path: str, commit: str, ancestor: str) -> bool:
    """Whether the clone can show that one commit of a submodule is, or follows, another."""
    for store in _stores(root, path):
        with suppress(GitError):
            if store.ask("merge-base", "--is-ancestor", ancestor, commit) is not None:
                return True
    return False


def submodule_files(root: str, path: str, commit: str) -> TrackedFiles | None:
    """A memory's files in a commit of a submodule, from its top. None if the clone lacks it."""
    for store in _stores(root, path):
        with suppress(GitError):
            if not find_commit(store, commit):
                continue
            items = list_tree(store, commit, [FOLDER, *MEMORY_NAMES])
            objects = Objects(store)
            files = TrackedFiles({f"{FOLDER}/{name}": items[name] for name in items}, objects.blob)
            weakref.finalize(files, objects.close)
            return files
    return None


def _stores(root: str, path: str) -> list[Git]:
    """The submodule's git directories in all worktrees, of which each has its own or none."""
    common = common_directory(root)
    places = []
    for checkout in (root, os.path.dirname(common)):
        folder = os.path.normpath(os.path.join(checkout, path))
        if os.path.realpath(folder) == folder:
            places.append(git_directory(folder))
    name = submodule_names(root).get(path, path)
    if ".." not in name.replace("\\", "/").split("/"):  # git refuses such a name too
        worktrees = glob.glob(os.path.join(glob.escape(common), "worktrees", "*"))
        for directory in (common, *sorted(worktrees)):
            places.append(os.path.normpath(f"{directory}/modules/{name}"))
    # In a hook the environment names the outer repository, and a store's worktree may be gone.
    options = ("--git-dir=.", "--work-tree=.")
    return [Git(place, *options) for place in dict.fromkeys(places) if os.path.isdir(place)]
