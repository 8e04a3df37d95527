"""Where git's guess at renamed files makes a merge differ from a merge by id."""

from collections.abc import Iterator

from git_pmem.memory.layout import LIBRARY, PAGES
from git_pmem.memory.rules.findings import Finding
from git_pmem.memory.text import some_of
from git_pmem.operations.checks.merge import MergedFiles
from git_pmem.repo.history import merge_bases
from git_pmem.repo.program import Git
from git_pmem.repo.trial_merge import try_merge
from git_pmem.store.snapshot import Snapshot


def rename_conflicts(
    git: Git, files: MergedFiles, merged: Snapshot, target: str, tip: str
) -> Iterator[Finding]:
    folders = [PAGES, LIBRARY] if merged.has_library else [PAGES]
    folders = [folder for folder in folders if _may_meet_a_rename(files, folder)]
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


def _may_meet_a_rename(files: MergedFiles, folder: str) -> bool:
    """Whether both sides change the folder, and a file leaves it."""
    base, *sides = (source.stamps(folder).by_name for source in (files.base, *files.sides))
    return base not in sides and any(base.keys() - side.keys() for side in sides)
