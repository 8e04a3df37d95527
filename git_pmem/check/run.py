"""The one check, and the ways in to it.

`check` takes a change, which is a before and an after (`states.py`), and runs rules over it. A rule
is a function from a change to findings. Each way in says which states it compares and which rules
apply. Findings of one severity and place keep the order of their rules.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from git_pmem.check import changes, commit, exports, memory, published
from git_pmem.check.forbidden import allowed_by_branch, forbidden_in_push, forbidden_on_branch
from git_pmem.check.links import broken_links
from git_pmem.check.report import Report, plan_for, report_of, split_by_age
from git_pmem.check.states import Change, InCommit, Merge, OnDisk, Repository, Staged
from git_pmem.check.touched import RelatedEntries, touched_between
from git_pmem.entry.layout import FOLDER
from git_pmem.entry.text import shell_word
from git_pmem.errors import PmemError
from git_pmem.git.diff import push_changes_folder
from git_pmem.git.merge import current_replay
from git_pmem.git.objects import find_commit, require_commit
from git_pmem.git.run import Git
from git_pmem.rules.findings import Finding
from git_pmem.store.events import note_refused
from git_pmem.store.workspace import Workspace

C = TypeVar("C", bound=Change)
Rule = Callable[[C], Iterable[Finding]]
Rules = Sequence[Rule[C]]

# A check of a whole memory ends with these.
_LAST: Rules[Change] = (
    memory.unreadable_files,
    published.other_credentials,
    memory.faults_in_shared,
    memory.hidden_by_accident,
)
_REVISION: Rules[Change] = (
    memory.faults_in_files,
    memory.unread_library,
    memory.tracked_local,
    memory.submodules,
    memory.missing_paths,
    broken_links,
    *_LAST,
)
_STAGED: Rules[commit.Commit] = (
    memory.faults_in_files,
    commit.library_never_turned_on,
    memory.tracked_local,
    memory.submodules,
    memory.unfinished_write,
    memory.missing_paths,
)
_EVERY_COMMIT: Rules[commit.Commit] = (
    changes.dropped_by_merge,
    changes.moved_and_changed,
    commit.misplaced_in_library,
    commit.unstaged_library,
    commit.faults_outside_git,
    published.shared_rollback,
)

_CONFLICT_REMEDY = "merge the base into this branch, and resolve the conflict there"


def check(
    change: C, rules: Rules[C], code_rules: Rules[C] = (), *, only_new: bool = False
) -> Report:
    """Run rules over a change.

    `rules` name files in the memory's folder, and `code_rules` from the repository's root. With
    `only_new`, what was already wrong with the memory before is counted and not listed.
    """
    before, after = change.before, change.after
    findings, old = _findings(change, rules), None
    if only_new:
        known = _findings(Change(before, before), _REVISION)
        # A shared memory that cannot be read limits this check, however long it has been so.
        known = [each for each in known if each.rule != "shared-memory"]
        findings, old = split_by_age(before.memory, known, after.memory, findings)
    report = report_of(after.memory, findings)._replace(old=old)

    wants_plan = memory.faults_in_files in rules
    if only_new and not report.has("over-ceiling"):  # then only if the change adds to the size
        wants_plan = not after.memory.core.size.fits(before.memory.core.size)
    if wants_plan:
        report = report._replace(plan=plan_for(after.memory))

    told = {(each.rule, each.file) for each in report.findings}
    more = [each for each in _findings(change, code_rules) if (each.rule, each.file) not in told]
    return report.with_findings(more)


def check_working_tree(workspace: Workspace, layer_name: str | None = None) -> Report:
    layer = workspace.layer(layer_name)
    rules: list[Rule[Change]] = [memory.faults_in_files, memory.unread_library]
    if layer.is_committed:
        rules += [memory.missing_paths, memory.tracked_local]
    rules += [memory.unfinished_write, broken_links, *_LAST]
    code_rules: list[Rule[Change]] = [memory.unread_on_disk]
    if layer.is_committed and workspace.is_checkout and not layer_name:
        code_rules.append(exports.outdated_on_disk)
    with Repository(workspace, workspace.git) as repository:
        state = OnDisk(repository, layer)
        return check(Change(state, state), rules, code_rules)


def check_revision(workspace: Workspace, revision: str) -> Report:
    with Repository(workspace, workspace.git_here) as repository:
        state = InCommit(repository, require_commit(repository.git, revision))
        return check(Change(state, state), _REVISION, [exports.outdated_in_revision])


def check_staged(workspace: Workspace) -> Report:
    workspace.require_checkout()
    rules: Rules[commit.Commit] = (
        *_STAGED,
        broken_links,
        commit.faults_outside_git,
        commit.unstaged_moves,
        commit.unstaged_library,
        published.shared_rollback,
        *_LAST,
    )
    with Repository(workspace, workspace.git) as repository:
        return check(
            commit.Commit(repository),
            rules,
            [commit.forbidden_in_commit, exports.outdated_in_commit],
        )


def check_commit(workspace: Workspace) -> tuple[Report | None, RelatedEntries]:
    """Check the commit that git is making, and find the entries that it touches.

    The report is None where there is nothing to say.
    """
    rules: Rules[commit.Commit]
    with Repository(workspace, workspace.git) as repository:
        change = commit.Commit(repository)
        change.merge = change.merge_under_way()
        if change.changes_memory:
            lost = (changes.removed_entries, commit.unstaged_moves)
            rules = (*_STAGED, *lost, *_EVERY_COMMIT, *_LAST)
        else:  # our side's memory stays as it was
            rules = (
                *_EVERY_COMMIT,
                commit.broken_ties,
                commit.unread_shared,
                published.other_credentials,
            )
        report = check(change, rules, [commit.forbidden_in_commit, exports.outdated_in_commit])
        broken = [each.subject for each in report.findings if each.rule == "forbidden"]
        note_refused(workspace.project, broken)
        return (report if report.findings or change.changes_memory else None), change.touched()


def check_framework_run(workspace: Workspace, start: str | None, revision: str | None) -> Report:
    """Check for `pre-commit run`, which tells a hook of `--from-ref` and `--to-ref` alone."""
    if revision and start:
        with Repository(workspace, workspace.git_here) as repository:
            after = InCommit(repository, require_commit(repository.git, revision))
            before = InCommit(repository, require_commit(repository.git, start))
            return check(Change(before, after), _REVISION, [forbidden_on_branch])
    if revision:
        return check_revision(workspace, revision)
    report = check_working_tree(workspace)
    if not workspace.is_checkout:
        return report
    with Repository(workspace, workspace.git) as repository:
        return report.with_findings(commit.forbidden_in_commit(commit.Commit(repository)))


def check_replay(workspace: Workspace) -> Report | None:
    """Check the commit that a rebase or cherry-pick has just merged. None if nothing went wrong."""
    workspace.require_checkout()
    replay = current_replay(workspace.git)
    if replay is None:
        return None
    with Repository(workspace, workspace.git) as repository:
        base, picked, onto = [InCommit(repository, each) for each in replay]
        if base.files.items in (picked.files.items, onto.files.items):
            return None  # only one side changes the memory
        change = Change(onto, Staged(repository), Merge.of(base.memory, onto.memory, picked.memory))
        report = check(change, [changes.moved_and_changed, changes.misplaced_by_merge])
    return report if report.findings else None


def check_push(workspace: Workspace, old: str, new: str) -> Report | None:
    """Check what a push would put on a ref.

    `old` is where the ref stood, or zeros. None where there is nothing to say.
    """
    git = workspace.git_here
    tip = find_commit(git, new)
    if tip is None:  # a deletion, or a tag of something else
        return None
    start = find_commit(git, old)
    rules = _REVISION if push_changes_folder(git, start, tip, FOLDER) else ()
    with Repository(workspace, git) as repository:
        change = Change(InCommit(repository, start), InCommit(repository, tip))
        report = check(change, rules, [forbidden_in_push])
    return report if rules or report.findings else None


def check_merge(
    workspace: Workspace, base: str, revision: str = "HEAD", *, only_new: bool = False
) -> Report:
    """Check what merging a revision into a base would give, as for a pull request."""
    from git_pmem.check import pull_request  # no commit needs it

    rules: Rules[Change] = (
        memory.faults_in_files,
        memory.unread_library,
        memory.tracked_local,
        changes.weakened_constraints,
        changes.weakened_shared,
        published.unfetched_shared,
        changes.raised_limits,
        pull_request.past_credentials,
        memory.missing_paths,
        broken_links,
        memory.submodules,
        changes.moved_and_changed,
        pull_request.misplaced_earlier,
        pull_request.similar_entries,
        *_LAST,
    )
    git = workspace.git_here
    tip = require_commit(git, revision)
    with Repository(workspace, git) as repository:
        change = pull_request.PullRequest(repository, _require_base(git, base), tip)
        report = check(change, rules, [forbidden_on_branch, allowed_by_branch], only_new=only_new)

        report = report.with_findings(exports.outdated_in_merge(change, change.after.ancestor))

        # What git or a forge would make of the merge matters only once ours is sound.
        merged = change.after.memory
        if not report.has("conflict-markers"):
            report = report.with_findings(merged.placed(pull_request.rename_conflicts(change)))
        touched = touched_between(git, merged, change.after.ancestor, tip)
        report = report.with_findings([related.finding for related in touched.related])
        if report.passes():
            report.findings.extend(merged.placed(pull_request.forge_conflicts(change)))
    for number, finding in enumerate(report.findings):
        if finding.rule == "conflict-markers":
            report.findings[number] = finding._replace(remedy=_CONFLICT_REMEDY)
    return report._replace(touched=touched)


def _findings(change: C, rules: Rules[C]) -> list[Finding]:
    findings: list[Finding] = []
    for rule in rules:
        findings += rule(change)
    return findings


def _require_base(git: Git, base: str) -> str:
    if not re.fullmatch(r"[\w./-]+", base):  # no branch's name
        return require_commit(git, base)
    target = find_commit(git, base)
    if target is None:
        branch = base.removeprefix("origin/")
        refspec = shell_word(f"{branch}:refs/remotes/origin/{branch}")
        raise PmemError(
            f"the base '{base}' is not in this clone",
            f"run `git fetch origin {refspec}`, and give origin/{branch} as the base",
        )
    return target
