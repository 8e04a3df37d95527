"""Answers that only save time. A cache that is missing, damaged or unwritable is no error."""

import marshal
import os
import sys
import time
import zlib
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from itertools import accumulate
from typing import Any, TypeVar

from git_pmem.store.places import checkout_cache

Parts = Mapping[str, bytes | memoryview]

_NUMBER_BYTES = 4

Answer = TypeVar("Answer")
_FILES = 32  # so that a hook loads only a part
_MAX_PER_FILE = 10_000


def load(path: str) -> Parts | None:
    """Load a cache file, or return None if it is missing or damaged.

    It is mapped, since few parts are used.
    """
    import mmap

    if not os.path.isfile(path):
        return None
    with suppress(OSError, ValueError), open(path, "rb") as file:
        if sys.platform == "win32":  # where nobody can replace a file while it is mapped
            content = memoryview(file.read())
        else:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        check, content = content[:_NUMBER_BYTES], content[_NUMBER_BYTES:]
        if content and check == _number(zlib.crc32(content)):
            names, ends = marshal.loads(content[_NUMBER_BYTES:])
            body = content[_NUMBER_BYTES + int.from_bytes(content[:_NUMBER_BYTES]) :]
            return dict(
                zip(names, map(body.__getitem__, map(slice, [0, *ends], ends)), strict=True)
            )
    return None


def save_parts(path: str, parts: Parts) -> None:
    """Save a cache file.

    Replaced whole, so it needs no lock. Not flushed: a prompt must not wait for the disk.
    """
    contents = marshal.dumps((list(parts), list(accumulate(map(len, parts.values())))))
    content = b"".join([_number(len(contents)), contents, *parts.values()])
    scratch = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(scratch, "xb") as file:
            file.writelines([_number(zlib.crc32(content)), content])
        os.replace(scratch, path)
    except OSError:
        discard(scratch)


def make_folder(path: str) -> None:
    """Create a folder in the cache, and remove those that are no longer used."""
    if not os.path.isdir(path):
        import shutil  # once for each checkout

        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        for old in expired(os.path.dirname(path), days=30, at_most=150):
            shutil.rmtree(old, ignore_errors=True)
        os.makedirs(path, exist_ok=True)


def discard(path: str) -> None:
    with suppress(OSError):
        os.unlink(path)


def expired(folder: str, *, days: int, at_most: int, suffix: str = "") -> list[str]:
    """What in the folder is too old, or past the newest `at_most`."""
    with suppress(OSError), os.scandir(folder) as children:
        ages = sorted(
            (time.time() - child.stat().st_mtime, child.path)
            for child in children
            if child.name.endswith(suffix)
        )
        return [path for n, (age, path) in enumerate(ages) if age > days * 86_400 or n >= at_most]
    return []


def _number(value: int) -> bytes:
    return value.to_bytes(_NUMBER_BYTES)


class Memo:
    """A cache of answers for one repository.

    Answers are what `marshal` takes. Those of another `scope`, such as a commit, are dropped.
    """

    def __init__(self, root: str, name: str, scope: str = "") -> None:
        self._folder = checkout_cache(root, "memo")
        self._name, self._scope = name, scope
        self._loaded: dict[int, dict[Hashable, Any]] = {}
        self._changed: set[int] = set()

    def get(self, key: Hashable) -> Any:
        """Return the cached answer, or None."""
        return self._answers(_file_number(key)).get(key)

    def put(self, key: Hashable, answer: Any) -> None:
        answers = self._answers(number := _file_number(key))
        if answers.get(key) != answer:
            answers[key] = answer
            self._changed.add(number)

    def remember(self, key: Hashable, find: Callable[[], Answer]) -> Answer:
        answer: Answer | None = self.get(key)
        if answer is None:
            self.put(key, answer := find())
        return answer

    def save(self) -> None:
        """Write the changed answers to disk.

        Of two processes that save at once, one loses its answers, and finds them again.
        """
        with suppress(OSError):
            if self._changed:
                make_folder(self._folder)
        for number in self._changed:
            newest = dict(list(self._loaded[number].items())[-_MAX_PER_FILE:])
            save_parts(self._path(number), {self._scope: marshal.dumps(newest)})
        self._changed.clear()

    def _answers(self, number: int) -> dict[Hashable, Any]:
        if number not in self._loaded:
            packed = (load(self._path(number)) or {}).get(self._scope)
            self._loaded[number] = marshal.loads(packed) if packed else {}
        return self._loaded[number]

    def _path(self, number: int) -> str:
        return os.path.join(self._folder, f"{self._name}-{number}")


def _file_number(key: Hashable) -> int:
    return zlib.crc32(repr(key).encode()) % _FILES
