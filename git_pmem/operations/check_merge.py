"""Judging a pull request: what merging it would give, and what a reviewer should look at."""

import re
from collections.abc import Iterator

from git_pmem.errors import PmemError
from git_pmem.memory.findings import Finding
from git_pmem.memory.layout import CONFIG
from git_pmem.memory.rules import weakened_constraints
from git_pmem.memory.text import shell_word
from git_pmem.operations.check import Verdict, judge, missing_in_commit, tracked_local
from git_pmem.operations.merge import foresee_merge
from git_pmem.repo.objects import find_commit, open_objects, require_commit
from git_pmem.store.settings import SETTINGS, TEAM
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_CONFLICT_REMEDY = "merge the base into this branch, and resolve the conflict there"


def check_merge(workspace: Workspace, base: str, revision: str = "HEAD") -> Verdict:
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
    with open_objects(git) as objects:
        before = Snapshot(workspace.project, objects.files(target))
        merged = Snapshot(workspace.project, foresee_merge(git, objects, target, tip))
        findings = [
            *tracked_local(merged.source),
            *weakened_constraints(before.memory, merged.memory),
            *_raised_limits(before, merged),
            *missing_in_commit(git, merged.memory, [tip, target]),
        ]
        verdict = judge(merged, findings)
    return verdict._replace(findings=list(map(_with_merge_remedy, verdict.findings)))


def _with_merge_remedy(finding: Finding) -> Finding:
    is_conflict = finding.rule == "conflict-markers"
    return finding._replace(remedy=_CONFLICT_REMEDY) if is_conflict else finding


def _raised_limits(before: Snapshot, after: Snapshot) -> Iterator[Finding]:
    for setting in (setting for setting in SETTINGS.values() if setting.scope == TEAM):
        old, new = before.config[setting], after.config[setting]
        if isinstance(old, int) and isinstance(new, int) and new > old:
            message = f"this raises {setting.key} from {old:,} to {new:,}"
            yield Finding("limit-raised", CONFIG, after.config.line_of(setting.key), message)
