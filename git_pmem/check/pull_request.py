"""A pull request: what merging it would give, and the rules that only it needs."""

from collections.abc import Iterator

from git_pmem.check.changes import misplaced_edits
from git_pmem.check.merge import MergedFiles, foresee_merge
from git_pmem.check.states import Change, InCommit, Merge, Repository
from git_pmem.entry.layout import FOLDER, LIBRARY, PAGES, is_guarded
from git_pmem.entry.text import some_of
from git_pmem.errors import UnreadableFileError
from git_pmem.git.history import commits_touching, files_in, merge_bases, merges_between
from git_pmem.git.merge import try_merge
from git_pmem.git.objects import Objects
from git_pmem.git.run import Git
from git_pmem.git.tracked import Blob
from git_pmem.rules.credentials import find_credential, may_hold_credential
from git_pmem.rules.findings import Finding
from git_pmem.store.snapshot import Snapshot
from git_pmem.words.similar import find_similar

_MERGES_CHECKED = 20


class Merged(InCommit):
    """What merging a branch into the target would give. Its `commit` is the branch's tip."""

    def __init__(self, repository: Repository, target: str, tip: str) -> None:
        super().__init__(repository, tip)
        self._target = target
        self.ancestor = _ancestor(repository.git, target, tip)
        self.merged_files = foresee_merge(repository.git, repository.objects, target, tip)
        self.memory = Snapshot(repository.workspace.project, self.merged_files)

    def code_below(self, folders: set[str]) -> set[str]:
        """List the files that both sides have, or that one of them has added."""
        git = self.repository.git
        ours, theirs = set(files_in(git, self._target, folders)), super().code_below(folders)
        earlier = files_in(git, self.ancestor, folders) if self.ancestor else ()
        return (ours & theirs) | (ours | theirs).difference(earlier)


class PullRequest(Change):
    """The change from the target to its merge with the branch."""

    after: Merged

    def __init__(self, repository: Repository, target: str, tip: str) -> None:
        after = Merged(repository, target, tip)
        project, files = repository.workspace.project, after.merged_files
        base, ours, theirs = [Snapshot(project, side) for side in (files.base, *files.sides)]
        super().__init__(InCommit(repository, target), after, Merge.of(base, ours, theirs))


def past_credentials(change: Change) -> Iterator[Finding]:
    """Find credentials that one of the branch's commits adds, and that its last no longer has."""
    objects, last = change.repository.objects, change.after.files
    branch = f"{change.before.commit}..{change.after.commit}"
    for commit in commits_touching(change.git, branch, [FOLDER]):
        for path, before, after, _ in commit.touches:
            name = path.removeprefix(f"{FOLDER}/")
            if not is_guarded(name) or after is None or after == last.items.get(name):
                continue
            new = _credentials(objects, after)
            others = [_credentials(objects, item) for item in before]
            for line in sorted(new.keys() - _credentials(objects, last.items.get(name))):
                if not any(line in other for other in others):
                    message = f"the commit {commit.id[:10]} added what seems to be {new[line]}"
                    yield Finding("past-credential", name, 1, message)


def misplaced_earlier(change: Change) -> Iterator[Finding]:
    """Find misplaced edits in the branch's own merges.

    CI often checks out one that the forge made, with no driver.
    """
    git, memory_at, now = change.git, change.repository.memory_at, change.after.memory
    if not now.reads(LIBRARY):  # the core's files are never renamed
        return
    merges = merges_between(git, change.before.commit, change.after.commit, _MERGES_CHECKED)
    for commit, one, other, *_ in merges:
        merge = Merge.of(memory_at(_ancestor(git, one, other)), memory_at(one), memory_at(other))
        result = memory_at(commit).catalogue
        for entry_id, finding in misplaced_edits(merge, result).items():
            then = result.changes_since(merge.base)[entry_id].latest.entry
            for copy in now.catalogue.copies(entry_id):
                if copy.entry == then:
                    yield finding._replace(file=copy.file, line=copy.line)


def similar_entries(change: Change) -> Iterator[Finding]:
    added = {}
    for old, new in change.entries.values():
        if new and not old and new.entry.is_live:
            added[new.entry.id] = new
    if not added:
        return
    cards = {card.id: card for card in change.after.memory.catalogue.cards}
    known = [card for card in cards.values() if card.id not in added]
    for entry_id, similarity in find_similar([cards[each] for each in added], known).items():
        message = f"{similarity.about(entry_id)}, which says: {cards[similarity.other].conclusion}"
        yield Finding("similar-entry", added[entry_id].file, added[entry_id].line, message)


def rename_conflicts(change: PullRequest) -> Iterator[Finding]:
    """Find where git's guesses at renames would spoil the merge."""
    git, files = change.git, change.after.merged_files
    target, tip = change.before.commit, change.after.commit
    folders = []
    for folder in (PAGES, LIBRARY):
        if change.after.memory.reads(folder) and _may_meet_a_rename(files, folder):
            folders.append(folder)
    trial = try_merge(git, merge_bases(git, target, tip), target, tip) if folders else None
    if trial is None:
        return
    # Such a conflict is in the text, and has a notice of its own.
    explained = set(files.clean_only_by_entry())
    for folder in folders:
        expected = files.stamps(folder)
        for names in trial.conflicts:
            is_inside = any(name.startswith(f"{folder}/") for name in names)
            if is_inside and not explained.issuperset(names):
                explained.update(names)
                place = next((name for name in names if name in expected.by_name), names[0])
                message = "git guesses at renames by likeness, and so the merge would conflict in "
                yield Finding("rename-conflict", place, 1, message + some_of(sorted({*names}), 5))
        for name, blob in sorted(trial.blobs.items()):
            if name in explained or not name.startswith(f"{folder}/"):
                continue
            stamp = expected.by_name.get(name)
            if stamp is None or (
                isinstance(stamp, str) and expected.can_be_kept(name) and stamp != blob
            ):
                message = "git takes this file for a renamed one, and would merge the text of "
                message += "another into it without a conflict"
                yield Finding("rename-conflict", name, 1, message)


def forge_conflicts(change: PullRequest) -> Iterator[Finding]:
    for name in change.after.merged_files.clean_only_by_entry():
        if change.after.memory.reads(name):
            message = "a forge merges this file as text, and that would conflict"
            yield Finding("forge-conflict", name, 1, message)


def _may_meet_a_rename(files: MergedFiles, folder: str) -> bool:
    """Whether both sides change the folder, and a file leaves it."""
    base = files.base.stamps(folder).by_name
    sides = [side.stamps(folder).by_name for side in files.sides]
    return base not in sides and any(base.keys() - side.keys() for side in sides)


def _ancestor(git: Git, one: str, other: str) -> str | None:
    bases = merge_bases(git, one, other)
    return bases[0] if bases else None


def _credentials(objects: Objects, item: Blob | None) -> dict[str, str]:
    """Return each line of a file that holds a credential, with the kind that it holds."""
    if item is None or not item.is_regular:
        return {}
    try:
        text = objects.blob(item.oid).decode(errors="replace")
    except UnreadableFileError:
        return {}
    found = {}
    if may_hold_credential(text):
        for line in text.splitlines():
            kind = find_credential(line)
            if kind:
                found[line] = kind
    return found
