"""What other people's commits have done to the project's entries."""

from contextlib import suppress

from git_pmem.errors import PmemError
from git_pmem.memory.entry import Entry
from git_pmem.memory.labels import label_of
from git_pmem.operations.history.log import Logged, events
from git_pmem.operations.history.revisions import cached_by_tip
from git_pmem.repo.history import author_name, commits_since
from git_pmem.repo.objects import find_commit
from git_pmem.store.state.reviewed import Start, load_start
from git_pmem.store.workspace import Workspace


def teammates_changes(workspace: Workspace) -> list[Logged]:
    """Return what teammates have changed since reviews began, the newest first."""
    start = load_start(workspace.root)
    tip = find_commit(workspace.git, "HEAD") if workspace.is_checkout else None
    if start is None or tip is None:
        return []
    own_name = None
    with suppress(PmemError):  # git does not know who this is
        own_name = author_name(workspace.git)
    return [each for each in _changes(workspace, tip, start) if each.commit.author != own_name]


def says_the_same(one: Entry, other: Entry) -> bool:
    """Whether two versions differ only by a confirmation.

    A confirmation, which changes only the date and the evidence, needs no second review.
    """
    return _substance(one) == _substance(other)


def _substance(entry: Entry) -> object:
    details = {detail for detail in entry.details if label_of(detail) not in ("verified", "digest")}
    return entry.kind, entry.status, entry.conclusion, details


@cached_by_tip
def _changes(workspace: Workspace, tip: str, start: Start) -> list[Logged]:
    earlier_tip = find_commit(workspace.git, start.tip) if start.tip else None
    commits = commits_since(workspace.git, tip, start.day, earlier_tip)
    found = []
    for event in events(workspace, tip, among=commits):
        old, new = event.difference
        if not (old and new and says_the_same(old.entry, new.entry)):
            found.append(event)
    return found
