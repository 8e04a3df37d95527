"""The rules that compare entries before and after a change, by id and whatever their files."""

from collections.abc import Iterator

from git_pmem.check.states import NOT_IN_CLONE, Change, Changes, Merge
from git_pmem.entry.collection import Located
from git_pmem.entry.entry import Entry
from git_pmem.entry.hints import command
from git_pmem.entry.layout import CONFIG, FILES, FOLDER, LIBRARY
from git_pmem.entry.paths import excluded_paths, tied_paths
from git_pmem.entry.text import count, git_in, some_of
from git_pmem.rules.findings import Finding
from git_pmem.store.entries import Catalogue
from git_pmem.store.settings import FORMAT_VERSION, SETTINGS, TEAM
from git_pmem.store.snapshot import Snapshot, first_with


def removed_entries(change: Change) -> Iterator[Finding]:
    """Warn of the active entries that a change deletes, as an agent's careless rewrite does."""
    removed = []
    for old, new in change.entries.values():
        if old and not new:
            removed.append(old)
    return _vanished(removed)


def weakened_constraints(change: Change) -> Iterator[Finding]:
    for before, after in change.entries.values():
        if not before or not before.entry.is_active_constraint:
            continue
        old = before.entry
        named = f"the active constraint '{old.id}', which said: {old.conclusion}"
        if not after:
            yield Finding("constraint-changed", before.file, 1, f"this removes {named}")
        elif _is_weaker(old, after.entry):
            message = f"this {_verb(after.entry)} {named}"
            yield Finding("constraint-changed", after.file, after.line, message)


def weakened_shared(change: Change) -> Iterator[Finding]:
    """Warn of each shared constraint that a change removes, rewrites or hides."""
    before = [change.before.memory, *change.before.shared]
    after = [change.after.memory, *change.after.shared]
    unknown = {each.layer.name for each in after if each.layer.absence is NOT_IN_CLONE}
    for memory in before[1:]:
        name = memory.layer.name
        if memory.layer.absence is NOT_IN_CLONE and name not in unknown:
            message = f"this clone lacks the base's commit of {name}, so the update is not judged"
            remedy = f"run `{git_in(f'{FOLDER}/{name}')} fetch --unshallow`"
            yield Finding("shared-memory", name, 1, message, remedy)
        for card in memory.catalogue.cards:
            if not card.is_active_constraint:
                continue
            owner = first_with(after, card.id)
            if first_with(before, card.id) is memory and (owner or name not in unknown):
                yield from _weakening(memory, memory.catalogue.copies(card.id)[0], owner)


def raised_limits(change: Change) -> Iterator[Finding]:
    before, after = change.before.memory.config, change.after.memory.config
    for setting in SETTINGS.values():
        if setting.scope != TEAM or setting is FORMAT_VERSION:
            continue
        old, new = before[setting], after[setting]
        if type(old) is int and type(new) is int and new > old:
            message = f"this raises {setting.key} from {old:,} to {new:,}"
            yield Finding("limit-raised", CONFIG, after.line_of(setting.key), message)


def dropped_by_merge(change: Change) -> Iterator[Finding]:
    """Warn of entries that the other branch added and the merge lacks, as after `--ours`."""
    if change.merge is None:
        return
    result = change.after.memory.catalogue
    dropped = []
    for entry_id, (old, new) in change.merge.theirs.items():
        if new and not old and entry_id not in result and entry_id not in result.unreadable:
            dropped.append(new)
    yield from _vanished(dropped)


def moved_and_changed(change: Change) -> Iterator[Finding]:
    """Warn where one side moves an entry and the other edits or removes it.

    Git merges each file alone, so a change does not follow an entry to another file.
    """
    if change.merge is None:
        return
    ours, theirs = change.merge.ours, change.merge.theirs
    kept = change.after.memory.catalogue.ids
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
            forget = f"if it should go, run `{command('forget', id=entry_id, apply=True)}`"
            carry = f"carry the edit over to this file, and drop the copy in {old.file}"
            yield Finding("moved-and-changed", new.file, 1, message, carry if changed else forget)


def misplaced_by_merge(change: Change) -> Iterator[Finding]:
    if change.merge:
        yield from misplaced_edits(change.merge, change.after.memory.catalogue).values()


def misplaced_edits(merge: Merge, result: Catalogue) -> dict[str, Finding]:
    """Find, by id, the edits that git merged into the wrong entry.

    Git takes a new file for a renamed one if they are alike.
    """
    merged = result.changes_since(merge.base)
    found = {}
    for one, other in ((merge.ours, merge.theirs), (merge.theirs, merge.ours)):
        edited = _edits_of_contested_entries(one, other)
        if not edited:
            continue
        for entry_id in sorted(one.keys() & merged.keys() - other.keys()):
            meant, got = one[entry_id].new, merged[entry_id].new
            if not meant or not got:
                continue
            strays = _detail_changes(meant.entry, got.entry) & edited.keys()
            if strays:
                source = edited[min(strays)]
                message = f"git merged an edit of '{source}' into '{entry_id}', another entry"
                remedy = "take it back out; if it does belong here, add it after the merge"
                found[entry_id] = Finding("misplaced-edit", got.file, 1, message, remedy)
    return found


def _edits_of_contested_entries(one: Changes, other: Changes) -> dict[tuple[bool, str], str]:
    """Return what `other` did to the details of entries that both sides changed, with each id."""
    edited = {}
    for entry_id in sorted(one.keys() & other.keys()):
        old, new = other[entry_id]
        if old and new:
            for edit in _detail_changes(old.entry, new.entry):
                edited[edit] = entry_id
    return edited


def _detail_changes(old: Entry, new: Entry) -> set[tuple[bool, str]]:
    """Each detail that came or went, with whether it came."""
    return {(detail in new.details, detail) for detail in set(old.details) ^ set(new.details)}


def _vanished(gone: list[Located]) -> Iterator[Finding]:
    by_place: dict[str, list[str]] = {}
    for entry, file, _ in sorted(gone, key=lambda old: (old.file, old.line)):
        if entry.status == "active":
            by_place.setdefault(file if file in FILES else LIBRARY, []).append(entry.id)
    for place, ids in by_place.items():
        removed = count(len(ids), "active entry", "active entries")
        yield Finding("vanished-entry", place, 1, f"this removes {removed}: {some_of(ids, 50)}")


def _weakening(memory: Snapshot, old: Located, owner: Snapshot | None) -> Iterator[Finding]:
    name, entry = memory.layer.name, old.entry
    named = f"the active constraint '{entry.id}' of {name}, which said: {entry.conclusion}"
    if owner is None:
        yield Finding("constraint-changed", name, 1, f"this removes {named}")
        return
    new = owner.catalogue.copies(entry.id)[0]
    if _is_weaker(entry, new.entry):
        verb = _verb(new.entry) if owner.layer.name == name else "hides"
        file = owner.layer.display(new.file).removeprefix(f"{FOLDER}/")
        yield Finding("constraint-changed", file, new.line, f"this {verb} {named}")


def _verb(new: Entry) -> str:
    return "rewrites" if new.status == "active" else "retires"


def _is_weaker(old: Entry, new: Entry) -> bool:
    old, new = old.without_digests, new.without_digests
    is_narrowed = old.has_bans and _covers_less(old, new)
    return is_narrowed or not new.says_same_as(old) or not set(old.details) <= set(new.details)


def _covers_less(old: Entry, new: Entry) -> bool:
    """Whether an added path takes files away: a first path does, and so does one with a `!`."""
    if not set(excluded_paths(new)) <= set(excluded_paths(old)):
        return True
    was_everywhere = not old.values("path") or "." in tied_paths(old)
    return was_everywhere and bool(new.values("path")) and "." not in tied_paths(new)
