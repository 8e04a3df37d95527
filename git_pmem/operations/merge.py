"""Merging memory files: for git's merge driver, and to foresee a merge."""

from functools import partial

from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.memory.layout import FILES, MAX_FILE_BYTES
from git_pmem.memory.merge import merge
from git_pmem.operations.revisions import common_ancestors
from git_pmem.repo.objects import Objects
from git_pmem.repo.program import Git
from git_pmem.repo.text_merge import merge_text
from git_pmem.store import durable
from git_pmem.store.snapshot import Source


def merge_files(git: Git, base: str, ours: str, theirs: str, marker_size: int) -> bool:
    """Leave the result at the path `ours`, as git expects. Returns whether it is clean."""
    old, our, their = map(_read, (base, ours, theirs))
    text, is_clean = merge(old, our, their, partial(merge_text, git), marker_size)
    durable.replace(ours, text)
    return is_clean


def foresee_merge(git: Git, objects: Objects, ours: str, theirs: str) -> "MergedFiles":
    """Where there are several common ancestors, they are merged first, as git does."""
    first, *others = common_ancestors(git, ours, theirs) or [""]
    base = foresee_merge(git, objects, first, others[0]) if others else objects.files(first or None)
    return MergedFiles(git, base, objects.files(ours), objects.files(theirs))


class MergedFiles:
    def __init__(self, git: Git, base: Source, ours: Source, theirs: Source) -> None:
        self._git = git
        self._sources = (base, ours, theirs)

    def read(self, name: str, at_most: int = -1) -> bytes | None:
        versions = base, ours, theirs = [_attempt(source, name) for source in self._sources]
        if base in (ours, theirs) or ours == theirs:
            return self._sources[2 if ours == base else 1].read(name, at_most)
        texts = [(source.read(name) or b"").decode() for source in self._sources[1:]]
        ancestor = base.decode(errors="replace") if isinstance(base, bytes) else ""
        if None in versions[1:]:
            message = "one side deletes this file and the other changes it"
            raise UnreadableFileError("conflict-markers", message, "merge the base and resolve it")
        as_text = partial(merge_text, self._git)
        if name in FILES:
            return merge(ancestor, texts[0], texts[1], as_text).text.encode()
        return as_text(ancestor, texts[0], texts[1], 7)[0].encode()

    def names(self, folder: str) -> list[str]:
        base, ours, theirs = (set(source.names(folder)) for source in self._sources)
        gone = {name for name in base - (ours & theirs) if _attempt(self, name) is None}
        return sorted((ours | theirs) - gone)


def _attempt(source: Source, name: str) -> bytes | str | None:
    """The content, or the rule that stops it from being read."""
    try:
        return source.read(name)
    except UnreadableFileError as error:
        return error.rule
    except UnicodeDecodeError:
        return "not-utf8"


def _read(path: str) -> str:
    with open(path, "rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    hint = "git merges it as text instead"
    if len(content) > MAX_FILE_BYTES:
        raise PmemError("a version of the file is over 8 MiB", hint)
    try:
        return content.decode()
    except UnicodeDecodeError:
        raise PmemError("a version of the file is not UTF-8", hint) from None
