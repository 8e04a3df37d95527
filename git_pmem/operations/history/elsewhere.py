"""What a name is, where a layer has no entry of that id."""

from git_pmem.memory.pages import page_name
from git_pmem.memory.text import shell_word
from git_pmem.operations.editing.promote import PROMOTE
from git_pmem.operations.history.versions import Subject, local_steps
from git_pmem.store.journal import Journal
from git_pmem.store.layer import Layer
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace


def other_owner(workspace: Workspace, entry_id: str, asked: str) -> Layer | None:
    """A layer beside the one that was asked, which has the id."""
    others = (each for each in every_layer(workspace) if each.layer.name != asked)
    return next((each.layer for each in others if entry_id in each.catalogue), None)


def other_meaning(workspace: Workspace, name: str) -> str:
    """A hint, if it is a page's name or was lately forgotten. Git's history is too slow to ask."""
    for now in every_layer(workspace):
        layer, words = now.layer, f"{now.layer.flag} {shell_word(name)}"
        if name in map(page_name, now.page_files):
            return f"that is a page, which `git pmem page read{words}` shows"
        removals = (record for record in Journal(layer).all_writes() if record.removes)
        steps = (step for record in removals for step in local_steps(record))
        steps = (step for step in steps if not step.is_local(f"undo {PROMOTE}"))
        if any(step.latest.subject == Subject(name, True) and not step.new for step in steps):
            return f"it was removed from the {layer.name} layer; run `git pmem restore{words}`"
    return ""
