"""How entries differ between two states."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

from git_pmem.memory.collection import NO_LINE, Located

CHANGES = ("added", "changed", "retired", "removed")


class Difference(NamedTuple):
    old: Located | None
    new: Located | None

    @property
    def latest(self) -> Located:
        """The new version, or the last one of an entry that is removed."""
        version = self.new or self.old
        assert version
        return version

    @property
    def id(self) -> str:
        return self.latest.entry.id

    @property
    def change(self) -> str:
        if self.old is None or self.new is None:
            return "added" if self.new else "removed"
        if self.old.entry.is_live and not self.new.entry.is_live:
            return "retired"
        return "changed"

    @property
    def particulars(self) -> list[str]:
        """What changed in an entry that is in both states."""
        if self.old is None or self.new is None:
            return []
        old, new = (
            {**version.entry._asdict(), "file": version.file} for version in (self.old, self.new)
        )
        fields = [name for name in ("status", "kind", "date", "file") if old[name] != new[name]]
        lines = [f"{name}: {old[name]} → {new[name]}" for name in fields]
        if old["conclusion"] != new["conclusion"]:
            lines.append(f"was: {old['conclusion']}")
        had, has = set(old["details"]), set(new["details"])
        lines += [f"- {detail}" for detail in old["details"] if detail not in has]
        lines += [f"+ {detail}" for detail in new["details"] if detail not in had]
        return lines or ["details reordered"]


def differences(old: Mapping[str, Located], new: Mapping[str, Located]) -> Iterator[Difference]:
    ids: Iterable[str] = {entry_id for entry_id, _ in old.items() ^ new.items()}
    return (Difference(old.get(entry_id), new.get(entry_id)) for entry_id in sorted(ids))


def differences_by_copy(old: Iterable[Located], new: Iterable[Located]) -> Iterator[Difference]:
    """Yield the differences between two lists of entries.

    Where an id stands twice, each copy has its own.
    """
    had, has = (Counter(each._replace(line=NO_LINE) for each in state) for state in (old, new))
    by_id: dict[str, tuple[list[Located], list[Located]]] = {}
    for side, versions in enumerate((had - has, has - had)):
        for version in versions.elements():
            by_id.setdefault(version.entry.id, ([], []))[side].append(version)
    return (Difference(*pair) for _, sides in sorted(by_id.items()) for pair in zip_longest(*sides))
