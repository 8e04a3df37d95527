"""Starting a layer, or giving one a library."""

from git_pmem.memory.layout import CONFIG, FOLDER, TEMPLATES
from git_pmem.store.gate.change import Change
from git_pmem.store.gate.config import with_settings
from git_pmem.store.gate.git_files import incomplete_git_files
from git_pmem.store.gate.transaction import mend_git_files, transact
from git_pmem.store.layer import Layer
from git_pmem.store.settings import HAS_LIBRARY
from git_pmem.store.snapshot import Snapshot


def is_in_git(layer: Layer) -> bool:
    """Whether git tracks this memory, as it does in a teammate's clone."""
    return bool(layer.git.run("ls-files", "--", FOLDER, ok=range(129))[1])


def init(layer: Layer, *, with_library: bool = False, keeps_files: bool = False) -> list[str]:
    """Create a layer's files, and return those that were created or completed.

    No memory file is ever overwritten. With `keeps_files` none is created or completed either,
    but a layer that can take no write, such as one that is not checked out, is still refused.
    """
    if keeps_files:
        transact(layer, "init", lambda _: Change(), apply=False)
        return []

    def plan(now: Snapshot) -> Change:
        templates = {name: text for name, text in TEMPLATES.items() if not now.exists(name)}
        fits = now.with_changes(templates).core.size.fits(now.config.limits.ceiling)
        config = {CONFIG: with_settings(now, {HAS_LIBRARY.key: "true"})} if with_library else {}
        return Change(files={**config, **(templates if fits else {})})

    preview = transact(layer, "init", plan, apply=False)  # names a file that cannot be read
    incomplete = incomplete_git_files(preview.after)
    created = transact(layer, "init", plan).texts
    if incomplete:
        mend_git_files(layer)
    return [layer.display(name) for name in sorted([*created, *incomplete])]
