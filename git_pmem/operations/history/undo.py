"""Taking back a write, in every layer that it changed."""

from collections.abc import Sequence

from git_pmem.store.gate.change import Outcome
from git_pmem.store.gate.transaction import undo
from git_pmem.store.journal import Journal
from git_pmem.store.layer import LAYER_NAMES, PRIVATE, PROJECT, Layer
from git_pmem.store.workspace import Workspace

_MOVE = (PRIVATE.name, PROJECT.name)  # in this order, the entry is back before it leaves


def last_written(workspace: Workspace, layer_name: str | None = None) -> list[Layer]:
    """The layers that the newest write changed: that of one layer, or else of any."""
    journals = {name: Journal(workspace.layer(name)) for name in LAYER_NAMES}
    newest = {name: each[1] for name, j in journals.items() if (each := next(j.undoable(), None))}
    name = layer_name or max(newest, key=lambda name: newest[name].time, default=PROJECT.name)
    own, shared = (newest[each].description if each in newest else "" for each in _MOVE)
    is_move = name in _MOVE and own == shared and own.startswith("promote ")
    return list(map(workspace.layer, _MOVE if is_move else [name]))


def take_back(layers: Sequence[Layer], *, apply: bool = True) -> tuple[str, list[Outcome]]:
    """Returns what the write was, and the outcome in each layer."""
    if apply and len(layers) > 1:
        take_back(layers, apply=False)  # so that a refusal leaves all as they are
    undone = [undo(layer, apply=apply) for layer in layers]
    return undone[0][0], [outcome for _, outcome in undone]
