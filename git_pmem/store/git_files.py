"""The files in a layer that tell git how to treat it."""

from git_pmem.memory.layout import FILES, LOCAL
from git_pmem.store import durable
from git_pmem.store.layer import Layer

_REQUIRED_LINES = {
    # dsh-project-memory, which can share the folder, leaves `.bak` files.
    ".gitignore": [f"{LOCAL}/", "*.bak"],
    ".gitattributes": [f"/{name} merge=pmem" for name in FILES],
}


def incomplete_git_files(layer: Layer) -> list[str]:
    return [name for name in _REQUIRED_LINES if _missing_lines(layer, name)]


def _missing_lines(layer: Layer, name: str) -> list[str]:
    present = {line.strip() for line in _text(layer, name).removeprefix("\ufeff").splitlines()}
    return [line for line in _REQUIRED_LINES[name] if line not in present]


def ensure_git_files(layer: Layer, *, mend: bool = False) -> None:
    """Create the missing files; with `mend`, also add what the others lack."""
    for name in _REQUIRED_LINES:
        text = _text(layer, name)
        if (mend or not text) and (lines := _missing_lines(layer, name)):
            newline = "\r\n" if "\r\n" in text else "\n"
            text += newline if text and not text.endswith("\n") else ""
            durable.replace(layer.folder.locate(name), text + newline.join([*lines, ""]))


def _text(layer: Layer, name: str) -> str:
    return (layer.folder.read(name) or b"").decode(errors="surrogateescape")
