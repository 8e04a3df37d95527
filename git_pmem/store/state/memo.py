"""Answers that are slow to find, kept in the cache. A key holds all that its answer rests on."""

import marshal
import os
import zlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar

from git_pmem.store.state import cache
from git_pmem.store.state.places import checkout_cache

Answer = TypeVar("Answer")
_FILES = 32  # so that a hook loads only a part
_MAX_PER_FILE = 10_000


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
        return self._answers(_number(key)).get(key)

    def put(self, key: Hashable, answer: Any) -> None:
        answers = self._answers(number := _number(key))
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
                cache.make_folder(self._folder)
        for number in self._changed:
            newest = dict(list(self._loaded[number].items())[-_MAX_PER_FILE:])
            cache.save(self._path(number), {self._scope: marshal.dumps(newest)})
        self._changed.clear()

    def _answers(self, number: int) -> dict[Hashable, Any]:
        if number not in self._loaded:
            packed = (cache.load(self._path(number)) or {}).get(self._scope)
            self._loaded[number] = marshal.loads(packed) if packed else {}
        return self._loaded[number]

    def _path(self, number: int) -> str:
        return os.path.join(self._folder, f"{self._name}-{number}")


def _number(key: Hashable) -> int:
    return zlib.crc32(repr(key).encode()) % _FILES
