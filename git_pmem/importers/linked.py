"""Records that have ids of their own, and may replace one another."""

from collections.abc import Iterator
from typing import NamedTuple

from git_pmem.importers.items import Item, Record, Skipped
from git_pmem.memory.entry import Entry


class Linked(NamedTuple):
    record: Record
    key: str  # its id in the source
    time: str  # sorts as text
    supersedes: list[str]
    superseded_by: list[str]


def resolved(found: list[Linked | Item]) -> Iterator[Item]:
    """The newest copy of each id, retired if any other record says that it replaces it."""
    linked = [each for each in found if isinstance(each, Linked)]
    newest = {each.key: each for each in sorted(linked, key=lambda each: each.time)}
    replacements = {key: list(each.superseded_by) for key, each in newest.items()}
    for key, replacing in newest.items():
        for old in set(replacing.supersedes) & newest.keys() - {key}:
            replacements[old].append(key)

    for each in found:
        if not isinstance(each, Linked):
            yield each
        elif newest[each.key] is not each:
            yield Skipped(each.record.source, f"{newest[each.key].record.source} has its id")
        else:
            record, keys = each.record, dict.fromkeys(replacements[each.key])
            links = [f"superseded-by: {newest[k].record.entry.id}" for k in keys if k in newest]
            if keys:
                earlier = record.earlier and _retired(record.earlier, links)
                record = record._replace(entry=_retired(record.entry, links), earlier=earlier)
            yield record


def _retired(entry: Entry, links: list[str]) -> Entry:
    return entry._replace(status="superseded", details=(*entry.details, *links))
