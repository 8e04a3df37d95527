"""What a retired entry has and its replacement lacks, and carrying that over."""

from git_pmem.memory.digests import CONCLUSION, digests_of, subjects
from git_pmem.memory.draft import RETIREMENT_LABELS, Draft
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import BAN_LABELS, is_link, label_of
from git_pmem.memory.layout import FILES
from git_pmem.memory.paths import is_exclusion
from git_pmem.memory.text import some_of
from git_pmem.operations.editing.remarks import NOTE, WARNING, Remark
from git_pmem.store.snapshot import Snapshot

_NOT_CARRIED = {*RETIREMENT_LABELS, "verified"}  # they speak of the retired entry alone


class Merge:
    def __init__(self, now: Snapshot, retired: Entry, survivor_id: str) -> None:
        located = now.catalogue.require(survivor_id)
        self._retired, self._survivor = retired, located.entry
        lacking = [
            detail
            for detail in retired.without_digests.details
            if detail not in self._survivor.details and label_of(detail) not in _NOT_CARRIED
        ]
        self._narrowing = [detail for detail in lacking if self._narrows(detail)]
        self._details = [detail for detail in lacking if detail not in self._narrowing]
        self._bans = [detail for detail in self._details if label_of(detail) in BAN_LABELS]
        file = now.catalogue.require(retired.id).file
        self._pin = None
        if now.has_library and file in FILES and located.file not in FILES:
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
            kind="constraint" if self._bans else None,
            date=self._survivor.date,
            file=self._pin,
            add_details=(*self._details, *digests),
        )

    def lacking(self) -> str:
        """The links, forbids and pin that are lost without a merge, in words."""
        return self._with_pin([*self._bans, *filter(is_link, self._details)])

    def remarks(self) -> list[Remark]:
        """What the merge did, and what it left."""
        old, new = self._retired, self._survivor
        carried = self._with_pin(self._details) or "nothing, as it lacked nothing that can move"
        remarks = [Remark(NOTE, f"from '{old.id}', '{new.id}' gets {carried}")]
        if self._bans and new.kind != "constraint":
            remarks.append(Remark(NOTE, f"'{new.id}' becomes a constraint, as only those forbid"))
        if self._narrowing:
            text = f"'{new.id}' does not get {some_of(self._narrowing)}, which would narrow it"
            remarks.append(Remark(NOTE, text))
        if self._bans and new.values("path") and not old.values("path"):
            text = f"the forbids held everywhere, and now hold only in the paths of '{new.id}'"
            remarks.append(Remark(WARNING, text))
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
