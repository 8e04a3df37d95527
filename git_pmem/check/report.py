"""What a check found, in order, and which of it is new."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from git_pmem.check.touched import RelatedEntries
from git_pmem.entry.capacity import TidyStep, tidy_plan
from git_pmem.entry.collection import Limits, Size
from git_pmem.entry.layout import CONFIG, holds_entries, is_page
from git_pmem.entry.parse import split_lines
from git_pmem.entry.text import one_line
from git_pmem.rules.credentials import redact
from git_pmem.rules.findings import ERROR, SEVERITIES, WARNING, WHOLE_FILE_RULES, Finding
from git_pmem.store.disk import today
from git_pmem.store.snapshot import Snapshot

# These are new only where their amount grows.
_AMOUNTS_OF_MEMORY = ("over-ceiling", "too-many-entries", "too-many-pages", "unread-library")
_AMOUNTS_OF_FILE = ("entry-too-long", "page-too-long", "free-form")
_ABOUT_TEXT = ("credential", "hidden-character")  # whichever entry the line belongs to


class Report(NamedTuple):
    findings: list[Finding]
    plan: list[TidyStep]  # where the memory is above its target
    size: Size
    limits: Limits
    touched: RelatedEntries | None = None  # for a pull request
    old: list[Finding] | None = None  # where only new findings are listed, those of the base

    def with_findings(self, findings: Iterable[Finding]) -> "Report":
        """Return the report with more findings, whose paths start at the repository's root."""
        return self._replace(findings=in_order([*self.findings, *findings]))

    def has(self, rule: str) -> bool:
        return any(finding.rule == rule for finding in self.findings)

    def passes(self, *, strict: bool = False) -> bool:
        failing = (ERROR, WARNING) if strict else (ERROR,)
        return not any(finding.severity in failing for finding in self.findings)


def report_of(snapshot: Snapshot, findings: Iterable[Finding]) -> Report:
    return Report(
        in_order(snapshot.placed(findings)), [], snapshot.core.size, snapshot.config.limits
    )


def plan_for(snapshot: Snapshot) -> list[TidyStep]:
    """Return the steps that would bring the memory down to its target, if it is above that."""
    core, limits = snapshot.core, snapshot.config.limits
    if core.size.fits(limits.target):
        return []
    plan = tidy_plan(core, limits, today(), layer=snapshot.layer)
    return [step._replace(action=redact(step.action), effect=redact(step.effect)) for step in plan]


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Sort findings, gravest first, and mask any credential that they quote."""
    safe = []
    for each in findings:
        file, message = redact(one_line(each.file)), redact(each.message)
        safe.append(each._replace(file=file, message=message, remedy=redact(each.remedy)))
    return sorted(safe, key=lambda each: (SEVERITIES.index(each.severity), each.file, each.line))


def split_by_age(
    before: Snapshot, known: list[Finding], after: Snapshot, findings: list[Finding]
) -> tuple[list[Finding], list[Finding]]:
    """The new findings and the old. Each known one accounts for one at most."""
    unmatched = defaultdict[tuple[str, ...], list[tuple[str, int]]](list)
    for finding, mark in zip(known, _marks(before, known), strict=True):
        unmatched[mark.subject].append((finding.file, mark.amount))
    marks, old = _marks(after, findings), set[int]()
    for may_move in (False, True):  # of two that are alike, the one that stayed is the old one
        for number, (finding, mark) in enumerate(zip(findings, marks, strict=True)):
            if number in old:
                continue
            for file, amount in unmatched[mark.subject]:
                if (may_move or file == finding.file) and mark.amount <= amount:
                    unmatched[mark.subject].remove((file, amount))
                    old.add(number)
                    break
    new = [finding for number, finding in enumerate(findings) if number not in old]
    return new, [findings[number] for number in sorted(old)]


class _Mark(NamedTuple):
    """A finding without its place, which a change elsewhere can shift."""

    subject: tuple[str, ...]
    amount: int = 0


def _marks(snapshot: Snapshot, findings: list[Finding]) -> list[_Mark]:
    lines_of = cache(partial(_lines, snapshot))
    ids_of = cache(partial(_ids_by_line, snapshot))
    marks = []
    for finding in findings:
        rule, file = finding.rule, finding.file
        if rule in _AMOUNTS_OF_MEMORY:
            about = []
        elif rule == "entry-too-long":
            about = sorted(ids_of(file).values()) or [file]
        elif rule in _AMOUNTS_OF_FILE or rule in WHOLE_FILE_RULES:
            about = [file]
        else:
            anchor = lines_of(file).get(finding.line) or file
            if rule not in _ABOUT_TEXT:
                anchor = ids_of(file).get(finding.line, anchor)
            about = [anchor, finding.subject or finding.message]
        marks.append(_Mark((rule, *about), finding.amount))
    return marks


def _lines(snapshot: Snapshot, name: str) -> dict[int, str]:
    if not (holds_entries(name) or is_page(name) or name == CONFIG):
        return {}
    lines = split_lines(snapshot.text(name).removeprefix("\ufeff"))
    return {number: line.strip() for number, line in enumerate(lines, start=1)}


def _ids_by_line(snapshot: Snapshot, name: str) -> dict[int, str]:
    blocks = snapshot.document(name).blocks if holds_entries(name) else ()
    return {block.line: block.entry.id for block in blocks if block.entry}
