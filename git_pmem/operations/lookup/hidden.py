"""Private entries that no agent gets, because the team has entries of their ids."""

from collections.abc import Sequence

from git_pmem.memory.text import some_of
from git_pmem.store.layer import PRIVATE
from git_pmem.store.snapshot import Snapshot, first_with


def hidden_private_ids(snapshots: Sequence[Snapshot]) -> list[str]:
    team = [each for each in snapshots if each.layer.kind.place]
    private = [each for each in snapshots if each.layer.kind is PRIVATE]
    own = (card.id for each in private for card in each.catalogue.cards if card.is_live)
    return sorted({entry_id for entry_id in own if first_with(team, entry_id)})


def hidden_entries_notice(ids: list[str]) -> str:
    text = f"the project has entries that hide private ones of the same id ({len(ids):,}): "
    return text + f"{some_of(ids, 3)}; see `git pmem read --private`, and write yours under new ids"
