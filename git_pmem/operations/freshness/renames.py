"""Where a file or a folder went, by the renames that git sees, committed or staged."""

from collections import Counter
from functools import cached_property

from git_pmem.memory.paths import covers, fixed_part
from git_pmem.operations.freshness.checkout import Checkout, require_time
from git_pmem.operations.freshness.timeline import Timeline
from git_pmem.repo import walk
from git_pmem.repo.code import index_stamp
from git_pmem.repo.history import Commit


class Renames:
    def __init__(self, checkout: Checkout, timeline: Timeline) -> None:
        self._checkout, self._timeline = checkout, timeline

    def destination(self, path: str) -> str:
        """Return where a missing path has moved to, or an empty string if it was deleted or never
        there.
        """
        found = self.last_place(path)
        if found and self._checkout.has(found):
            return found
        return ""

    def last_place(self, path: str) -> str:
        """Return where git's history last has the path, whatever is on the disk."""
        if not self._checkout.head:
            return ""
        key = "last place", path, index_stamp(self._checkout.root)
        return self._checkout.at_head.remember(
            key, lambda: self._of_file(path) or self._of_folder(path)
        )

    def _of_file(self, path: str) -> str:
        deletions, start = self._timeline.deletions, path
        steps = [] if path in self._staged else deletions.get(path, [])[:1]
        while steps:
            age, commit = steps[-1]
            path = self._renames_in(commit).get(path, "")
            steps = [step for step in deletions.get(path, []) if step[0] < age]
        path = self._staged.get(path, path)
        return "" if path == start else path

    def _of_folder(self, pattern: str) -> str:
        """Return where a folder has moved to.

        A folder, or a glob's, has moved to where most of its files went.
        """
        folder, votes = fixed_part(pattern), Counter[str]()
        for old in sorted({*self._timeline.deletions, *self._staged}):
            if old.startswith(f"{folder}/") and covers(pattern, old):
                new, ending = self._of_file(old), old.removeprefix(folder)
                votes[new.removesuffix(ending) if new.endswith(ending) else ""] += 1
        for destination, count in votes.most_common(1):
            if destination and count * 2 > votes.total():
                return destination + pattern.removeprefix(folder)
        return ""

    @cached_property
    def _staged(self) -> dict[str, str]:
        return _departures(walk.staged_changes(self._checkout.git, self._checkout.head))

    def _renames_in(self, commit: str) -> dict[str, str]:
        def find() -> dict[str, str]:
            require_time()
            return _departures(*walk.changes_in(self._checkout.git, [commit], with_renames=True))

        return self._checkout.lasting.remember(("renames", commit), find)


def _departures(commit: Commit) -> dict[str, str]:
    """Each file that left its path, and where it went, if anywhere."""
    touches = (touch for touch in commit.touches if touch.renamed_to or touch.after is None)
    return {touch.path: touch.renamed_to or "" for touch in touches}
