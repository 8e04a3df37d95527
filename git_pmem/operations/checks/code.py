"""A change to the code, judged by the memory: what it forbids, and which entries it touches."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import FOLDER
from git_pmem.memory.rules.findings import Finding
from git_pmem.memory.rules.forbidden import Line, Violation, really_added, violations
from git_pmem.operations.history.revisions import project_at
from git_pmem.operations.lookup.read import Found
from git_pmem.operations.lookup.scorer import Scorer
from git_pmem.operations.lookup.ties import Ties, closest, file_ties, identifier_ties, symbol_ties
from git_pmem.repo.patches import changed_files, patches
from git_pmem.repo.program import Git
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_MAX_VIOLATIONS, _MAX_RELATED = 200, 20
_MAX_FILES = 500  # of a larger change, whose entries nobody would read


class Related(NamedTuple):
    found: Found
    files: list[str]

    @property
    def finding(self) -> Finding:
        entry = self.found.entry
        kind = entry.kind if entry.status == "active" else f"{entry.status} {entry.kind}"
        return Finding(
            "related-entry", self.files[0], 1, f"the {kind} '{entry.id}': {entry.conclusion}"
        )


class Touched(NamedTuple):
    related: Sequence[Related] = ()
    left_out: int = 0


def forbidden_lines(
    git: Git, constraints: Sequence[Entry], parents: Sequence[str], new: str | None
) -> list[Violation]:
    """In a commit, or with None in git's index. A line is added only if every parent lacks it."""
    if not constraints:
        return []
    olds: Sequence[str | None] = parents or (None,)
    first, *others = (set(_added(git, old, new)) for old in olds)
    return violations(constraints, first.intersection(*others))[:_MAX_VIOLATIONS]


def touched_entries(
    git: Git, memory: Snapshot, changed: Mapping[str, str], at_most: int, kinds: Sequence[str] = ()
) -> Touched:
    """The live entries that are tied to these files or their changed lines, the closest first."""
    scorer = Scorer([memory])
    corpus = scorer.corpus
    files = sorted(file for file in changed if not file.startswith(f"{FOLDER}/"))[:_MAX_FILES]
    by_path = {file: file_ties(corpus, git, file) for file in files}
    by_code: dict[str, Ties] = {
        file: closest([symbol_ties(corpus, changed[file]), identifier_ties(corpus, changed[file])])
        for file in files
    }
    scorer.add_ties(closest(by_path.values()))
    scorer.add_ties(closest(by_code.values()))
    tied = [at for at in scorer.scores if not kinds or corpus.card(at).kind in kinds]
    by_file = {file: closest([by_path[file], by_code[file]]) for file in files}
    related = []
    for position in islice(corpus.best_first({at: scorer.scores[at] for at in tied}), at_most):
        strengths = {
            file: ties[position].strength for file, ties in by_file.items() if position in ties
        }
        if found := scorer.found(position):
            related.append(Related(found, sorted(strengths, key=lambda file: -strengths[file])))
    return Touched(related, len(tied[at_most:]))


def touched_between(git: Git, memory: Snapshot, old: str | None, new: str) -> Touched:
    lines = {
        p.file: "\n".join([*p.removed, *(t for _, t in p.added)]) for p in patches(git, old, new)
    }
    changed = {file: lines.get(file, "") for file in changed_files(git, old, new)}
    return touched_entries(git, memory, changed, _MAX_RELATED)


def touched_by_commits(workspace: Workspace, old: str | None, new: str | None) -> Touched:
    if new is None:
        return Touched()
    with project_at(workspace, new) as memory:
        return touched_between(workspace.git_here, memory, old, new)


def _added(git: Git, old: str | None, new: str | None) -> list[Line]:
    """Git misses a rename that comes with many edits, so a deleted file's lines may move too."""
    changes = patches(git, old, new)
    added = [
        line
        for file, lines, removed in changes
        if file
        for line in really_added((Line(file, *each) for each in lines), removed)
    ]
    return really_added(
        added, (text for patch in changes if not patch.file for text in patch.removed)
    )
