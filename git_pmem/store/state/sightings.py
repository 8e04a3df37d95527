"""Which conversations met which errors. An error is only a digest until it recurs."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from git_pmem.errors import PmemError
from git_pmem.store.lock import locked
from git_pmem.store.state import logs
from git_pmem.store.state.places import repository_state

_FILE_BYTES = 64 * 1024  # and one earlier file is kept, so an error that has stopped fades


class ErrorHistory:
    """When and in which conversations one error was seen."""

    def __init__(self) -> None:
        self.conversations: set[str] = set()
        self.answered: set[str] = set()  # the conversations that have had our response
        self.text = ""


def record_error(
    root: str, conversation: str, errors: Mapping[str, str], *, is_answered: bool = False
) -> None:
    """Record that a conversation has met these errors.

    `errors` has each digest's text, or an empty one.
    """
    earlier, path = _files(root)
    row = {"in": conversation, "errors": errors, "answered": is_answered}
    if logs.append(path, row) > _FILE_BYTES:
        with suppress(OSError, PmemError), locked(f"{path}.lock", lambda: 0):
            if os.path.getsize(path) > _FILE_BYTES:  # or another writer was first
                os.replace(path, earlier)


def sightings(root: str, digests: Iterable[str] | None = None) -> dict[str, ErrorHistory]:
    """Load the history of errors, by digest. Asking for a few spares parsing the rest."""
    lines: list[bytes] = []
    for path in _files(root):
        with suppress(OSError), open(path, "rb") as file:
            lines += file.read().splitlines()
    if digests is not None:
        wanted = [digest.encode() for digest in digests]
        lines = list(dict.fromkeys(line for each in wanted for line in lines if each in line))
    found: dict[str, ErrorHistory] = defaultdict(ErrorHistory)
    for row in logs.rows(lines):
        with suppress(KeyError, TypeError, AttributeError):
            for digest, text in row["errors"].items():
                seen = found[digest]
                seen.conversations.add(row["in"])
                seen.text = text.strip() or seen.text
                if row["answered"]:
                    seen.answered.add(row["in"])
    return dict(found)


def replace_texts(root: str, replacement: Callable[[str], str]) -> None:
    """Rewrite each stored text. A sighting that is added meanwhile may go uncounted."""
    earlier, latest = _files(root)
    for path in (earlier, latest):
        with suppress(OSError, PmemError), locked(f"{latest}.lock", lambda: 0):
            with open(path, "rb") as file:
                rows = list(logs.rows(file.read().splitlines()))
            with open(f"{path}.tmp", "w", encoding="utf-8") as scratch:
                for row in rows:
                    with suppress(KeyError, TypeError, AttributeError):
                        errors = {key: replacement(text) for key, text in row["errors"].items()}
                        print(json.dumps(row | {"errors": errors}), file=scratch)
            os.replace(f"{path}.tmp", path)


def _files(root: str) -> list[str]:
    folder = repository_state(root)
    return [os.path.join(folder, name) for name in ("errors.1.jsonl", "errors.jsonl")]
