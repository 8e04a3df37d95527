"""Hosts' rule files as they are on disk. None is read through a symlink."""

from contextlib import suppress

from git_pmem.errors import PmemError, UnreadableFileError
from git_pmem.memory.export.wording import is_generated
from git_pmem.memory.rule_files import AGENTS_FILE, AGENTS_MD, FOLDERS, RULES_BLOCK, RuleFolder
from git_pmem.store.folder import Folder


def read_text(root: Folder, name: str) -> str | None:
    """Read a rule file. Bytes that are not UTF-8 survive being written back."""
    try:
        content = root.read(name)
    except UnreadableFileError as error:
        raise PmemError(f"{name}: {error.message}", error.hint) from None
    if content is None:
        return None
    return content.decode(errors="surrogateescape")


def generated_files(root: Folder, folder: RuleFolder) -> dict[str, str]:
    """Return the text of each file in the folder that we wrote.

    The text of each. A file is ours only if it has both our name and our notice.
    """
    try:
        root.locate(folder.path)
    except UnreadableFileError as error:
        raise PmemError(f"{folder.path}: {error.message}", error.hint) from None
    texts = {}
    for name in filter(folder.may_be_ours, root.names(folder.path)):
        with suppress(PmemError):
            if (text := read_text(root, name)) and is_generated(text):
                texts[name] = text
    return texts


def exported_hosts(root: Folder) -> list[str]:
    hosts = []
    for host, folder in FOLDERS.items():
        with suppress(PmemError):  # nothing was written through a symlink
            if generated_files(root, folder):
                hosts.append(host)
    with suppress(PmemError):
        if any(marker in (read_text(root, AGENTS_FILE) or "") for marker in RULES_BLOCK):
            hosts.append(AGENTS_MD)
    return hosts
