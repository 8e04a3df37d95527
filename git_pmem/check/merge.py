"""Merging memory files: for git's merge driver, and to foresee a merge."""

from collections.abc import Iterator
from functools import cached_property, partial

from git_pmem.entry.layout import (
    FILES,
    LIBRARY,
    MAX_FILE_BYTES,
    Stamps,
    holds_entries,
    is_library_file,
)
from git_pmem.entry.merge import merge
from git_pmem.entry.parse import parse
from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.git.merge import merge_text
from git_pmem.git.objects import Objects
from git_pmem.git.run import Git
from git_pmem.history.log import common_ancestors
from git_pmem.store import disk
from git_pmem.store.folder import Source

_BOTH_CHANGED = "both"


def merge_files(git: Git, base: str, ours: str, theirs: str, marker_size: int) -> bool:
    """Leave the result at the path `ours`, as git expects. Returns whether it is clean."""
    old, our, their = map(_read, (base, ours, theirs))
    text, is_clean = merge(old, our, their, partial(merge_text, git), marker_size)
    disk.replace(ours, text)
    return is_clean


def foresee_merge(git: Git, objects: Objects, ours: str, theirs: str) -> "MergedFiles":
    """Return the memory as merging two commits would leave it.

    Where there are several common ancestors, they are merged first, as git does.
    """
    first, *others = common_ancestors(git, ours, theirs) or [""]
    base: Source
    if others:
        base = foresee_merge(git, objects, first, others[0])
    else:
        base = objects.files(first or None)
    return MergedFiles(git, base, objects.files(ours), objects.files(theirs))


class MergedFiles:
    """The files as a merge with our driver would leave them."""

    def __init__(self, git: Git, base: Source, ours: Source, theirs: Source) -> None:
        self._as_text = partial(merge_text, git)
        self.base, self.sides = base, (ours, theirs)
        self._sources = (base, ours, theirs)

    def read(self, name: str, at_most: int = -1) -> bytes | None:
        if name in self._renames.values():
            return None
        versions = base, ours, theirs = self._versions(name)
        if base in (ours, theirs) or ours == theirs:
            source, name = self._places(name)[2 if ours == base else 1]
            return source.read(name, at_most)
        texts = [(source.read(at) or b"").decode() for source, at in self._places(name)[1:]]
        ancestor = base.decode(errors="replace") if isinstance(base, bytes) else ""
        if None in versions[1:]:
            message = "one side deletes this file and the other changes it"
            raise UnreadableFileError("conflict-markers", message, "merge the base and resolve it")
        if holds_entries(name):
            return merge(ancestor, texts[0], texts[1], self._as_text).text.encode()
        return self._as_text(ancestor, texts[0], texts[1], 7)[0].encode()

    def names(self, folder: str) -> list[str]:
        return sorted(self.stamps(folder).by_name)

    def is_link(self, name: str) -> bool:
        base, ours, theirs = [source.is_link(name) for source in self._sources]
        return theirs if ours == base else ours

    def pinned_commit(self, name: str) -> str | None:
        base, ours, theirs = [source.pinned_commit(name) for source in self._sources]
        return ours if theirs == base else theirs

    def stamps(self, folder: str) -> Stamps:
        listings = [source.stamps(folder).by_name for source in self._sources]
        stamps = {}
        for name in (listings[1].keys() | listings[2].keys()) - set(self._renames.values()):
            versions = []
            for listing, (_, place) in zip(listings, self._places(name), strict=True):
                versions.append(listing.get(place))
            base, ours, theirs = versions
            if base == ours:
                stamp = theirs
            elif theirs in (base, ours):
                stamp = ours
            else:
                stamp = _BOTH_CHANGED
            if stamp is not None:
                stamps[name] = stamp
        return Stamps(stamps, lambda name: stamps[name] != _BOTH_CHANGED)

    def clean_only_by_entry(self) -> Iterator[str]:
        """The files of entries that we can merge and a merge of plain text cannot."""
        for name in filter(holds_entries, [*FILES, *self._changed_by_both]):
            versions = [version or b"" for version in self._versions(name)]
            texts = [each.decode(errors="replace") for each in versions if isinstance(each, bytes)]
            if len(set(texts)) < 3:
                continue
            base, ours, theirs = texts
            _, is_clean_as_text = self._as_text(base, ours, theirs, 7)
            if not is_clean_as_text and merge(base, ours, theirs, self._as_text).is_clean:
                yield name

    @cached_property
    def _changed_by_both(self) -> list[str]:
        stamps = self.stamps(LIBRARY)
        return sorted(name for name in stamps.by_name if not stamps.can_be_kept(name))

    @cached_property
    def _renames(self) -> dict[str, str]:
        """The earlier name of each library file that one side renamed and the other changed.

        Git follows these by likeness. We go by the ids inside.
        """
        base, *sides = [source.stamps(LIBRARY).by_name for source in self._sources]
        renames = {}
        for mover, (moved, other) in zip(self.sides, (sides, sides[::-1]), strict=True):
            left = [n for n in base.keys() - moved.keys() if other.get(n, base[n]) != base[n]]
            by_ids = {_ids(self.base, name): name for name in left}
            if left:
                for name in sorted(moved.keys() - base.keys() - other.keys()):
                    ids = _ids(mover, name)
                    if ids and ids in by_ids:
                        renames[name] = by_ids.pop(ids)
        return renames

    def _places(self, name: str) -> list[tuple[Source, str]]:
        """Where the base and each side have the file."""
        if name not in self._renames:
            return [(source, name) for source in self._sources]
        places = []
        for source in self._sources:
            has_new_name = _attempt(source, name)
            places.append((source, name if has_new_name else self._renames[name]))
        return places

    def _versions(self, name: str) -> list[bytes | str | None]:
        return [_attempt(source, at) for source, at in self._places(name)]


def _ids(source: Source, name: str) -> frozenset[str]:
    content = _attempt(source, name) if is_library_file(name) else None
    text = content.decode(errors="replace") if isinstance(content, bytes) else ""
    return frozenset(entry.id for entry in parse(text).entries)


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
