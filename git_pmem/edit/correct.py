"""Recording that an entry is wrong, replaced or still true, and following what moved."""

import re
from collections.abc import Collection

from git_pmem.edit.drafts import with_stored_paths
from git_pmem.edit.placing import Placement, placed
from git_pmem.edit.remarks import NOTE, WARNING, Advice, Remark
from git_pmem.edit.write import (
    WriteReport,
    check_hash,
    drafted,
    read_only_error,
    reported,
    shared_beside,
    written,
)
from git_pmem.entry.claims import CONCLUSION, citations, digests_of, subjects, with_digests
from git_pmem.entry.collection import Located
from git_pmem.entry.draft import RETIREMENT_LABELS, VERDICTS, Draft, choose, labelled, revise
from git_pmem.entry.entry import BAN_LABELS, Entry, is_link, label_of
from git_pmem.entry.hints import Wording, command
from git_pmem.entry.layout import FILES
from git_pmem.entry.paths import is_exclusion
from git_pmem.entry.reach import beyond
from git_pmem.entry.text import some_of
from git_pmem.errors import PmemError, UsageError, warn
from git_pmem.freshness.assess import assess
from git_pmem.freshness.assessment import MISSING
from git_pmem.freshness.mending import Mends, followed, mended, mends_for
from git_pmem.store.disk import today
from git_pmem.store.entries import Catalogue
from git_pmem.store.gate import Change, Outcome
from git_pmem.store.journal import Action
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot, first_with
from git_pmem.store.transaction import transact
from git_pmem.words.similar import may_oppose

_STALE_APPLY = Action("stale", words="--apply")
_NOT_CARRIED = {*RETIREMENT_LABELS, "verified"}  # they speak of the retired entry alone


class Merge:
    def __init__(self, now: Snapshot, retired: Entry, survivor_id: str) -> None:
        located = now.catalogue.require(survivor_id)
        self._retired, self._survivor = retired, located.entry
        lacking = []
        for detail in retired.without_digests.details:
            if detail not in self._survivor.details and label_of(detail) not in _NOT_CARRIED:
                lacking.append(detail)
        self._narrowing = [detail for detail in lacking if self._narrows(detail)]
        self._details = [detail for detail in lacking if detail not in self._narrowing]
        self._bans = [detail for detail in self._details if label_of(detail) in BAN_LABELS]
        self._is_rule = bool(self._bans) or retired.kind == "constraint"
        file = now.catalogue.require(retired.id).file
        self._pin = None
        if file in FILES and located.file not in FILES:
            self._pin = file

    def draft(self) -> Draft:
        """Return the draft that carries the details over.

        The survivor keeps its date, since nothing has shown it to be true anew.
        """
        # A carried citation keeps its digest, or a merge would vouch for today's code.
        own, digests = subjects(self._survivor), []
        for subject, values in digests_of(self._retired).items():
            if subject not in (*own, CONCLUSION):
                digests += [f"digest: {subject} {value}" for value in values]
        return Draft(
            self._survivor.id,
            kind="constraint" if self._is_rule else None,
            date=self._survivor.date,
            file=self._pin,
            add_details=(*self._details, *digests),
        )

    def check(self, verdict: str) -> None:
        """Refuse a merge that would switch a rule off, or change what is forbidden where."""
        old, new = self._retired, self._survivor
        if not old.is_live:  # a merge may follow the retirement
            old = old._replace(status="active")
        merged = revise(new, self.draft(), today())
        if lost := beyond([old, new], [merged]):
            harm = f"lift {some_of([str(each) for each in lost], 3)}"
        elif gained := beyond([merged], [old, new]):
            harm = f"newly enforce {some_of([str(each) for each in gained], 3)}"
        elif old.is_active_constraint and new.status != "active":
            harm = f"turn a constraint in force into a {new.status} entry"
        elif self._bans and verdict != "superseded":
            harm = f"keep the bans of an entry that is {verdict}"
        elif self._bans and may_oppose(old.conclusion, new.conclusion):
            harm = "put its bans on a rule that may say the opposite"
        else:
            return
        raise PmemError(
            f"merging '{old.id}' into '{new.id}' would {harm}, so nothing was written",
            f"keep both; or give '{new.id}' the status, paths and bans that it should have, "
            f"and retire '{old.id}' without a merge",
        )

    def lacking(self) -> str:
        """The links, forbids and pin that are lost without a merge, in words."""
        return self._with_pin([*self._bans, *filter(is_link, self._details)])

    def remarks(self) -> list[Remark]:
        """What the merge did, and what it left."""
        old, new = self._retired, self._survivor
        carried = self._with_pin(self._details) or "nothing, as it lacked nothing that can move"
        remarks = [Remark(NOTE, f"from '{old.id}', '{new.id}' gets {carried}")]
        if self._is_rule and new.kind != "constraint":
            remarks.append(Remark(NOTE, f"'{new.id}' becomes a constraint, to keep the rule"))
        if self._narrowing:
            text = f"'{new.id}' does not get {some_of(self._narrowing)}, which would narrow it"
            remarks.append(Remark(NOTE, text))
        if old.has_bans:
            text = f"an exception now needs `pmem:allow {new.id}`, not `pmem:allow {old.id}`"
            remarks.append(Remark(NOTE, text))
        if old.is_verified:
            remarks.append(Remark(NOTE, f"the evidence stays with '{old.id}', which it was for"))
        return remarks

    def _narrows(self, detail: str) -> bool:
        if label_of(detail) != "path":
            return False
        is_constraint, paths = self._survivor.kind == "constraint", self._survivor.values("path")
        if is_constraint and all(map(is_exclusion, paths)):  # it holds everywhere else
            return True
        return bool(paths) and is_exclusion(detail.removeprefix("path: "))

    def _with_pin(self, details: list[str]) -> str:
        parts = [some_of(details)] if details else []
        if self._pin:
            parts.append(f"the pin in {self._pin}")
        return ", and ".join(parts)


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
        located = now.catalogue.require(entry_id)
        entry = located.entry
        if edit:
            check_hash(edit, entry)
        if verdict == "confirmed":
            _require_live(now.catalogue, entry_id)
            edited = revise(entry, edit, today()) if edit else entry
            draft = _confirmed(edited, reason, _mends(layer, located, edited))
        else:
            replacements = [_replacement(now, entry_id, by, merge)] if by else []
            details = labelled(verdict, [reason]) + labelled("superseded-by", replacements)
            draft = Draft(entry.id, status="superseded", add_details=details)
        drafts = [edit, draft] if edit else [draft]
        if merge and by:
            edited = revise(entry, edit, today()) if edit else entry
            merging = Merge(now, edited, by)
            merging.check(verdict)
            drafts.append(merging.draft())
        return drafted(now, drafts)

    asked = Action(action, entry_id, confirmed=entry_id if verdict == "confirmed" else "")
    outcome = transact(layer, asked, plan, apply=apply)
    report = reported(outcome, [entry_id])
    if by is None or by not in outcome.before.catalogue:  # the second is a shared entry
        return report
    return _with_difference(report, verdict, reason, by, merge)


def follow_moves(
    layer: Layer, ids: Collection[str], *, action: Action = _STALE_APPLY, apply: bool = True
) -> Outcome:
    """Point the entries' links at where their files and lines have moved, and add lacking digests.

    The entries keep their dates, since they say nothing new.
    """

    def plan(now: Snapshot) -> Change:
        entries = [now.catalogue.require(entry_id) for entry_id in ids]
        updates = []
        for (entry, _, _), assessment in zip(entries, assess(layer, entries), strict=True):
            updates.append(Placement(followed(entry, assessment, layer.git)))
        return placed(now, updates)._replace(may_make_room=False)

    return transact(layer, action, plan, apply=apply)


def _check_arguments(verdict: str, reason: str, by: str | None, merge: bool) -> None:
    if by is None and verdict in ("superseded", "corrected"):
        give = Wording("give its id with --by", in_browser="put its id in “Replaced by”")
        hint: str = Wording("write that entry and ", give, "; if there is none, use invalidated")
        raise UsageError(f"'{verdict}' needs the entry that replaces this one", hint)
    if by is not None and verdict == "confirmed":
        hint = Wording("leave out --by", in_browser="leave “Replaced by” empty")
        raise UsageError("nothing replaces a confirmed entry", hint)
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
    lacking = difference.lacking()
    if not lacking:
        return report
    text = f"'{by}' lacks what '{entry_id}' had: {lacking}"
    try:
        difference.check(verdict)
    except PmemError:  # so no merge is offered
        remark = Remark(WARNING, text, f"add to '{by}' whatever of that still holds")
        return report._replace(advice=[Advice(remark)])
    again = command("correct", entry_id, verdict, layer=layer, by=by, reason=reason, merge=True)
    remark = Remark(WARNING, text, f"to carry that over with the details, run `{again}`")
    call = {"action": "correct", "id": entry_id, "verdict": verdict, "by": by, "reason": reason}
    return report._replace(advice=[Advice(remark, [{**call, "merge": True}])])


def _mends(layer: Layer, stored: Located, edited: Entry) -> Mends:
    [assessment] = assess(layer, [stored])
    edited = with_digests(edited, digests_of(stored.entry))  # a form leaves them out
    mends = mends_for(edited, assessment, layer.git, is_confirmed=True)
    for sign in assessment.of(MISSING):
        if sign.citation in citations(mended(edited, mends)):
            warn(
                f"{sign}, and stays in '{edited.id}', so that the rule holds where it did",
                "give it another path, or retire it",
            )
    return mends


def _confirmed(entry: Entry, reason: str, mends: Mends) -> Draft:
    """Return the draft that records a confirmation.

    The same check run again is new evidence, and must show as a change in git. Evidence vouches for
    the code that is cited now, so the links are first brought up to date.
    """
    [evidence] = labelled("verified", [reason])
    earlier = {}  # how many runs each detail stands for
    for detail in entry.details:
        run = re.fullmatch(rf"{re.escape(evidence)}(?: \((\d+) times\))?", detail)
        if run:
            earlier[detail] = int(run[1] or 1)
    if earlier:
        evidence += f" ({sum(earlier.values()) + 1} times)"
    old = [detail for detail in entry.details if detail in mends]
    added = (*filter(None, map(mends.get, old)), evidence)
    return Draft(entry.id, date=today(), add_details=added, remove_details=(*old, *earlier))


def _replacement(now: Snapshot, entry_id: str, by: str, merge: bool) -> str:
    if by == entry_id:
        hint = Wording(
            "update it with ",
            command("write"),
            in_browser="put another entry's id in “Replaced by”",
        )
        raise PmemError("an entry cannot replace itself", hint)
    owner = first_with([now, *shared_beside(now)], by) or now
    if merge and owner is not now:
        raise read_only_error(by, owner.layer)
    _require_live(owner.catalogue, by)  # which also rules out a cycle
    return by


def _require_live(catalogue: Catalogue, entry_id: str) -> None:
    if not catalogue.require(entry_id).entry.is_live:
        revive = command("write", entry_id, status="active")
        hint = Wording(
            "if it holds, run ",
            revive,
            in_browser="if it holds, edit it and set “Status” to active",
        )
        raise PmemError(f"the entry '{entry_id}' is superseded", hint)
