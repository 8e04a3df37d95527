"""The entries that a change to the code touches, for whoever reviews it."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from git_pmem.entry.layout import FOLDER
from git_pmem.git.diff import changed_files, changed_text
from git_pmem.git.run import Git
from git_pmem.recall.read import Found
from git_pmem.recall.ties import Scorer, Ties, closest, file_ties, identifier_ties, symbol_ties
from git_pmem.rules.findings import Finding
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

_MAX_RELATED = 20
_MAX_FILES = 500  # of a larger change, whose entries nobody would read


class Related(NamedTuple):
    found: Found
    files: list[str]

    @property
    def finding(self) -> Finding:
        entry = self.found.entry
        if entry.status == "active":
            kind = entry.kind
        else:
            kind = f"{entry.status} {entry.kind}"
        return Finding(
            "related-entry", self.files[0], 1, f"the {kind} '{entry.id}': {entry.conclusion}"
        )


class RelatedEntries(NamedTuple):
    related: Sequence[Related] = ()
    left_out: int = 0


def touched_by_commits(workspace: Workspace, old: str | None, new: str | None) -> RelatedEntries:
    if new is None:
        return RelatedEntries()
    from git_pmem.history.log import project_at  # no commit needs it

    with project_at(workspace, new) as memory:
        return touched_between(workspace.git_here, memory, old, new)


def touched_between(git: Git, memory: Snapshot, old: str | None, new: str) -> RelatedEntries:
    if not memory.catalogue.ids:
        return RelatedEntries()
    files = sorted(changed_files(git, old, new))
    files = [file for file in files if not file.path.startswith(f"{FOLDER}/")][:_MAX_FILES]
    texts = changed_text(git, old, new, files)
    changed = {file.path: texts.get(file.path, "") for file in files}
    return touched_entries(git, memory, changed, _MAX_RELATED)


def touched_entries(
    git: Git, memory: Snapshot, changed: Mapping[str, str], at_most: int, kinds: Sequence[str] = ()
) -> RelatedEntries:
    """The live entries that are tied to these files or their changed lines, the closest first."""
    scorer = Scorer([memory])
    corpus = scorer.corpus
    files = sorted(file for file in changed if not file.startswith(f"{FOLDER}/"))[:_MAX_FILES]
    by_path = {file: file_ties(corpus, git, file) for file in files}
    by_code: dict[str, Ties] = {}
    for file in files:
        code = changed[file]
        by_code[file] = closest([symbol_ties(corpus, code), identifier_ties(corpus, code)])
    scorer.add_ties(closest(by_path.values()))
    scorer.add_ties(closest(by_code.values()))
    tied = [at for at in scorer.scores if not kinds or corpus.card(at).kind in kinds]
    by_file = {file: closest([by_path[file], by_code[file]]) for file in files}
    related = []
    for position in islice(corpus.best_first({at: scorer.scores[at] for at in tied}), at_most):
        strengths = {}
        for file, ties in by_file.items():
            if position in ties:
                strengths[file] = ties[position].strength
        found = scorer.found(position)
        if found:
            related.append(Related(found, sorted(strengths, key=lambda file: -strengths[file])))
    return RelatedEntries(related, len(tied[at_most:]))
