"""Recording that an entry is wrong, replaced, or still true."""

import re
from collections.abc import Mapping

from git_pmem.errors import PmemError, UsageError
from git_pmem.memory.draft import VERDICTS, Draft, choose, labelled, revise
from git_pmem.memory.entry import Entry
from git_pmem.memory.text import shell_word
from git_pmem.operations.editing.write import WriteReport, check_hash, drafted, reported
from git_pmem.operations.lookup.truth import Inspector
from git_pmem.store.catalogue.catalogue import Catalogue
from git_pmem.store.clock import today
from git_pmem.store.gate.change import Change
from git_pmem.store.gate.transaction import transact
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot


def correct(
    layer: Layer,
    entry_id: str,
    verdict: str,
    reason: str,
    by: str | None,
    edit: Draft | None = None,
    *,
    apply: bool = True,
) -> WriteReport:
    """`edit` is made first, in the same write."""
    verdict = choose("verdict", verdict, VERDICTS)
    if by is None and verdict in ("superseded", "corrected"):
        hint = "write that entry and give its id with --by; if there is none, use invalidated"
        raise UsageError(f"'{verdict}' needs the entry that replaces this one", hint)
    if by is not None and verdict == "confirmed":
        raise UsageError("nothing replaces a confirmed entry", "leave out --by")
    if not reason.strip():
        raise PmemError("the reason is empty", "say what you saw that shows it")

    def plan(now: Snapshot) -> Change:
        entry = (located := now.catalogue.require(entry_id)).entry
        if edit:
            check_hash(edit, entry)
        if verdict == "confirmed":
            _require_live(now.catalogue, entry_id)
            moved = {} if layer.is_everywhere else Inspector(layer).moved_lines(located)
            draft = _confirmed(revise(entry, edit, today()) if edit else entry, reason, moved)
        else:
            links = labelled(
                "superseded-by", [_replacement(now.catalogue, entry_id, by)] if by else []
            )
            details = labelled(verdict, [reason]) + links
            draft = Draft(entry.id, status="superseded", add_details=details)
        return drafted(now, [edit, draft] if edit else [draft])

    outcome = transact(layer, f"correct {entry_id}", plan, apply=apply)
    return reported(outcome, [entry_id], is_applied=apply)


def _confirmed(entry: Entry, reason: str, moved: Mapping[str, str]) -> Draft:
    """The same check run again is new evidence, and must show as a change in git.

    Evidence vouches for the lines that are cited now, so citations first follow lines that moved.
    """
    [evidence] = labelled("verified", [reason])
    runs = {
        d: re.fullmatch(rf"{re.escape(evidence)}(?: \((\d+) times\))?", d) for d in entry.details
    }
    earlier = {detail: int(run[1] or 1) for detail, run in runs.items() if run}
    evidence += f" ({sum(earlier.values()) + 1} times)" if earlier else ""
    old = [detail for detail in entry.details if detail in moved]
    added = (*map(moved.__getitem__, old), evidence)
    return Draft(entry.id, date=today(), add_details=added, remove_details=(*old, *earlier))


def _replacement(catalogue: Catalogue, entry_id: str, by: str) -> str:
    if by == entry_id:
        raise PmemError("an entry cannot replace itself", "update it with `git pmem write`")
    _require_live(catalogue, by)  # which also rules out a cycle
    return by


def _require_live(catalogue: Catalogue, entry_id: str) -> None:
    if not catalogue.require(entry_id).entry.is_live:
        revive = f"git pmem write {shell_word(entry_id)} --status active"
        raise PmemError(f"the entry '{entry_id}' is superseded", f"if it holds, run `{revive}`")
