"""The memory's size over its history."""

from typing import NamedTuple

from git_pmem.memory.capacity import measure
from git_pmem.memory.layout import FILES, FOLDER
from git_pmem.repo.history import commits_touching
from git_pmem.repo.objects import find_commit, open_objects
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace, today

_SAMPLES = 60


class Sample(NamedTuple):
    label: str
    date: str
    chars: int


def growth(workspace: Workspace) -> list[Sample]:
    """Evenly spread commits of this branch, the oldest first, and then the working tree."""
    git, samples = workspace.git, []
    if tip := workspace.is_checkout and find_commit(git, "HEAD"):
        paths = [f"{FOLDER}/{name}" for name in FILES]
        commits = commits_touching(git, tip, paths, "--first-parent")
        with open_objects(git) as objects:
            for commit in commits[:: -(-len(commits) // _SAMPLES) or 1][::-1]:
                then = Snapshot(workspace.project, objects.files(commit.id))
                samples.append(Sample(commit.id[:10], commit.date[:10], _chars(then)))
    return [*samples, Sample("working tree", today(), _chars(Snapshot(workspace.project)))]


def _chars(snapshot: Snapshot) -> int:
    return sum(measure(snapshot.text(name)).chars for name in FILES)
