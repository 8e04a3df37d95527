"""Git's own merges: of three texts, of the memory in two commits, and in a rebase.

Only git can tell which files it will take for renamed ones. Nothing is written to the user's
repository, and no merge driver runs.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from git_pmem.entry.layout import FOLDER
from git_pmem.git.discover import git_directory
from git_pmem.git.history import merge_bases
from git_pmem.git.objects import find_commit, list_tree
from git_pmem.git.run import Git, GitError, decode, records

_SETTINGS = {  # git's defaults, whatever the user has set
    "merge.renames": "true",
    "merge.renameLimit": "7000",
    "merge.directoryRenames": "conflict",
    "merge.default": "text",
    "core.attributesFile": os.devnull,
}
_COMMIT_HEADER = "author pmem <> 0 +0000\ncommitter pmem <> 0 +0000\n"


def merge_text(git: Git, base: str, ours: str, theirs: str, marker_size: int) -> tuple[str, bool]:
    """The result in diff3 style, and whether it is clean."""
    import tempfile  # slow to load, and no commit needs it

    with tempfile.TemporaryDirectory() as scratch:
        arguments = ["merge-file", "--stdout", "--diff3", f"--marker-size={marker_size}"]
        for label, text in (("ours", ours), ("base", base), ("theirs", theirs)):
            path = os.path.join(scratch, label)
            with open(path, "wb") as file:
                file.write(text.encode())
            arguments += ["-L", label, path]
        conflicts, output = git.run(*arguments, ok=range(128))
    return output.decode(), not conflicts


def merge_files_as_text(
    git: Git, base: str, ours: str, theirs: str, marker_size: int
) -> tuple[str, bool]:
    """Merge three files by their paths, as git would with no driver."""
    labels = ("-L", "ours", "-L", "base", "-L", "theirs")
    arguments = ("merge-file", "--stdout", f"--marker-size={marker_size}", *labels)
    conflicts, output = git.run(*arguments, "--", ours, base, theirs, ok=range(128))
    return decode(output), not conflicts


class TrialMerge(NamedTuple):
    """The result of a merge that git tried. Names start below `.ai/`."""

    blobs: dict[str, str]  # the object id of each file of the result
    conflicts: list[list[str]]  # the files that each involves


def try_merge(git: Git, ancestors: Sequence[str], ours: str, theirs: str) -> TrialMerge | None:
    """Have git try a merge of the memory.

    None where git cannot tell: it is older than 2.38, or a partial clone lacks a file.
    """
    import tempfile  # slow to load, and no commit needs it

    with tempfile.TemporaryDirectory() as folder:
        try:
            scratch = _Scratch(git, folder)
            bases = [scratch.copy(ancestor, []) for ancestor in ancestors]
            return scratch.merge(scratch.copy(ours, bases), scratch.copy(theirs, bases))
        except GitError:
            return None


class _Scratch:
    """A bare repository that borrows the objects of the real one."""

    def __init__(self, git: Git, folder: str) -> None:
        self._git = git
        self._options = [f"--git-dir={folder}"]
        for key, value in _SETTINGS.items():
            self._options += ["-c", f"{key}={value}"]
        objects = git.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
        hash_name = git.text("rev-parse", "--show-object-format")
        # By hand, since `git init` would heed the variables that name the real repository.
        files = {
            "HEAD": "ref: refs/heads/main\n",
            "config": "[core]\nrepositoryFormatVersion = 1\nbare = true\n"
            f"[extensions]\nobjectFormat = {hash_name}\n",
            "objects/info/alternates": f"{objects}\n",
        }
        for name in ("refs", "objects/info"):
            os.makedirs(os.path.join(folder, name))
        for name, text in files.items():
            with open(os.path.join(folder, name), "wb") as file:
                file.write(os.fsencode(text))

    def copy(self, commit: str, parents: list[str]) -> str:
        """Write a scratch commit whose root is the `.ai/` of a real commit, and return its id."""
        tree = self._git.ask("rev-parse", "--quiet", "--verify", f"{commit}:{FOLDER}")
        tree = tree or self._text("mktree")
        lines = [f"tree {tree}\n", *(f"parent {parent}\n" for parent in parents), _COMMIT_HEADER]
        content = "".join([*lines, f"\n{commit}\n"]).encode()
        return self._text("hash-object", "-t", "commit", "-w", "--stdin", stdin=content)

    def merge(self, ours: str, theirs: str) -> TrialMerge:
        command = ("merge-tree", "--write-tree", "-z", "--name-only", "--messages", ours, theirs)
        _, output = self._git.run(*self._options, *command, ok=range(2))
        fields = records(decode(output))
        if "" not in fields:
            raise GitError("git gave no result for the merge", "run `git fsck`")
        result = list_tree(Git(self._git.directory, *self._options), fields[0])
        blobs = {name: item.oid for name, item in result.items()}
        return TrialMerge(blobs, _conflicts(fields[fields.index("") + 1 :]))

    def _text(self, *arguments: str, stdin: bytes = b"") -> str:
        return self._git.text(*self._options, *arguments, stdin=stdin)


def _conflicts(fields: list[str]) -> list[list[str]]:
    """Parse the conflicts that `git merge-tree` reports.

    Each message is a number, that many paths, a fixed name for its kind, and a sentence.
    """
    conflicts, start = [], 0
    while start < len(fields) and fields[start].isdigit():
        end = start + 1 + int(fields[start])
        if fields[end].startswith("CONFLICT"):
            conflicts.append(fields[start + 1 : end])
        start = end + 2
    return conflicts


class Replay(NamedTuple):
    """What changed from `base` to `tip` is applied to `onto`."""

    base: str | None
    tip: str
    onto: str


def current_replay(git: Git) -> Replay | None:
    tip, onto = _ends_of_rebase(git)
    if tip and onto:
        return Replay(next(iter(merge_bases(git, tip, onto)), None), tip, onto)
    picked, head = find_commit(git, "CHERRY_PICK_HEAD"), find_commit(git, "HEAD")
    if picked and head:
        return Replay(find_commit(git, f"{picked}^"), picked, head)
    return None


def _ends_of_rebase(git: Git) -> tuple[str | None, str | None]:
    """Return the branch as it was before the rebase, and the commit that it is put on."""
    for backend in ("rebase-merge", "rebase-apply"):
        tip = _commits_in(git, backend, "orig-head")
        onto = _commits_in(git, backend, "onto")
        if tip and onto:
            return tip[0], onto[0]
    # `rebase --apply` saves those only if it stops. Its list has each old commit, then the new.
    if rewritten := _commits_in(git, "rebase-apply", "rewritten"):
        return find_commit(git, "ORIG_HEAD"), find_commit(git, f"{rewritten[1]}^")
    return None, None


def _commits_in(git: Git, folder: str, name: str) -> list[str]:
    with suppress(OSError), open(os.path.join(git_directory(git.directory), folder, name)) as file:
        return file.read().split()
    return []
