"""The folder of the library that an entry had before it was pinned to the core."""

import posixpath
from collections.abc import Collection

from git_pmem.entry.capacity import file_names
from git_pmem.entry.layout import FOLDER, LIBRARY, is_library_file
from git_pmem.entry.parse import parse
from git_pmem.git.deleted import deleted_files
from git_pmem.store.journal import Journal
from git_pmem.store.snapshot import Snapshot


def former_folders(now: Snapshot, ids: Collection[str]) -> dict[str, str]:
    """Find each id's last folder: in the records of recent writes, or else by its name in git."""
    folders: dict[str, str] = {}
    if not ids:
        return folders
    for _, record in Journal(now.layer).undoable():
        for file, text in record.before.items():
            if text and is_library_file(file) and any(each in text for each in ids):
                for entry in parse(text).entries:
                    folders.setdefault(entry.id, posixpath.dirname(file))
    names = {posixpath.basename(next(file_names(each))): each for each in ids}
    if now.layer.is_committed and not folders.keys() >= set(ids):
        for path in deleted_files(now.layer.git, f"{FOLDER}/{LIBRARY}"):
            file = path.removeprefix(f"{FOLDER}/")
            folder, name = posixpath.split(file)
            if name in names and is_library_file(file):
                folders.setdefault(names[name], folder)
    return folders
