"""Taking back the newest write, whatever its layer."""

from git_pmem.store.journal import Journal
from git_pmem.store.layer import LAYER_NAMES, PRIVATE, PROJECT, Layer
from git_pmem.store.workspace import Workspace


def last_written(workspace: Workspace) -> list[Layer]:
    """The layers to undo in. A move from the private layer to the project wrote to both."""
    journals = {name: Journal(workspace.layer(name)) for name in LAYER_NAMES}
    newest = {name: each[1] for name, j in journals.items() if (each := next(j.undoable(), None))}
    names = [max(newest, key=lambda name: newest[name].time, default=PROJECT.name)]
    if names == [PRIVATE.name] and PROJECT.name in newest:
        own, shared = newest[PRIVATE.name].description, newest[PROJECT.name].description
        names += [PROJECT.name] * (own == shared and own.startswith("promote "))
    return list(map(workspace.layer, names))
