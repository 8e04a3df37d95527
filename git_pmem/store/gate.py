"""What a write asks for, and what the gate allows of it. Nothing here writes."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from git_pmem.entry.capacity import (
    Details,
    LibraryNames,
    coarsen,
    compact_command,
    is_coarsened,
    library_commands,
    lost_details,
    tidy_plan,
    to_move_out,
)
from git_pmem.entry.collection import (
    Difference,
    Located,
    Size,
    differences_by_copy,
    edited_documents,
    located_in,
    measure,
)
from git_pmem.entry.hints import command
from git_pmem.entry.layout import (
    CONFIG,
    FILES,
    FOLDER,
    FORMAT,
    LIBRARY,
    PAGES,
    SOUL,
    holds_entries,
    is_library_file,
    is_page,
    symlink_error,
)
from git_pmem.entry.pages import is_fixed, page_name
from git_pmem.entry.parse import BOM, Document, first_conflict, split_lines
from git_pmem.entry.text import some_of
from git_pmem.errors import PmemError
from git_pmem.git.discover import edited_config, find_root, head_commit
from git_pmem.rules.findings import ERROR, Finding
from git_pmem.rules.stored import admit_entries, admit_text, check_text, long_library_files
from git_pmem.store.disk import today
from git_pmem.store.layers import Layer
from git_pmem.store.settings import (
    BRIEF_CHARS,
    ENTRY_CHARS,
    FORMAT_VERSION,
    HAS_LIBRARY,
    MAX_ENTRIES,
    MAX_PAGES,
    PAGE_CHARS,
    SETTINGS,
)
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import is_member

_SHORTEST_ENTRY = len("- 2026-10-04 [id=a] [status=done] [kind=bug]: b\n")


class Change(NamedTuple):
    documents: Mapping[str, Document] = {}  # files of entries; an empty one leaves the library
    files: Mapping[str, str | None] = {}  # whole files; None deletes one
    written: Collection[str] = ()  # ids that making room must not coarsen
    may_make_room: bool = True
    back_to: Size | None = None  # for an undo, which may bring back whatever was there


class Outcome(NamedTuple):
    before: Snapshot
    after: Snapshot
    texts: dict[str, str | None]  # the files that change, in the order to replace them
    coarsened: dict[str, int]  # details lost to make room, by id

    def differences(self) -> list[Difference]:
        old, new = _entries(self.before, self.texts), _entries(self.after, self.texts)
        return list(differences_by_copy(old, new))

    def other_names(self) -> list[str]:
        """The pages and settings that change."""
        old, new = self.before.config.texts, self.after.config.texts
        keys = sorted({key for key, _ in old.items() ^ new.items()})
        names = [name for name in self.texts if is_page(name) or name == SOUL]
        for key in keys:
            names.append(SETTINGS[key].key if key in SETTINGS else key)
        return names

    def removes(self) -> bool:
        """Whether an entry, a page or `SOUL.md` goes."""
        for name, text in self.texts.items():
            if text is None and name != CONFIG and not holds_entries(name):
                return True
        return any(each.new is None for each in self.differences())

    def drops_details(self) -> bool:
        for old, new in self.differences():
            if old and new and is_coarsened(old.entry, new.entry):
                return True
        return False

    def starts_library(self) -> bool:
        return self.after.has_library and not self.before.has_library

    def lost_to_compaction(self) -> dict[str, int]:
        """How many details each entry lost. A library takes whole entries, so there none does."""
        if self.after.has_library:
            return {}
        return lost_details(self.before.core, self.after.core)

    def moved_out(self) -> list[str]:
        """The ids that left the core for the library."""
        ids = []
        for old, new in self.differences():
            if old and new and old.file in FILES and new.file not in FILES:
                ids.append(new.entry.id)
        return ids


def with_settings(now: Snapshot, values: Mapping[str, str | None]) -> str:
    """The text of the layer's config, with team settings changed."""
    if not now.config.texts:  # git cannot edit what it cannot parse
        now.refuse(now.config.findings)
    changes, text = dict(values), now.text(CONFIG)
    if changes.get(HAS_LIBRARY.key) == "true" and now.config[FORMAT_VERSION] < FORMAT:
        changes[FORMAT_VERSION.key] = str(FORMAT)
    for key, value in changes.items():
        if now.config.texts.get(key.lower()) != value:
            text = edited_config(now.layer.git, text, key, value)
    return text


def may_start_library(now: Snapshot) -> bool:
    """Whether a write may turn the library on: in a new memory, or in one without commits."""
    is_sound = all(finding.severity != ERROR for finding in now.config.findings)
    if now.config.is_set(HAS_LIBRARY) or not is_sound:
        return False
    return now.layer.is_personal or not now.is_started


def with_library(now: Snapshot) -> Snapshot:
    return now.with_changes({CONFIG: with_settings(now, {HAS_LIBRARY.key: "true"})})


def make_room(
    proposed: Snapshot, written: Collection[str]
) -> tuple[dict[str, Document], dict[str, str]]:
    """Return the files of entries that change to make room, and any other file that does."""
    core, limits = proposed.core, proposed.config.limits
    if proposed.has_library:
        return {}, {}
    if not may_start_library(proposed):
        copies = committed_details(proposed.layer)
        return coarsen(core, limits.target, today(), written, only=copies).documents, {}
    after = with_library(proposed)
    leaving = to_move_out(core, limits.target, limits.entry_chars, repeated_ids(after))
    names = LibraryNames(after.index.stamps)
    arriving = [(names.claim(each.entry.id), each.entry) for each in leaving]
    documents = edited_documents(after.document, dict.fromkeys(leaving), arriving)
    return documents, {CONFIG: after.text(CONFIG)}


def repeated_ids(now: Snapshot) -> set[str]:
    """The ids in the core that stand in more than one place."""
    return {entry.id for entry in now.core.entries if len(now.catalogue.copies(entry.id)) > 1}


def committed_details(layer: Layer) -> Details:
    """The details in the core of the last commit, which git can always give back."""
    if not layer.is_committed or find_root(layer.git.directory) is None:
        return set()
    head = head_commit(layer.git)
    if not head:
        return set()
    from git_pmem.git.objects import open_objects  # only a full memory needs it

    with open_objects(layer.git) as objects:
        entries = Snapshot(layer, objects.files(head)).core.entries
    copies = set()
    for entry in entries:
        for detail in entry.details:
            copies.add((entry.id, detail))
    return copies


def _ways_to_the_library(
    before: Snapshot, proposed: Snapshot, written: Collection[str]
) -> list[str]:
    """The moves after which the write would fit.

    `compact` sees the core without the write and stops at the target, so it may free too little.
    """
    limits, layer, spare = proposed.config.limits, proposed.layer, repeated_ids(before)
    compacted = proposed.core.size
    for each in to_move_out(before.core, limits.target, limits.entry_chars, spare):
        if each.entry.id not in written:
            compacted = compacted.minus(measure(each.entry.text))
    if compacted.fits(limits.ceiling):
        return [f"run `{compact_command(layer)}`, which moves entries to the library"]
    leaving = to_move_out(proposed.core, limits.ceiling, limits.entry_chars, {*spare, *written})
    if not leaving or not proposed.core.edited(dict.fromkeys(leaving)).size.fits(limits.ceiling):
        return []
    ids = [each.entry.id for each in leaving]
    move = command("write", ids[0], layer=layer, **{"in": LIBRARY})
    return [f"move {some_of(ids)} to the library, as with `{move}`"]


def no_room_error(
    before: Snapshot, proposed: Snapshot, after: Snapshot, written: Collection[str]
) -> PmemError:
    """The refusal of a write that does not fit even `after` making room, with the ways out."""
    limits, layer = proposed.config.limits, proposed.layer
    plan = tidy_plan(proposed.core, limits, today(), layer=layer, spare=written)
    steps = [str(step) for step in plan if step.action != compact_command(layer)]
    if proposed.has_library:
        moves = _ways_to_the_library(before, proposed, written)
        steps = ["leave the entry in the library", *(moves or steps)]
    else:
        if not any(step.action == library_commands(layer) for step in plan):
            steps.insert(0, str(command("init", layer=layer, library=True)))
        coarsest = coarsen(proposed.core, limits.target, today(), written)
        if proposed.layer.is_committed and coarsest.size.chars < after.core.size.chars:
            steps.insert(1, f"commit {FOLDER}/, since a write drops only details that git has")
    excess = after.core.size.excess_over(limits.ceiling)
    return PmemError(
        f"the {limits.whole} would have {excess}, so nothing was written",
        "make room: " + "; ".join(steps),
    )


def decide(before: Snapshot, change: Change) -> Outcome:
    """Work out the files that a change leaves. Raises PmemError if the change is refused."""
    texts = {**change.files, **_texts(_edited(before, change.documents))}
    _require_readable(before, [*FILES, CONFIG, *texts])
    proposed = before.with_changes(texts, change.documents)
    for name in change.files:
        refuse_member(name)
        if change.back_to is None and (is_page(name) or name == SOUL):
            admit_page(before, proposed, name)
    if change.back_to is None:
        # A bad config stops every write but those that mend it, one value at a time.
        known = {finding.message for finding in before.config.findings if CONFIG in change.files}
        proposed.refuse(f for f in proposed.config.findings if f.message not in known)
        old = [each.entry for each in _entries(before, texts)]
        new = [each.entry for each in _entries(proposed, texts)]
        admit_entries(old, new)
        _admit_to_library(before, proposed, list(filter(is_library_file, texts)))
    ceiling = proposed.config.limits.ceiling
    allowed = ceiling.at_least(before.core.size).at_least(change.back_to or Size(0, 0))
    documents, coarsened = dict(change.documents), {}
    if not proposed.core.size.fits(allowed):
        room, others = make_room(proposed, change.written) if change.may_make_room else ({}, {})
        documents |= room
        texts |= {**others, **_texts(_edited(proposed, room))}
        roomier = before.with_changes(texts, documents)
        if not roomier.core.size.fits(ceiling):
            raise no_room_error(before, proposed, roomier, change.written)
        if not roomier.has_library:
            coarsened = lost_details(proposed.core, roomier.core)
        _require_readable(before, texts)
    changed = [name for name, text in texts.items() if text != before.texts[name]]
    after = before.with_changes({name: texts[name] for name in changed}, documents)
    texts = {name: texts[name] for name in _in_crash_safe_order(changed, before, after)}
    return Outcome(before, after, texts, coarsened)


def too_many_entries(snapshot: Snapshot) -> Iterator[Finding]:
    return _over_the_limit(snapshot, library_count(snapshot))


def refuse_too_many(snapshot: Snapshot, ids: Iterable[str]) -> None:
    """Refuses, before any work on them, more new entries than could ever fit."""
    new_entries = len(set(ids).difference(snapshot.catalogue.ids))
    room = snapshot.config.limits.ceiling.chars // _SHORTEST_ENTRY
    if new_entries <= max(room, 1):
        return
    if not snapshot.has_library and not may_start_library(snapshot):
        raise PmemError(
            f"{new_entries:,} entries cannot fit under the ceiling, so nothing was written",
            f"run `{command('init', layer=snapshot.layer, library=True)}`, or write fewer",
        )
    number = library_count(snapshot) + new_entries
    if number - room > snapshot.config[MAX_ENTRIES]:
        snapshot.refuse(_over_the_limit(snapshot, number))


def library_count(snapshot: Snapshot) -> int:
    return len(snapshot.catalogue.ids) - len(snapshot.core.located)


def lead_only(name: str) -> PmemError:
    return PmemError(
        f"only the lead agent writes the fixed page '{name}'",
        "report to the lead, or write an entry or another page",
    )


def char_limit(snapshot: Snapshot, file: str) -> int:
    return snapshot.config[BRIEF_CHARS if page_name(file).lower() == "brief" else PAGE_CHARS]


def admit_page(before: Snapshot, after: Snapshot, file: str) -> None:
    """Refuse a change that makes a page break a rule.

    Only what is new is judged, so a page that breaks a rule can still be mended.
    """
    admit_text(file, "the page's name")
    old, new = before.text(file), after.text(file)
    if measure(new).chars > measure(old).chars:
        after.refuse(_too_long(after, file))
    if is_page(file) and after.exists(file) and not before.exists(file):
        after.refuse(_too_many(after))
    start = first_conflict(new)
    if start:
        after.refuse([Finding("conflict-markers", file, start, "this reads as a merge conflict")])
    known = set(split_lines(old))
    for number, line in enumerate(split_lines(new), start=1):
        if line not in known:
            admit_text(line, f"line {number} of {before.layer.display(file)}")


def check_pages(snapshot: Snapshot) -> Iterator[Finding]:
    yield from _too_many(snapshot)
    for file in snapshot.page_files:
        yield from _too_long(snapshot, file)
        yield from check_text(file, snapshot.text(file))
    for name in snapshot.source.names(PAGES):
        if not is_page(name) and snapshot.source.is_link(name):  # it may stand for a folder
            yield Finding("symlink", name, 1, symlink_error().message, symlink_error().hint)


def refuse_member(file: str) -> None:
    if is_fixed(file) and is_member():
        raise lead_only(page_name(file))


def _over_the_limit(snapshot: Snapshot, number: int) -> Iterator[Finding]:
    limit = snapshot.config[MAX_ENTRIES]
    if number > limit:
        message = f"that makes {number:,} entries in the library, and the limit is {limit:,}"
        yield Finding("too-many-entries", LIBRARY, 1, message, amount=number)


def _require_readable(snapshot: Snapshot, names: Iterable[str]) -> None:
    for name in names:
        snapshot.text(name)
        if name in snapshot.unreadable:
            snapshot.refuse([snapshot.unreadable[name]])


def _edited(snapshot: Snapshot, documents: Mapping[str, Document]) -> dict[str, Document]:
    return {name: each for name, each in documents.items() if each.text != snapshot.text(name)}


def _texts(documents: Mapping[str, Document]) -> dict[str, str | None]:
    texts: dict[str, str | None] = {}
    for name, document in documents.items():
        is_kept = name in FILES or document.text.strip(f"{BOM} \t\r\n")
        texts[name] = document.text if is_kept else None
    return texts


def _entries(snapshot: Snapshot, files: Iterable[str]) -> list[Located]:
    return located_in({name: snapshot.document(name) for name in files if holds_entries(name)})


def _admit_to_library(before: Snapshot, after: Snapshot, files: list[str]) -> None:
    """Refuse a library file or a count of entries that grows past its limit.

    Only growth is judged, so what breaks a limit can still be mended.
    """
    sizes = {file: measure(after.text(file)).chars for file in files}
    grown = [(file, n) for file, n in sizes.items() if n > measure(before.text(file)).chars]
    after.refuse(long_library_files(grown, after.config[ENTRY_CHARS]))
    if len(_entries(after, files)) > len(_entries(before, files)):
        after.refuse(too_many_entries(after))


def _in_crash_safe_order(names: list[str], before: Snapshot, after: Snapshot) -> list[str]:
    """Order the files so that a crash between two of them loses nothing.

    Shrinking files go first, to keep to the ceiling, but an entry arrives before it leaves.
    """
    new_files = {located.entry.id: located.file for located in _entries(after, names)}

    def turn(name: str) -> tuple[bool, int]:
        if not holds_entries(name):
            return after.texts[name] is None, -1 << 62
        gives_away = any(new_files.get(e.id, name) != name for e in before.document(name).entries)
        return gives_away, len(after.text(name)) - len(before.text(name))

    return sorted(names, key=turn)


def _too_long(snapshot: Snapshot, file: str) -> Iterator[Finding]:
    chars, limit = measure(snapshot.text(file)).chars, char_limit(snapshot, file)
    if chars > limit:
        message = (
            f"the page has {chars:,} characters, {chars - limit:,} over its limit of {limit:,}"
        )
        yield Finding("page-too-long", file, 1, message, amount=chars)


def _too_many(snapshot: Snapshot) -> Iterator[Finding]:
    files, limit = snapshot.page_files, snapshot.config[MAX_PAGES]
    if len(files) > limit:
        message = f"that makes {len(files):,} pages, and the limit is {limit:,}"
        yield Finding("too-many-pages", files[-1], 1, message, amount=len(files))
