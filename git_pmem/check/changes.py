"""What is wrong with a commit or a merge, judged by id whatever the files."""

from collections.abc import Container, Iterable, Iterator, Mapping

from git_pmem.entry.collection import Difference
from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FILES, LIBRARY
from git_pmem.entry.paths import excluded_paths, tied_paths
from git_pmem.entry.text import count, shell_word, some_of
from git_pmem.rules.findings import Finding

Changes = Mapping[str, Difference]  # by id


def vanished_entries(changes: Iterable[Difference]) -> Iterator[Finding]:
    """Warn of the active entries that a change deletes, as an agent's careless rewrite does."""
    by_place: dict[str, list[str]] = {}
    gone = (old for old, new in changes if old and not new and old.entry.status == "active")
    for entry, file, _ in sorted(gone, key=lambda old: (old.file, old.line)):
        by_place.setdefault(file if file in FILES else LIBRARY, []).append(entry.id)
    for place, ids in by_place.items():
        removed = count(len(ids), "active entry", "active entries")
        yield Finding("vanished-entry", place, 1, f"this removes {removed}: {some_of(ids, 50)}")


def weakened_constraints(changes: Iterable[Difference]) -> Iterator[Finding]:
    for before, after in changes:
        if not before or (before.entry.status, before.entry.kind) != ("active", "constraint"):
            continue
        old = before.entry
        named = f"the active constraint '{old.id}', which said: {old.conclusion}"
        if not after:
            yield Finding("constraint-changed", before.file, 1, f"this removes {named}")
        elif is_weaker(old, after.entry):
            yield Finding("constraint-changed", after.file, after.line, f"this rewrites {named}")


def is_weaker(old: Entry, new: Entry) -> bool:
    old, new = old.without_digests, new.without_digests
    is_narrowed = old.has_bans and _covers_less(old, new)
    return is_narrowed or not new.says_same_as(old) or not set(old.details) <= set(new.details)


def _covers_less(old: Entry, new: Entry) -> bool:
    """Whether an added path takes files away: a first path does, and so does one with a `!`."""
    if not set(excluded_paths(new)) <= set(excluded_paths(old)):
        return True
    was_everywhere = not old.values("path") or "." in tied_paths(old)
    return was_everywhere and bool(new.values("path")) and "." not in tied_paths(new)


def moves_against_changes(
    ours: Changes, theirs: Changes, kept: Container[str]
) -> Iterator[Finding]:
    """Warn where one side moves an entry and the other edits or removes it.

    Git merges each file alone, so a change does not follow an entry to another file. `kept` has the
    ids in the result.
    """
    for mover, other in ((ours, theirs), (theirs, ours)):
        for entry_id in sorted(mover.keys() & other.keys()):
            (old, new), changed = mover[entry_id], other[entry_id].new
            if not old or not new or old.file == new.file or entry_id not in kept:
                continue
            # An edit follows a renamed library file, and is a conflict within the core.
            if changed and (old.file in FILES) == (new.file in FILES):
                continue
            if changed and (changed.file != old.file or changed.entry == new.entry):
                continue
            what = "edits it" if changed else "removes it"
            message = f"one side moves '{entry_id}' from {old.file} to here, and the other {what}"
            forget = f"if it should go, run `git pmem forget --id {shell_word(entry_id)} --apply`"
            carry = f"carry the edit over to this file, and drop the copy in {old.file}"
            yield Finding("moved-and-changed", new.file, 1, message, carry if changed else forget)


def misplaced_edits(ours: Changes, theirs: Changes, merged: Changes) -> dict[str, Finding]:
    """Find, by id, the edits that git merged into the wrong entry.

    Git takes a new file for a renamed one if they are alike.
    """
    found = {}
    for one, other in ((ours, theirs), (theirs, ours)):
        edited = {
            change: entry_id
            for entry_id in sorted(one.keys() & other.keys())
            for old, new in [other[entry_id]]
            if old and new
            for change in _detail_changes(old.entry, new.entry)
        }
        for entry_id in sorted(one.keys() & merged.keys() - other.keys()) if edited else ():
            meant, result = one[entry_id].new, merged[entry_id].new
            if meant and result:
                changes = _detail_changes(meant.entry, result.entry)
            else:
                changes = set()
            if result and (strays := changes & edited.keys()):
                source = edited[min(strays)]
                message = f"git merged an edit of '{source}' into '{entry_id}', another entry"
                remedy = "take it back out; if it does belong here, add it after the merge"
                found[entry_id] = Finding("misplaced-edit", result.file, 1, message, remedy)
    return found


def _detail_changes(old: Entry, new: Entry) -> set[tuple[bool, str]]:
    """Each detail that came or went, with whether it came."""
    return {(detail in new.details, detail) for detail in set(old.details) ^ set(new.details)}
