"""The library's file names, and which entries leave the core for it."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from itertools import count

from git_pmem.memory.collection import Core, Located
from git_pmem.memory.entry import Entry, blob_id
from git_pmem.memory.layout import LIBRARY
from git_pmem.memory.size import Size, measure

_MAX_STEM_BYTES = 80
_DEVICES = r"con|prn|aux|nul|com\d|lpt\d"
# A host loads these as instructions, wherever they are. A forge shows a README.
_LOADED = """
    agent agents claude codebuddy codex conventions copilot-instructions crush gemini iflow
    opencode qwen readme skill soul warp
""".split()
_LEAVING_ORDER = ("history", "fact", "decision", "task", "bug", "constraint")


def file_names(entry_id: str) -> Iterator[str]:
    """The id's own name, then those to use if it is taken.

    Each depends on the id alone, so that two branches agree. An id that some file system would
    change, refuse or confuse with another gets a digest.
    """
    words = re.findall(r"\w+", folded(entry_id).upper().casefold())
    stem = unicodedata.normalize("NFC", "-".join(words))
    stem = stem.encode()[:_MAX_STEM_BYTES].decode(errors="ignore").rstrip("-") or "entry"
    if stem == entry_id and stem not in _LOADED and not re.fullmatch(_DEVICES, stem):
        yield f"{LIBRARY}/{stem}.md"
    stem += "--" + blob_id(entry_id.encode(errors="replace"))[:8]
    yield f"{LIBRARY}/{stem}.md"
    yield from (f"{LIBRARY}/{stem}-{number}.md" for number in count(2))


class LibraryNames:
    """Hands out file names that no file of the library has, on any file system."""

    def __init__(self, present: Iterable[str]) -> None:
        self._taken = set(folded("\0".join(present)).split("\0"))

    def claim(self, entry_id: str) -> str:
        name = next(each for each in file_names(entry_id) if folded(each) not in self._taken)
        self._taken.add(folded(name))
        return name


def folded(name: str) -> str:
    """Return a key that is equal for any two names that some file system takes for one."""
    return unicodedata.normalize("NFKC", name).casefold()


def fits_library(entry: Entry, entry_chars: int) -> bool:
    return measure(entry.text).chars <= entry_chars


def to_move_out(
    core: Core, target: Size, entry_chars: int, spare: Container[str] = ()
) -> list[Located]:
    """The entries whose move brings the core to `target`: finished and old ones first."""
    movable = [
        located
        for located in core.movable
        if fits_library(located.entry, entry_chars) and located.entry.id not in spare
    ]
    movable.sort(key=lambda located: _worth_in_core(located.entry))
    return movable[: how_many_must_go(core.size, target, (each.entry for each in movable))]


def how_many_must_go(size: Size, limit: Size, entries: Iterable[Entry]) -> int:
    gone = 0
    for entry in entries:
        if size.fits(limit):
            break
        size, gone = size.minus(measure(entry.text)), gone + 1
    return gone


def _worth_in_core(entry: Entry) -> tuple[bool, int, str, str]:
    rank = _LEAVING_ORDER.index(entry.kind) if entry.status == "active" else -1
    return entry.is_live, rank, entry.date, entry.id
