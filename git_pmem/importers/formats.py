"""The formats by name, and reading a source once it seems to be of the one named."""

from collections.abc import Callable
from pathlib import Path

from git_pmem.entry.hints import command
from git_pmem.errors import PmemError
from git_pmem.git.discover import find_root
from git_pmem.git.run import is_link
from git_pmem.importers.items import (
    NoFilesError,
    SourceContent,
)
from git_pmem.importers.markdown.reader import read_markdown
from git_pmem.importers.mulch import read_mulch
from git_pmem.importers.sources import format_of_file, format_of_folder
from git_pmem.importers.stores import read_dsh_records, read_mcp_memory, read_memory_book
from git_pmem.store.layers import Layer

FORMATS: dict[str, Callable[[Path, Layer], SourceContent]] = {
    "markdown": read_markdown,
    "mulch": read_mulch,
    "dsh-records": read_dsh_records,
    "memory-book": read_memory_book,
    "mcp-memory": read_mcp_memory,
}


def read_source(name: str, path: Path, layer: Layer) -> SourceContent:
    if not path.exists():
        raise PmemError(f"there is nothing at {path}", "check the path")
    _refuse_link_out_of_clone(path)
    seeming = format_of_file(path) if path.is_file() else name
    if seeming not in (name, None) or (seeming is None and name == "markdown"):
        raise _wrong_format(path, name, seeming)
    try:
        content = FORMATS[name](path, layer)
    except NoFilesError:
        seeming = format_of_folder(path)
        if seeming:
            raise _wrong_format(path, name, seeming) from None
        raise
    if path.is_file():
        # Markdown names a file as it was given, and the others by what a link leads to.
        file = path.absolute() if name == "markdown" else path.resolve()
        return content._replace(folder=file.parent, file=file.name)
    return content._replace(folder=path) if content.folder == Path() else content


def _wrong_format(path: Path, named: str, seeming: str | None) -> PmemError:
    if seeming is None:
        return PmemError(f"{path} is JSON, not {named}", f"the formats are {', '.join(FORMATS)}")
    again = command("import", seeming, str(path))
    return PmemError(f"{path} is in the format {seeming}, not {named}", f"run `{again}`")


def _refuse_link_out_of_clone(path: Path) -> None:
    """Refuse a path that leads out of its repository through a symlink.

    A clone is untrusted: its link could have a private file copied into what is committed.
    """
    for part in (path.absolute(), *path.absolute().parents):
        root = is_link(part) and find_root(str(part.parent.resolve()))
        target = part.resolve()
        if root and (not target.is_relative_to(root) or target.is_relative_to(Path(root, ".git"))):
            message = f"{part.name} is a link out of its repository, to {target}"
            raise PmemError(message, "if you mean to import that, give its own path")
