"""What this user has seen in the review queue, as checksums."""

import json
import os
from collections.abc import Iterable

from git_pmem.errors import warn
from git_pmem.store import durable
from git_pmem.store.state.places import make_private_directory, repository_state


def load_reviewed(root: str) -> set[int] | None:
    """None before the first review."""
    try:
        with open(_path(root), "rb") as file:
            return set(json.load(file))
    except (OSError, ValueError, TypeError):
        return None


def add_reviewed(root: str, marks: Iterable[int]) -> None:
    try:
        make_private_directory(repository_state(root))
        durable.replace(_path(root), json.dumps([*(load_reviewed(root) or set()).union(marks)]))
    except OSError as error:
        warn(f"what you have reviewed cannot be noted: {error.strerror}", f"check {_path(root)}")


def _path(root: str) -> str:
    return os.path.join(repository_state(root), "reviewed.json")
