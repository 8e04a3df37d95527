"""The one way to change a layer: lock, read, compute, validate, compare, replace."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from git_pmem.entry.collection import Size
from git_pmem.entry.hints import Wording, command
from git_pmem.entry.layout import CONFIG, FILES, LIBRARY, LOCAL, SOUL, is_page
from git_pmem.errors import PmemError, StaleWriteError, UnreadableFileError
from git_pmem.git.discover import find_working_copy
from git_pmem.store import disk, events
from git_pmem.store.disk import locked
from git_pmem.store.gate import Change, Outcome, decide, may_start_library, with_library
from git_pmem.store.journal import KEPT_WRITES, LOCK, Action, Journal, Write
from git_pmem.store.layers import Layer, project_sharing
from git_pmem.store.settings import LOCK_TIMEOUT
from git_pmem.store.snapshot import Snapshot, not_checked_out

_NAMES = (".gitignore", ".gitattributes", ".prettierrc")
_ATTRIBUTES = ("merge=pmem", "eol=lf")  # dsh-project-memory reads no entry that ends in CRLF

Plan = Callable[[Snapshot], Change]


def incomplete_git_files(snapshot: Snapshot) -> list[str]:
    return [name for name in _NAMES if _missing_lines(snapshot, name)]


def _missing_lines(snapshot: Snapshot, name: str) -> list[str]:
    merged = list(FILES)
    if snapshot.has_library:
        merged.append(f"{LIBRARY}/**/*.md")
    attributes = []
    for rule in _ATTRIBUTES:
        for pattern in merged:
            attributes.append(f"/{pattern} {rule}")
    required = {
        # dsh-project-memory, which can share the folder, leaves `.bak` files.
        ".gitignore": [f"{LOCAL}/", "*.bak"],
        ".gitattributes": attributes,
        ".prettierrc": ['{ "requirePragma": true }'],  # or it would turn __init__ into **init**
    }
    lines = _text(snapshot.layer, name).removeprefix("\ufeff").splitlines()
    if name == ".prettierrc" and (lines or not snapshot.layer.is_committed):  # no line can be added
        return []
    return [line for line in required[name] if line not in map(str.strip, lines)]


def ensure_git_files(snapshot: Snapshot, *, mend: bool = False) -> None:
    """Create the missing files; with `mend`, also add what the others lack."""
    layer = snapshot.layer
    for name in _NAMES:
        text = _text(layer, name)
        if (mend or not text) and (lines := _missing_lines(snapshot, name)):
            newline = "\r\n" if "\r\n" in text else "\n"
            text += newline if text and not text.endswith("\n") else ""
            disk.replace(layer.folder.locate(name), text + newline.join([*lines, ""]))


def _text(layer: Layer, name: str) -> str:
    return (layer.folder.read(name) or b"").decode(errors="surrogateescape")


def transact(layer: Layer, action: Action, plan: Plan, *, apply: bool = True) -> Outcome:
    """Make the change that `plan` computes from what is there. `plan` may be called again."""
    _refuse_misplaced(layer)
    if not apply or not os.path.exists(os.path.join(layer.folder.path, LOCK)):
        # A first write that is refused, or changes nothing, must not even create the lock.
        outcome = _decided(Snapshot(layer), plan)
        if not apply or not outcome.texts:
            return outcome
    with _exclusive_journal(layer) as journal:
        outcome = _decided(Snapshot(layer), plan)
        _commit(journal, action, outcome)
    return outcome


def undo(layer: Layer, *, apply: bool = True) -> tuple[str, Outcome]:
    """Take back the newest write that is not undone yet, and say which it was."""
    _refuse_misplaced(layer)
    if not apply or not os.path.exists(os.path.join(layer.folder.path, LOCK)):
        _, record, outcome = _undoing(layer, Journal(layer))
    if apply:
        with _exclusive_journal(layer) as journal:
            name, record, outcome = _undoing(layer, journal)
            _commit(journal, record.action, outcome, undoes=name)
    return record.description, outcome


def mend_git_files(layer: Layer) -> None:
    _refuse_misplaced(layer)
    with _exclusive_journal(layer):
        ensure_git_files(Snapshot(layer), mend=True)


def _decided(now: Snapshot, plan: Plan) -> Outcome:
    """Run the plan. A memory that its first entry or page starts has the library."""
    if not now.is_started and may_start_library(now):
        fresh = with_library(now)
        change = plan(fresh)
        has_entries = any(document.entries for document in change.documents.values())
        if has_entries or any(is_page(name) or name == SOUL for name in change.files):
            return decide(now, change._replace(files={CONFIG: fresh.text(CONFIG), **change.files}))
    return decide(now, plan(now))


def refuse_shared_copy(path: str) -> None:
    """Refuse to write in a project's `.ai/shared/`, however the path was reached."""
    if project_sharing(path):
        hint = "make the change in the repository that it comes from, then update it here"
        raise PmemError("this is a project's read-only copy of a shared memory", hint)


def _refuse_misplaced(layer: Layer) -> None:
    if layer.is_read_only:
        raise PmemError(f"{layer.name} is read-only here", layer.where_to_change())
    refuse_shared_copy(layer.folder.path)
    if layer.is_private and find_working_copy(layer.git.directory) is None:
        message = f"the {layer.name} layer belongs to a repository, and this folder is in none"
        raise PmemError(message, "go to a repository, or use the global layer")
    # In a sparse checkout, a write would start afresh a file that git has, and lose the rest.
    for finding in not_checked_out(layer):
        raise PmemError(f"{finding.message}, so nothing was written", finding.hint)


@contextmanager
def _exclusive_journal(layer: Layer) -> Iterator[Journal]:
    try:
        lock = layer.folder.locate(LOCK)
        os.makedirs(os.path.dirname(lock), exist_ok=True)
        with locked(lock, lambda: layer.personal()[LOCK_TIMEOUT]):
            # `.local/` ignores itself too, for branches that lack the committed rule.
            own_rule = f"{LOCAL}/.gitignore"
            if not layer.folder.read(own_rule):
                disk.replace(layer.folder.locate(own_rule), "*\n")
            journal = Journal(layer)
            journal.recover()
            yield journal
    except UnreadableFileError as error:
        raise PmemError(f"in {layer.display('')}, {error.message}", error.hint) from None
    except OSError as error:
        raise PmemError(
            f"could not write to {layer.display('')}: {error.strerror}",
            "every file is still whole; check the disk space and permissions, and try again",
        ) from None


def _commit(journal: Journal, action: Action, outcome: Outcome, undoes: str = "") -> None:
    before = outcome.before

    def refuse_outside_edits() -> None:
        for name, text in before.texts.items():
            if not journal.holds(name, text):
                raise StaleWriteError(
                    f"{before.layer.display(name)} was edited during the write; "
                    "that edit is kept, and nothing was written",
                    "look at the edit, and write again",
                )

    for name in outcome.texts:
        refuse_shared_copy(os.path.join(before.layer.folder.path, name))
    if outcome.texts:
        turns_library_on = outcome.after.has_library and not before.has_library
        ensure_git_files(outcome.after, mend=turns_library_on)
        previous = {name: before.texts[name] for name in outcome.texts}
        record = Write(action, previous, outcome.texts, before.core.size, undoes)
        before.keep(outcome.texts)
        removes = outcome.removes() or outcome.drops_details()
        journal.apply(record._replace(removes=removes), refuse_outside_edits)
        ids = [difference.id for difference in outcome.differences()]
        events.record_write(
            before.layer, "undo" if undoes else action.command, ids, outcome.other_names()
        )
        if action.confirmed:
            count_use = events.withdraw_use if undoes else events.note_use
            count_use(before.layer, events.CONFIRMED, [action.confirmed])


def _undoing(layer: Layer, journal: Journal) -> tuple[str, Write, Outcome]:
    name, record = next(journal.undoable(), ("", None))
    if record is None:
        hint = f"only the last {KEPT_WRITES} writes here are kept; git has what was committed"
        raise PmemError("there is no write to undo", hint)
    now = Snapshot(layer)
    for file, text in record.after.items():
        if (now.text(file) if now.exists(file) else None) != text:
            raise StaleWriteError(
                f"{layer.display(file)} was edited after `{record.description}`, "
                "and undo would overwrite that",
                Wording(
                    "take the change back in an editor, or with ",
                    command("write"),
                    " or `forget`",
                    in_browser="take the change back by editing, or from the history",
                ),
            )
    change = Change(files=record.before, may_make_room=False, back_to=Size(*record.size_before))
    return name, record, decide(now, change)
