"""Taking back a write, in every layer that it changed."""

from collections.abc import Sequence

from git_pmem.errors import PmemError
from git_pmem.operations.editing.promote import PROMOTE
from git_pmem.operations.history.restore import put_back
from git_pmem.operations.history.versions import Version, local_steps, stored_entries
from git_pmem.store.gate.change import Change, Outcome
from git_pmem.store.gate.transaction import transact, undo
from git_pmem.store.journal import Journal, Write
from git_pmem.store.layer import LAYER_NAMES, PRIVATE, PROJECT, Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.state.reviewed import withdraw_step
from git_pmem.store.state.use import CONFIRMED, withdraw_use
from git_pmem.store.workspace import Workspace

_MOVE = (PRIVATE.name, PROJECT.name)  # in this order, the entry is back before it leaves


def last_written(workspace: Workspace, layer_name: str | None = None) -> list[Layer]:
    """The layers that the newest write changed: that of one layer, or else of any."""
    newest = {name: each for name in LAYER_NAMES if (each := newest_write(workspace.layer(name)))}
    name = layer_name or max(newest, key=lambda name: newest[name].time, default=PROJECT.name)
    description = newest[name].description if name in newest else ""
    is_move = name in _MOVE and description.startswith(f"{PROMOTE} ")
    if is_move and _can_undo(workspace.project, description):
        return [workspace.layer(each) for each in _MOVE]
    return [workspace.layer(name)]


def take_back(layers: Sequence[Layer], *, apply: bool = True) -> tuple[str, list[Outcome]]:
    """Returns what the write was, and the outcome in each layer."""
    if len(layers) == 1:
        record = newest_write(layers[0])
        description, outcome = undo(layers[0], apply=apply)
        if apply and record:
            steps = withdraw_step(layers[0].git.directory, record.time)
            withdraw_use(layers[0], CONFIRMED, [step.confirmed for step in steps if step.confirmed])
        return description, [outcome]
    if apply:
        take_back(layers, apply=False)  # so that a refusal leaves both as they are
    private, project = layers
    own, shared = newest_write(private), newest_write(project)
    if shared is None or not shared.description.startswith(f"{PROMOTE} "):
        message = "the move is undone in both layers, and the project has a newer write"
        raise PmemError(message, "run `git pmem undo` to take that one back first")
    if own and own.description == shared.description:
        returned = undo(private, apply=apply)[1]
    else:
        returned = _return_to(private, shared, apply=apply)
    description, outcome = undo(project, apply=apply)
    return description, [returned, outcome]


def _return_to(private: Layer, move: Write, *, apply: bool) -> Outcome:
    """Put a promoted entry back in the private layer.

    The private layer has had other writes since the move. Those stay, and this is one more.
    """
    name = move.description.removeprefix(f"{PROMOTE} ")
    writes = Journal(private).all_writes()
    records = (each for each in writes if each.description == move.description)
    steps = (step for record in [*records, move] for step in local_steps(record))
    left = next(step.latest for step in steps if step.latest.subject.name == name)

    def plan(now: Snapshot) -> Change:
        if left.entry is None or stored_entries(now).mentions(name):
            _refuse_other_entry(now, left)
            return Change()
        return put_back(now, left.entry, left.file)

    return transact(private, f"restore {name}", plan, apply=apply)


def _refuse_other_entry(private: Snapshot, moved: Version) -> None:
    name = moved.subject.name
    if stored_entries(private).require(name).entry != moved.entry:
        message = f"the private layer has another entry '{name}' now, so nothing was undone"
        raise PmemError(message, "run `git pmem undo --private` to take that one back first")


def newest_write(layer: Layer) -> Write | None:
    return next((record for _, record in Journal(layer).undoable()), None)


def _can_undo(layer: Layer, description: str) -> bool:
    return any(record.description == description for _, record in Journal(layer).undoable())
