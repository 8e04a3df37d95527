"""The rules that compare exported rule files with the memory. Paths are from the root."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from git_pmem.check.commit import Commit
from git_pmem.check.states import Change, InCommit, State
from git_pmem.git.files import blobs_in
from git_pmem.git.tracked import Blob, TrackedFiles
from git_pmem.rules.findings import Finding
from git_pmem.rules.rule_files import AGENTS_FILE, FOLDERS, is_rule_file

_PLACES = (AGENTS_FILE, *(folder.path for folder in FOLDERS.values()))


def outdated_on_disk(change: Change) -> Iterator[Finding]:
    from git_pmem.export import plan, tree  # most commits need neither

    memory = change.after.memory
    if plan.exported_hosts(tree.root_of(memory)):
        yield from plan.outdated_exports(tree.on_disk(memory))


def outdated_in_commit(commit: Commit) -> Iterator[Finding]:
    if commit.changes_memory or AGENTS_FILE in commit.paths or any(map(is_rule_file, commit.paths)):
        yield from outdated_in_revision(commit)


def outdated_in_revision(change: Change) -> Iterator[Finding]:
    return _outdated(change.after, partial(blobs_in, change.git, change.after.commit))


def outdated_in_merge(change: Change, ancestor: str | None) -> Iterator[Finding]:
    """Judge the merged files. Where both sides have changed one, judge the branch by itself."""
    git, target, tip = change.git, change.before.commit, change.after.commit

    def sides(places: Sequence[str]) -> list[dict[str, Blob]]:
        return [blobs_in(git, each, places) if each else {} for each in (ancestor, target, tip)]

    def merged(places: Sequence[str]) -> dict[str, Blob]:
        base, ours, theirs = sides(places)
        blobs = {}
        for name in {*ours, *theirs}:
            side = ours if theirs.get(name) == base.get(name) else theirs
            if name in side:
                blobs[name] = side[name]
        return blobs

    base, ours, theirs = sides(_PLACES)
    for name in {*ours, *theirs}:
        if len({base.get(name), ours.get(name), theirs.get(name)}) == 3:
            return _outdated(InCommit(change.repository, tip), partial(blobs_in, git, tip))
    return _outdated(change.after, merged) if ours or theirs else iter(())


def _outdated(state: State, blobs: Callable[[Sequence[str]], dict[str, Blob]]) -> Iterator[Finding]:
    """`blobs` lists the state's files at some places, or with none all of them."""
    no_files = TrackedFiles({}, state.repository.objects.blob)
    rule_files = blobs(_PLACES)
    if not rule_files:
        return
    from git_pmem.export import plan, tree  # most commits need neither

    if plan.exported_hosts(no_files.with_items(rule_files)):
        every = blobs(())
        root = no_files.with_items(every)
        yield from plan.outdated_exports(tree.Tree(state.memory, state.shared, root, set(every)))
