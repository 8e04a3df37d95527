"""An entry while it is being assessed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

from git_pmem.errors import PmemError
from git_pmem.memory.claims import Claims
from git_pmem.operations.freshness.assessment import (
    MOVED,
    STALE,
    TOUCHED,
    UNCHECKED,
    Assessment,
    Sign,
)
from git_pmem.operations.freshness.checkout import UnknownError
from git_pmem.operations.freshness.origins import Origins


class EntryCheck:
    def __init__(self, entry_id: str, claims: Claims, find_origins: Callable[[], Origins]) -> None:
        self.id, self.claims, self._find_origins = entry_id, claims, find_origins
        self.signs: list[Sign] = []
        self.has_something_left = False  # of what it links or names, for all we know

    @cached_property
    def origins(self) -> Origins:
        return self._find_origins()

    @property
    def seems_all_gone(self) -> bool:
        return not self.has_something_left and any(sign.kind in STALE for sign in self.signs)

    @contextmanager
    def unchecked_on_failure(self) -> Iterator[None]:
        """Mark the entry as unchecked if the work inside fails."""
        try:
            yield
        except PmemError as error:
            reason = error.message if isinstance(error, UnknownError) else "git could not tell"
            self.signs.append(Sign(UNCHECKED, name=reason))
            self.has_something_left = True

    def assessment(self) -> Assessment:
        is_vouched_for = all(sign.kind in (MOVED, TOUCHED) for sign in self.signs)
        is_verified = self.claims.is_verified and is_vouched_for
        return Assessment(self.signs, is_verified, self.seems_all_gone, self.claims.is_standing_ban)
