"""Git's own merge of the memory in two commits, tried in a scratch repository.

Only git can tell which files it will take for renamed ones. Nothing is written to the user's
repository, and no merge driver runs.
"""

import os
import tempfile
from collections.abc import Sequence
from typing import NamedTuple

from git_pmem.memory.layout import FOLDER
from git_pmem.repo.program import Git, GitError, decode, records

_SETTINGS = {  # git's defaults, whatever the user has set
    "merge.renames": "true",
    "merge.renameLimit": "7000",
    "merge.directoryRenames": "conflict",
    "merge.default": "text",
    "core.attributesFile": os.devnull,
}
_COMMIT_HEADER = "author pmem <> 0 +0000\ncommitter pmem <> 0 +0000\n"


class TrialMerge(NamedTuple):
    """The result of a merge that git tried. Names start below `.ai/`."""

    blobs: dict[str, str]  # the object id of each file of the result
    conflicts: list[list[str]]  # the files that each involves


def try_merge(git: Git, ancestors: Sequence[str], ours: str, theirs: str) -> TrialMerge | None:
    """Have git try a merge of the memory.

    None where git cannot tell: it is older than 2.38, or a partial clone lacks a file.
    """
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
        rows = records(self._text("ls-tree", "-r", "-z", "--full-tree", fields[0]))
        blobs = {name: meta.split()[2] for meta, name in (row.split("\t", 1) for row in rows)}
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
