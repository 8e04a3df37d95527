"""Bounded files of JSON lines, to which many processes add without waiting for each other."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from git_pmem.store.state.places import make_private_directory


def append(path: str, row: object) -> int:
    """Add a row in one write, so that writers never interleave.

    Return the file's size, or 0 if it failed.
    """
    with suppress(OSError):
        if not os.path.exists(path):
            make_private_directory(os.path.dirname(path))
        with open(path, "ab", buffering=0) as file:
            # The first line break ends a row that a full disk has cut short.
            file.write(f"\n{json.dumps(row)}\n".encode())
            return file.tell()
    return 0


def rows(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """Parse the rows of a log. Damaged lines are passed over."""
    filled = list(filter(None, lines))
    try:
        values = json.loads(b"[%b]" % b",".join(filled))  # far quicker than line by line
    except ValueError:
        values = []
        for line in filled:
            with suppress(ValueError):
                values.append(json.loads(line))
    return (value for value in values if isinstance(value, dict))
