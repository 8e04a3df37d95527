"""The files, folders and globs that entries are tied to."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from git_pmem.memory.entry import Entry

MAX_PATH_CHARS = 1000  # anything longer is text, and slow to match as a pattern
_PLACE_IN_FILE = r"(:\d+([-:]\d+)?|#L\d+(-L?\d+)?|(::\w+)+)$"
_FEW_FILES = 200


def tied_paths(entry: Entry) -> list[str]:
    """Its paths that lie in the repository. No other is ever looked at."""
    paths = (plain_path(path) for path in entry.values("path") if len(path) <= MAX_PATH_CHARS)
    return [path for path in paths if path and not _leaves_repository(path)]


def excluded_paths(entry: Entry) -> list[str]:
    """The patterns after a `!`, which take files out of what its other paths cover."""
    paths = (plain_path(path) for path in entry.values("path") if len(path) <= MAX_PATH_CHARS)
    return [plain_path(path[1:]) for path in paths if path.startswith("!")]


def tied_symbols(entry: Entry) -> list[str]:
    names = (symbol.strip("`").removesuffix("()") for symbol in entry.values("symbol"))
    return list(filter(None, names))


def plain_path(typed: str) -> str:
    """`./src\\a.py:12`, in backticks or not, as `src/a.py`."""
    return split_path(typed)[0]


def split_path(typed: str) -> tuple[str, str]:
    """The file, and the lines or symbol that follow it."""
    path = typed.strip("`\"' ").replace("\\", "/")
    place = (":" in path or "#" in path) and re.search(_PLACE_IN_FILE, path)
    path, suffix = (path[: place.start()], place[0]) if place else (path, "")
    return path.removeprefix("./").rstrip("/"), suffix


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or ("[" in path and any(map(_has_class, path.split("/"))))


def _has_class(part: str) -> bool:
    """`[id]` and `[...slug].tsx` are names in web frameworks, while `[a-z]` is a range."""
    return "[" in part and (not part.startswith("[") or bool(re.match(r"\[!?(?:\w-\w)+\]", part)))


def fixed_part(pattern: str) -> str:
    """The file or folder that holds everything which the pattern can match."""
    parts = pattern.split("/")
    wild = next((index for index, part in enumerate(parts) if is_glob(part)), len(parts))
    return "/".join(parts[:wild]) or "."


def covers(pattern: str, path: str) -> bool:
    """Whether `path` is, matches or is below `pattern`. A glob with no `/` fits any depth."""
    if pattern == "." or f"{path}/".startswith(f"{pattern}/"):
        return True
    if not is_glob(pattern) or len(pattern) > MAX_PATH_CHARS:
        return False
    parts = path.split("/")
    reached = {0}  # how many parts of the path the pattern so far can have matched
    for piece in pattern.split("/") if "/" in pattern else ("**", pattern):
        if piece == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            matches = _matcher(piece)
            reached = {n + 1 for n in reached if n < len(parts) and matches(parts[n])}
        if not reached:
            return False
    return True


@lru_cache(1024)
def _matcher(piece: str) -> Callable[[str], object]:
    from fnmatch import translate

    if not is_glob(piece):
        return piece.__eq__
    return re.compile(f"{re.escape(piece)}\\Z|{translate(piece)}").match


class FileSet:
    """Many files, in which a pattern is looked up by its rarest part instead of tried on each."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = sorted(files)

    def has(self, pattern: str) -> bool:
        return any(self.covered_by(pattern))

    def covered_by(self, pattern: str) -> Iterator[str]:
        """In order."""
        if pattern == "." or not is_glob(pattern):
            start = bisect_left(self._files, pattern) if pattern != "." else 0
            end = bisect_left(self._files, f"{pattern}0") if pattern != "." else len(self._files)
            numbers: Iterable[int] = range(start, end)  # `0` is what follows `/`
        else:
            pieces = [piece for piece in pattern.split("/") if piece.strip("*")]
            plain = [piece for piece in pieces if not is_glob(piece)]
            rarest = min(map(self._having, plain), key=len, default=None)
            if rarest is None or len(rarest) > _FEW_FILES:
                rarest = min(map(self._having, pieces), key=len, default=range(len(self._files)))
            numbers = rarest
        return (file for file in map(self._files.__getitem__, numbers) if covers(pattern, file))

    def _having(self, piece: str) -> Sequence[int]:
        if not is_glob(piece):
            return self._by_part.get(piece, ())
        literal = max(re.split(r"[*?]|\[.*\]", piece), key=len)
        parts = filter(_matcher(piece), [part for part in self._by_part if literal in part])
        return sorted({number for part in parts for number in self._by_part[part]})

    @cached_property
    def _by_part(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, file in enumerate(self._files):
            for part in set(file.split("/")):
                numbers.setdefault(part, []).append(number)
        return numbers


def overlapping(patterns: Iterable[str], paths: Sequence[str]) -> list[str]:
    """The patterns that cover one of the paths, or that one of them covers."""
    paths = [path for path in paths if len(path) <= MAX_PATH_CHARS]
    parts = [path.split("/") for path in paths]
    above = {"/".join(each[:end]) or "." for each in parts for end in range(len(each) + 1)}
    below = tuple("" if path == "." else f"{path}/" for path in paths)
    is_wild = any(map(is_glob, paths))
    return [
        pattern
        for pattern in patterns
        if pattern in above
        or pattern.startswith(below)
        or (
            (is_wild or is_glob(pattern))
            and any(covers(pattern, path) or covers(path, pattern) for path in paths)
        )
    ]


def _leaves_repository(path: str) -> bool:
    return path.startswith(("/", "~")) or ":/" in path or ".." in path.split("/") or "\0" in path
