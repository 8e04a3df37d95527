"""Recording that an entry is wrong, replaced, or still true."""

import re

from git_pmem.errors import PmemError, UsageError, warn
from git_pmem.memory.citations import citations
from git_pmem.memory.collection import Located
from git_pmem.memory.draft import VERDICTS, Draft, choose, labelled, revise
from git_pmem.memory.entry import Entry
from git_pmem.memory.text import shell_word
from git_pmem.operations.editing.merging import Merge
from git_pmem.operations.editing.remarks import WARNING, Advice, Remark
from git_pmem.operations.editing.shared_ids import read_only_error, shared_beside
from git_pmem.operations.editing.typed_paths import with_stored_paths
from git_pmem.operations.editing.write import WriteReport, check_hash, drafted, reported, written
from git_pmem.operations.freshness.assess import assess
from git_pmem.operations.freshness.assessment import MISSING
from git_pmem.operations.freshness.mending import Mends, mended, mends_for
from git_pmem.store.catalogue.catalogue import Catalogue
from git_pmem.store.clock import today
from git_pmem.store.gate.change import Change
from git_pmem.store.gate.transaction import transact
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import Snapshot, first_with
from git_pmem.store.state.use import CONFIRMED, note_use


def correct(
    layer: Layer,
    entry_id: str,
    verdict: str,
    reason: str,
    by: str | None,
    edit: Draft | None = None,
    *,
    merge: bool = False,
    action: str = "correct",
    apply: bool = True,
) -> WriteReport:
    """Retire or confirm an entry.

    `edit` is made first, in the same write. So is a `merge` into the replacement. `action` is the
    word that undo and the audit trail have for it.
    """
    verdict = choose("verdict", verdict, VERDICTS)
    _check_arguments(verdict, reason, by, merge)

    edit = edit and with_stored_paths(edit, layer.git.directory)

    def plan(now: Snapshot) -> Change:
        entry = (located := now.catalogue.require(entry_id)).entry
        if edit:
            check_hash(edit, entry)
        if verdict == "confirmed":
            _require_live(now.catalogue, entry_id)
            edited = revise(entry, edit, today()) if edit else entry
            draft = _confirmed(edited, reason, _mends(layer, located, edited))
        else:
            links = labelled(
                "superseded-by", [_replacement(now, entry_id, by, merge)] if by else []
            )
            details = labelled(verdict, [reason]) + links
            draft = Draft(entry.id, status="superseded", add_details=details)
        drafts = [edit, draft] if edit else [draft]
        if merge and by:
            edited = revise(entry, edit, today()) if edit else entry
            drafts.append(Merge(now, edited, by).draft())
        return drafted(now, drafts)

    outcome = transact(layer, f"{action} {entry_id}", plan, apply=apply)
    if apply and verdict == "confirmed":
        note_use(layer, CONFIRMED, [entry_id])
    report = reported(outcome, [entry_id])
    if by is None or by not in outcome.before.catalogue:  # the second is a shared entry
        return report
    return _with_difference(report, verdict, reason, by, merge)


def _check_arguments(verdict: str, reason: str, by: str | None, merge: bool) -> None:
    if by is None and verdict in ("superseded", "corrected"):
        hint = "write that entry and give its id with --by; if there is none, use invalidated"
        raise UsageError(f"'{verdict}' needs the entry that replaces this one", hint)
    if by is not None and verdict == "confirmed":
        raise UsageError("nothing replaces a confirmed entry", "leave out --by")
    if merge and by is None:
        hint = "use the verdict superseded, and give that entry's id with --by"
        raise UsageError("a merge needs the entry that replaces this one", hint)
    if not reason.strip():
        raise PmemError("the reason is empty", "say what you saw that shows it")


def _with_difference(
    report: WriteReport, verdict: str, reason: str, by: str, merge: bool
) -> WriteReport:
    """Add to the report what the replacement got from the retired entry, or what it lacks."""
    outcome, retired = report.outcome, report.written[0].found.entry
    layer, entry_id = outcome.after.layer, retired.id
    difference = Merge(outcome.before, retired, by)
    if merge:
        advice = [Advice(remark) for remark in difference.remarks()]
        return WriteReport([*report.written, written(outcome, by)], outcome, advice)
    if not (lacking := difference.lacking()):
        return report
    command = (
        f"git pmem correct{layer.flag} {shell_word(entry_id)} {verdict} "
        f"--by {shell_word(by)} --reason {shell_word(reason)} --merge"
    )
    text = f"'{by}' lacks what '{entry_id}' had: {lacking}"
    remark = Remark(WARNING, text, f"to carry that over with the details, run `{command}`")
    call = {"action": "correct", "id": entry_id, "verdict": verdict, "by": by, "reason": reason}
    return report._replace(advice=[Advice(remark, [{**call, "merge": True}])])


def _mends(layer: Layer, stored: Located, edited: Entry) -> Mends:
    [assessment] = assess(layer, [stored])
    mends = mends_for(edited, assessment, layer.git, is_confirmed=True)
    for sign in assessment.of(MISSING):
        if sign.citation in citations(mended(edited, mends)):
            warn(
                f"{sign}, and stays in '{edited.id}', since with no path it would hold everywhere",
                "give it another path, or retire it",
            )
    return mends


def _confirmed(entry: Entry, reason: str, mends: Mends) -> Draft:
    """Return the draft that records a confirmation.

    The same check run again is new evidence, and must show as a change in git. Evidence vouches for
    the code that is cited now, so the links are first brought up to date.
    """
    [evidence] = labelled("verified", [reason])
    runs = {
        d: re.fullmatch(rf"{re.escape(evidence)}(?: \((\d+) times\))?", d) for d in entry.details
    }
    earlier = {detail: int(run[1] or 1) for detail, run in runs.items() if run}
    evidence += f" ({sum(earlier.values()) + 1} times)" if earlier else ""
    old = [detail for detail in entry.details if detail in mends]
    added = (*filter(None, map(mends.get, old)), evidence)
    return Draft(entry.id, date=today(), add_details=added, remove_details=(*old, *earlier))


def _replacement(now: Snapshot, entry_id: str, by: str, merge: bool) -> str:
    if by == entry_id:
        raise PmemError("an entry cannot replace itself", "update it with `git pmem write`")
    owner = first_with([now, *shared_beside(now)], by) or now
    if merge and owner is not now:
        raise read_only_error(by, owner.layer)
    _require_live(owner.catalogue, by)  # which also rules out a cycle
    return by


def _require_live(catalogue: Catalogue, entry_id: str) -> None:
    if not catalogue.require(entry_id).entry.is_live:
        revive = f"git pmem write {shell_word(entry_id)} --status active"
        raise PmemError(f"the entry '{entry_id}' is superseded", f"if it holds, run `{revive}`")
