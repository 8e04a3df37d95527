"""What a change does to the project's files. No content is read until it is asked for."""

import codecs
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_pmem.git.objects import object_ids, object_sizes
from git_pmem.git.run import Git, decode, records
from git_pmem.git.tracked import Blob

# Plumbing and spelled out, so that no setting or attribute can hide a line.
_PATCH = ("-r", "-p", "-U0", "-M", "--text", "--no-ext-diff", "--no-textconv", "--no-color")
_RAW = ("-r", "--raw", "-z", "--no-abbrev", "--no-renames")
_MAX_DIFFED_FILE_BYTES, _MAX_DIFFED_BYTES = 1024 * 1024, 32 * 1024 * 1024
_PATHS_IN_A_COMMAND = 100


class ChangedFile(NamedTuple):
    """A file that differs between two states.

    The ids of its contents. One is empty where the path is absent, a symlink or a submodule.
    """

    path: str
    old_id: str
    new_id: str


def changed_files(git: Git, old: str | None, new: str | None) -> list[ChangedFile]:
    """List the files that differ between two states.

    An `old` of None is before the first commit, and a `new` of None is git's index. A renamed file
    is there under both its names.
    """
    old = old or _empty_tree(git)
    command = ("diff-tree", *_RAW, old, new) if new else ("diff-index", "--cached", *_RAW, old)
    fields = records(git.text(*command, "--"))
    changed = []
    for meta, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = meta.removeprefix(":").split()
        changed.append(ChangedFile(path, _file_id(old_mode, old_id), _file_id(new_mode, new_id)))
    return changed


def changed_text(
    git: Git, old: str | None, new: str, files: Sequence[ChangedFile]
) -> dict[str, str]:
    """The lines that each of these files loses and gains. Large files are left out unread."""
    paths = [f":(top,literal){path}" for path in _small_files(git, files)]
    old = old or _empty_tree(git)
    texts: dict[str, str] = {}
    for start in range(0, len(paths), _PATHS_IN_A_COMMAND):
        some = paths[start : start + _PATHS_IN_A_COMMAND]
        texts.update(_parse(git.run("diff-tree", *_PATCH, old, new, "--", *some)[1]))
    return texts


def commits_before_push(git: Git, tip: str) -> list[str] | None:
    """Where the commits that no ref has yet branch off; None if there are no such commits."""
    listed = git.text("rev-list", "--boundary", tip, "--not", "--all").split()
    known = [commit[1:] for commit in listed if commit.startswith("-")]
    if not listed:
        return None
    if known:
        return git.text("merge-base", "--independent", *known).split()
    return []


def pushed_commits(git: Git, tip: str) -> dict[str, list[str]]:
    """The commits that no ref has yet, each with its parents and before them."""
    listing = git.text("rev-list", "--parents", "--topo-order", tip, "--not", "--all")
    return {commit: parents for commit, *parents in map(str.split, listing.splitlines())}


def push_changes_folder(git: Git, earlier: str | None, tip: str, folder: str) -> bool:
    """Whether a push changes anything in the folder.

    `earlier` is where the ref stood, or None for a new one.
    """
    if earlier:
        return bool(git.text("diff-tree", earlier, tip, "--", folder))
    return bool(git.text("rev-list", "-1", tip, "--not", "--all", "--", folder))


def folder_versions(git: Git, commits: Sequence[str], folder: str) -> dict[str, str]:
    """For each commit, a name that it shares with those in which the folder is the same."""
    names = object_ids(git, [f"{commit}:{folder}" for commit in commits])
    return dict(zip(commits, names, strict=True))


def _small_files(git: Git, files: Sequence[ChangedFile]) -> Iterator[str]:
    ids = [file.old_id for file in files if file.old_id]
    ids += [file.new_id for file in files if file.new_id]
    sizes = dict(zip(ids, object_sizes(git, ids), strict=True))
    left = _MAX_DIFFED_BYTES
    for file in files:
        size = max(sizes.get(file.old_id, 0), sizes.get(file.new_id, 0))
        if 0 < size <= min(left, _MAX_DIFFED_FILE_BYTES):
            left -= size
            yield file.path


def _empty_tree(git: Git) -> str:
    return git.text("hash-object", "-t", "tree", "--stdin")


def _file_id(mode: str, oid: str) -> str:
    return oid if Blob(int(mode, 8), oid).is_regular else ""


def _parse(output: bytes) -> Iterator[tuple[str, str]]:
    for part in output.split(b"\ndiff --git "):
        header, has_hunks, hunks = part.partition(b"\n@@ ")
        file = _file(header.rpartition(b"\n+++ ")[2])
        if file and has_hunks and b"\0" not in part:
            lines = decode(hunks).split("\n")[1:]
            removed = [text[1:] for text in lines if text.startswith("-")]
            added = [text[1:] for text in lines if text.startswith("+")]
            yield file, "\n".join(removed + added)


def _file(name: bytes) -> str | None:
    name = name.removesuffix(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return decode(name[2:]) if name.startswith(b"b/") else None
