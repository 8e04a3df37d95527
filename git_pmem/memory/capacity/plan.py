"""What to do about a core that is above its target."""

from collections.abc import Container
from typing import NamedTuple

from git_pmem.memory.capacity.coarsen import coarsen, fullest_first
from git_pmem.memory.capacity.library import to_move_out
from git_pmem.memory.collection import Core
from git_pmem.memory.entry import Entry
from git_pmem.memory.size import Limits, Size
from git_pmem.memory.text import clipped, shell_word

_MAX_IDS_NAMED = 8
_CONCLUSION_CHARS = 100


class TidyStep(NamedTuple):
    action: str
    saves: int  # characters
    effect: str = ""  # what it costs

    def __str__(self) -> str:
        return f"{self.action} (frees {self.saves:,} characters; {self.effect})"


def tidy_plan(
    core: Core, limits: Limits, today: str, *, flags: str = "", spare: Container[str] = ()
) -> list[TidyStep]:
    """Steps toward the target, the least lossy first. `flags` go into each command."""
    compact = compact_command(flags)
    leaving = to_move_out(core, limits.target, limits.entry_chars, spare)
    rest = core.edited(dict.fromkeys(leaving))
    if limits.has_library:
        steps = [
            TidyStep(compact, core.size.chars - rest.size.chars, "moves entries to the library")
        ]
    else:
        effect = "loses nothing, and can take the place of every other step"
        action = f"git pmem init{flags} --library && {compact}"
        steps = [TidyStep(action, core.size.chars - rest.size.chars, effect)]
        rest = coarsen(core, limits.target, today, spare)
        steps.append(TidyStep(compact, core.size.chars - rest.size.chars, "drops old details"))

    needed = _excess(rest.size, limits.target)
    entries = [entry for entry in rest.entries if entry.id not in spare]
    # With a library, forgetting by status would reach into it too.
    for status in () if limits.has_library else ("superseded", "done", "resolved"):
        saves = sum(len(entry.text) for entry in entries if entry.status == status)
        if needed > 0:
            action = f"git pmem forget{flags} --status {status} --apply"
            steps.append(TidyStep(action, saves, f"removes every {status} entry"))
            needed -= saves
    if needed > 0:
        freed = _excess(rest.size, limits.target) - needed
        over = _excess(rest.size, limits.ceiling) - freed
        steps += _cut_prose(rest, needed) or _forget_active(entries, over, flags)
    return [step for step in steps if step.saves]


def compact_command(flags: str) -> str:
    return f"git pmem compact{flags} --apply"


def _excess(size: Size, limit: Size) -> int:
    """Return how far a size is over a limit, in characters.

    If the bytes are further over, their share counts.
    """
    return max(size.chars - limit.chars, size.chars - size.chars * limit.bytes // (size.bytes or 1))


def _cut_prose(core: Core, needed: int) -> list[TidyStep]:
    """Return a step that shortens free-form text, if that is what fills the fullest file."""
    name = fullest_first(core)[0]
    prose = sum(len(block.text) for block in core.documents[name].blocks if not block.entry)
    if prose * 2 <= core.sizes[name].chars:
        return []
    return [
        TidyStep(f"shorten the free-form text in {name}", min(prose, needed), "no agent gets it")
    ]


def _forget_active(entries: list[Entry], needed: int, flags: str) -> list[TidyStep]:
    """Return a step that forgets active entries, to get under the ceiling.

    It never names a constraint.
    """
    active = (e for e in entries if e.status == "active" and e.kind != "constraint")
    by_worth = sorted(active, key=lambda e: (e.is_protected, e.kind != "history", e.date, e.id))
    chosen, saves = [], 0
    for entry in by_worth[:_MAX_IDS_NAMED]:
        if saves < needed:
            chosen.append(entry)
            saves += len(entry.text)
    ids = " ".join(dict.fromkeys(f"--id {shell_word(entry.id)}" for entry in chosen))
    lost = ", ".join(
        f'{entry.id} "{clipped(entry.conclusion, _CONCLUSION_CHARS)}"' for entry in chosen
    )
    return [TidyStep(f"git pmem forget{flags} {ids} --apply", saves, f"removes {lost}")]
