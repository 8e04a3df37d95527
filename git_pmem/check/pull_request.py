"""Judging a pull request: what merging it would give, and what a reviewer should look at."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, partial
from typing import NamedTuple

from git_pmem.check.changes import (
    Changes,
    misplaced_edits,
    moves_against_changes,
    weakened_constraints,
)
from git_pmem.check.code import findings_of, forbidden_on_branch, touched_between
from git_pmem.check.memory import (
    Report,
    all_findings,
    findings_in_commit,
    missing_in_commit,
    report_with_plan,
    shared_in,
    submodules,
    tracked_local,
    weakened_shared,
)
from git_pmem.check.merge import MergedFiles, foresee_merge, rename_conflicts
from git_pmem.entry.layout import CONFIG, FILES, FOLDER, holds_entries, is_guarded, is_page
from git_pmem.entry.parse import split_lines
from git_pmem.entry.text import shell_word
from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.git.history import commits_touching, merge_bases, merges_between
from git_pmem.git.objects import Objects, find_commit, open_objects, require_commit
from git_pmem.git.run import Git
from git_pmem.git.tracked import Blob
from git_pmem.rules.credentials import find_credential, may_hold_credential
from git_pmem.rules.findings import WHOLE_FILE_RULES, Finding
from git_pmem.store.folder import Source
from git_pmem.store.settings import FORMAT_VERSION, SETTINGS, TEAM
from git_pmem.store.snapshot import Snapshot, enforced_constraints
from git_pmem.store.workspace import Workspace
from git_pmem.words.similar import find_similar

# These are new only where their amount grows.
_AMOUNTS_OF_MEMORY = ("over-ceiling", "too-many-entries", "too-many-pages", "unread-library")
_AMOUNTS_OF_FILE = ("entry-too-long", "page-too-long", "free-form")
_ABOUT_TEXT = ("credential", "hidden-character")  # whichever entry the line belongs to

_MERGES_CHECKED = 20
_CONFLICT_REMEDY = "merge the base into this branch, and resolve the conflict there"


class _Mark(NamedTuple):
    """A finding without its place, which a change elsewhere can shift."""

    subject: tuple[str, ...]
    amount: int = 0


def split_by_age(
    before: Snapshot, known: Iterable[Finding], after: Snapshot, findings: list[Finding]
) -> tuple[list[Finding], list[Finding]]:
    """The new findings and the old. Each known one accounts for one at most."""
    known = list(known)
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


def _marks(snapshot: Snapshot, findings: list[Finding]) -> list[_Mark]:
    lines_of = cache(partial(_lines, snapshot))
    ids_of = cache(partial(_ids_by_line, snapshot))

    def mark(finding: Finding) -> _Mark:
        rule, file, line = finding.rule, finding.file, finding.line
        if rule in _AMOUNTS_OF_MEMORY:
            return _Mark((rule,), finding.amount)
        if rule in _AMOUNTS_OF_FILE:
            ids = sorted(ids_of(file).values()) if rule == "entry-too-long" else []
            return _Mark((rule, *(ids or [file])), finding.amount)
        if rule in WHOLE_FILE_RULES:
            return _Mark((rule, file))
        anchor = lines_of(file).get(line) or file
        if rule not in _ABOUT_TEXT:
            anchor = ids_of(file).get(line, anchor)
        return _Mark((rule, anchor, finding.subject or finding.message))

    return [mark(finding) for finding in findings]


def _lines(snapshot: Snapshot, name: str) -> dict[int, str]:
    if not (holds_entries(name) or is_page(name) or name == CONFIG):
        return {}
    lines = split_lines(snapshot.text(name).removeprefix("\ufeff"))
    return {number: line.strip() for number, line in enumerate(lines, start=1)}


def _ids_by_line(snapshot: Snapshot, name: str) -> dict[int, str]:
    blocks = snapshot.document(name).blocks if holds_entries(name) else ()
    return {block.line: block.entry.id for block in blocks if block.entry}


def check_merge(
    workspace: Workspace, base: str, revision: str = "HEAD", *, only_new: bool = False
) -> Report:
    git = workspace.git_here
    target, tip = find_commit(git, base), require_commit(git, revision)
    if target is None and not re.fullmatch(r"[\w./-]+", base):  # no branch's name
        target = require_commit(git, base)
    if target is None:
        branch = base.removeprefix("origin/")
        refspec = shell_word(f"{branch}:refs/remotes/origin/{branch}")
        raise PmemError(
            f"the base '{base}' is not in this clone",
            f"run `git fetch origin {refspec}`, and give origin/{branch} as the base",
        )
    with open_objects(git) as objects, ExitStack() as stack:
        ancestor = next(iter(merge_bases(git, target, tip)), None)
        files, base_files = foresee_merge(git, objects, target, tip), objects.files(target)
        before, merged = Snapshot(workspace.project, base_files), Snapshot(workspace.project, files)
        shared_before = stack.enter_context(shared_in(before))
        shared = stack.enter_context(shared_in(merged))
        findings = [
            *tracked_local(files),
            *weakened_constraints(merged.catalogue.changes_since(before.catalogue).values()),
            *weakened_shared([before, *shared_before], [merged, *shared]),
            *_raised_limits(before, merged),
            *_past_credentials(git, objects, target, tip),
            *missing_in_commit(git, merged, shared, [tip, target], ancestor),
            *submodules(objects.files(tip)),
        ]
        ours, theirs = _changes(workspace, files.base, *files.sides)
        findings += moves_against_changes(ours, theirs, merged.catalogue.ids)
        if merged.has_library:
            findings += _misplaced_earlier(workspace, objects, target, tip, merged)
        findings += _similar_entries(before, merged)
        findings, old = all_findings(merged, findings, shared), None
        if only_new:
            known = findings_in_commit(git, before, shared_before, base_files, target)
            # A shared memory that cannot be read limits this check, however long it has been so.
            known = [each for each in known if each.rule != "shared-memory"]
            findings, old = split_by_age(before, known, merged, findings)
        if not any(finding.rule == "conflict-markers" for finding in findings):
            findings += rename_conflicts(git, files, merged, target, tip)
        touched = touched_between(git, merged, ancestor, tip)
        forbidden = forbidden_on_branch(git, enforced_constraints([merged, *shared]), target, tip)
        report = report_with_plan(merged, findings)._replace(touched=touched, old=old)
        is_too_full = any(finding.rule == "over-ceiling" for finding in findings)
        if only_new and not is_too_full and merged.core.size.fits(before.core.size):
            report = report._replace(plan=[])  # the change adds nothing to tidy up
        report = report.with_findings(findings_of(forbidden))
        report = report.with_findings(related.finding for related in touched.related)
        if report.passes():  # or there is more to mend first
            report.findings.extend(merged.placed(_forge_conflicts(files, merged)))
    return report._replace(findings=list(map(_with_merge_remedy, report.findings)))


def _changes(workspace: Workspace, base: Source, *later: Source) -> list[Changes]:
    then = Snapshot(workspace.project, base).catalogue
    return [Snapshot(workspace.project, each).catalogue.changes_since(then) for each in later]


def _similar_entries(before: Snapshot, after: Snapshot) -> Iterator[Finding]:
    changes = after.catalogue.changes_since(before.catalogue).values()
    added = {new.entry.id: new for old, new in changes if new and not old and new.entry.is_live}
    if not added:
        return
    cards = {card.id: card for card in after.catalogue.cards}
    known = (card for card in cards.values() if card.id not in added)
    for entry_id, similarity in find_similar((cards[each] for each in added), known).items():
        message = f"{similarity.about(entry_id)}, which says: {cards[similarity.other].conclusion}"
        yield Finding("similar-entry", added[entry_id].file, added[entry_id].line, message)


def _past_credentials(git: Git, objects: Objects, target: str, tip: str) -> Iterator[Finding]:
    """Find credentials that one of the branch's commits adds, and that its last commit no longer
    has.
    """
    last = objects.files(tip)
    for commit in commits_touching(git, f"{target}..{tip}", [FOLDER]):
        for path, before, after, _ in commit.touches:
            name = path.removeprefix(f"{FOLDER}/")
            if not is_guarded(name) or after is None or after == last.items.get(name):
                continue
            new, *others = (_credentials(objects, item) for item in (after, *before))
            for line in sorted(new.keys() - _credentials(objects, last.items.get(name))):
                if not any(line in other for other in others):
                    message = f"the commit {commit.id[:10]} added what seems to be {new[line]}"
                    yield Finding("past-credential", name, 1, message)


def _credentials(objects: Objects, item: Blob | None) -> dict[str, str]:
    """Return each line of a file that holds a credential, with the kind that it holds."""
    with suppress(UnreadableFileError):
        if item and item.is_regular:
            text = objects.blob(item.oid).decode(errors="replace")
        else:
            text = ""
        lines = text.splitlines() if may_hold_credential(text) else ()
        return {line: kind for line in lines if (kind := find_credential(line))}
    return {}


def _forge_conflicts(files: MergedFiles, merged: Snapshot) -> Iterator[Finding]:
    for name in files.clean_only_by_entry():
        if name in FILES or merged.has_library:
            message = "a forge merges this file as text, and that would conflict"
            yield Finding("forge-conflict", name, 1, message)


def _misplaced_earlier(
    workspace: Workspace, objects: Objects, target: str, tip: str, merged: Snapshot
) -> Iterator[Finding]:
    """Find misplaced edits in the branch's own merges.

    CI often checks out one that the forge made, with no driver.
    """
    git = workspace.git_here
    for merge, one, other, *_ in merges_between(git, target, tip, _MERGES_CHECKED):
        ancestor = next(iter(merge_bases(git, one, other)), None)
        ours, theirs, result = _changes(
            workspace, *map(objects.files, (ancestor, one, other, merge))
        )
        for entry_id, finding in misplaced_edits(ours, theirs, result).items():
            then = result[entry_id].latest.entry
            for now in (copy for copy in merged.catalogue.copies(entry_id) if copy.entry == then):
                yield finding._replace(file=now.file, line=now.line)


def _with_merge_remedy(finding: Finding) -> Finding:
    is_conflict = finding.rule == "conflict-markers"
    if is_conflict:
        return finding._replace(remedy=_CONFLICT_REMEDY)
    return finding


def _raised_limits(before: Snapshot, after: Snapshot) -> Iterator[Finding]:
    for setting in (setting for setting in SETTINGS.values() if setting.scope == TEAM):
        old, new = before.config[setting], after.config[setting]
        if type(old) is int and type(new) is int and new > old and setting is not FORMAT_VERSION:
            message = f"this raises {setting.key} from {old:,} to {new:,}"
            yield Finding("limit-raised", CONFIG, after.config.line_of(setting.key), message)
