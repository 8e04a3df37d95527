"""The files, folders and globs that entries are tied to."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from git_pmem.entry.entry import Entry

MAX_ALTERNATIVES = 256

MAX_PATH_CHARS = 1000  # anything longer is text, and slow to match as a pattern
_PLACE_IN_FILE = r"(:\d+([-:]\d+)?|#L\d+(-L?\d+)?|(::\w+)+)$"
_FEW_FILES = 200


@lru_cache(1024)
def alternatives(pattern: str) -> tuple[str, ...]:
    """Expand the braces of a pattern. One with no choice, or with too many, stays as it is."""
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        each = waiting.pop()
        if marks := _first_choice(each):
            before, after = each[: marks[0]], each[marks[-1] + 1 :]
            options = [each[start + 1 : end].strip() for start, end in pairwise(marks)]
            waiting += [before + option + after for option in reversed(options)]
        else:
            done.append(each)
        if len(done) + len(waiting) > MAX_ALTERNATIVES:
            return (pattern,)
    return tuple(dict.fromkeys(done))


def choice_start(pattern: str) -> int | None:
    """Where its first choice opens. Braces with no comma, as in `{{name}}`, are part of a name."""
    marks = _first_choice(pattern)
    return marks[0] if marks else None


def _first_choice(pattern: str) -> list[int]:
    """The places of its opening brace, its own commas and its closing brace."""
    if "{" not in pattern:
        return []
    unclosed: list[list[int]] = []
    choices = []
    for place, character in enumerate(pattern):
        if character == "{":
            unclosed.append([place])
        elif character == "," and unclosed:
            unclosed[-1].append(place)
        elif character == "}" and unclosed:
            marks = unclosed.pop()
            if len(marks) > 1:
                choices.append([*marks, place])
    return min(choices, default=[])


def tied_paths(entry: Entry) -> list[str]:
    """Its paths that lie in the repository. No other is ever looked at.

    An entry that only leaves files out is tied to the root.
    """
    values = entry.values("path")
    included = [value for value in values if not is_exclusion(value)]
    if values and not included:
        return ["."]
    paths = [plain_path(path) for path in included if len(path) <= MAX_PATH_CHARS]
    return [path for path in paths if path and not leaves_repository(path)]


def excluded_paths(entry: Entry) -> list[str]:
    """The patterns after a `!`, which take files out of what its other paths cover."""
    return exclusions(entry.values("path"))


def is_exclusion(typed: str) -> bool:
    """Whether a path leaves files out, by starting with `!`.

    A file whose name starts with `!` is written `./!name`.
    """
    return typed.lstrip("`\"' ").startswith("!")


def exclusions(typed: Iterable[str]) -> list[str]:
    """The patterns of those paths that start with `!`."""
    patterns = []
    for path in typed:
        if is_exclusion(path) and len(path) <= MAX_PATH_CHARS:
            pattern = plain_path(plain_path(path)[1:])
            if pattern:
                patterns.append(pattern)
    return patterns


def is_left_out(path: str, excluded: Iterable[str]) -> bool:
    """Whether the patterns cover all that the path stands for."""
    return any(_covers_all(pattern, path) for pattern in excluded)


def _covers_all(pattern: str, path: str) -> bool:
    return all(covers(pattern, each) for each in alternatives(path))


def scope_of(entry: Entry) -> Callable[[str], bool]:
    """Whether the entry holds for a file. One with no path holds for all."""
    if not entry.values("path"):
        return lambda _: True
    tied, excluded = tied_paths(entry), excluded_paths(entry)
    tied += [f"!{path}" for path in excluded if not is_glob(path)]  # a file may have that name
    return lambda file: any(covers(path, file) for path in tied) and not is_left_out(file, excluded)


def tied_symbols(entry: Entry) -> list[str]:
    names = [symbol.strip("`").removesuffix("()") for symbol in entry.values("symbol")]
    return [name for name in names if name]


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
    return _has_wildcard(path) or choice_start(path) is not None


def readings(pattern: str) -> tuple[str, ...]:
    """Each alternative of its braces, and itself, since a name may really have braces."""
    if "{" not in pattern or len(pattern) > MAX_PATH_CHARS:
        return (pattern,)
    paths = []
    for alternative in alternatives(pattern):
        path = alternative.removeprefix("./").rstrip("/")
        if path:
            paths.append(path)
    return tuple(dict.fromkeys([*paths, pattern]))


def _has_wildcard(path: str) -> bool:
    return "*" in path or "?" in path or ("[" in path and any(map(_has_class, path.split("/"))))


def _has_class(part: str) -> bool:
    """Whether a part of a pattern has a character class.

    `[id]` and `[...slug].tsx` are names in web frameworks, while `[a-z]` is a range.
    """
    return "[" in part and (not part.startswith("[") or bool(re.match(r"\[!?(?:\w-\w)+\]", part)))


@lru_cache(4096)
def fixed_part(pattern: str) -> str:
    """The file or folder that holds everything which the pattern can match."""
    parts = pattern.split("/")
    if (start := choice_start(pattern)) is not None:
        parts = parts[: pattern.count("/", 0, start)]
    wild = next((index for index, part in enumerate(parts) if _has_wildcard(part)), len(parts))
    return "/".join(parts[:wild]) or "."


def covers(pattern: str, path: str) -> bool:
    """Whether `path` is, matches or is below `pattern`. A glob with no `/` fits any depth."""
    if "{" in pattern:
        return any(_covers(each, path) for each in readings(pattern))
    return _covers(pattern, path)


def _covers(pattern: str, path: str) -> bool:
    if pattern == "." or f"{path}/".startswith(f"{pattern}/"):
        return True
    if not _has_wildcard(pattern) or len(pattern) > MAX_PATH_CHARS:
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

    if not _has_wildcard(piece):
        return piece.__eq__
    return re.compile(f"{re.escape(piece)}\\Z|{translate(piece)}").match


class FileSet:
    """Many files, in which a pattern is looked up by its rarest part instead of tried on each."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files = sorted(files)

    def has(self, pattern: str) -> bool:
        return any(any(self._covered_by(each)) for each in readings(pattern))

    def may_hold(self, path: str) -> bool:
        """Whether the path is here, or below a file, which is how git lists a submodule."""
        if self.has(path):
            return True
        for at, character in enumerate(path):
            if character == "/" and next(self.covered_by(path[:at]), "") == path[:at]:
                return True
        return False

    def covered_by(self, pattern: str) -> Iterator[str]:
        """Yield the files that the pattern covers, in order."""
        first, *others = map(self._covered_by, readings(pattern))
        if others:
            return iter(sorted(set(first).union(*others)))
        return first

    def _covered_by(self, pattern: str) -> Iterator[str]:
        if pattern == "." or not _has_wildcard(pattern):
            start = bisect_left(self._files, pattern) if pattern != "." else 0
            if pattern != ".":
                end = bisect_left(self._files, f"{pattern}0")
            else:
                end = len(self._files)
            numbers: Iterable[int] = range(start, end)  # `0` is what follows `/`
        else:
            pieces = [piece for piece in pattern.split("/") if piece.strip("*")]
            plain = [piece for piece in pieces if not _has_wildcard(piece)]
            rarest = min(map(self._having, plain), key=len, default=None)
            if rarest is None or len(rarest) > _FEW_FILES:
                rarest = min(map(self._having, pieces), key=len, default=range(len(self._files)))
            numbers = rarest
        for number in numbers:
            file = self._files[number]
            if _covers(pattern, file):
                yield file

    def _having(self, piece: str) -> Sequence[int]:
        if not _has_wildcard(piece):
            return self._by_part.get(piece, ())
        literal = max(re.split(r"[*?]|\[.*\]", piece), key=len)
        matches, numbers = _matcher(piece), set[int]()
        for part in self._by_part:
            if literal in part and matches(part):
                numbers.update(self._by_part[part])
        return sorted(numbers)

    @cached_property
    def _by_part(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, file in enumerate(self._files):
            for part in set(file.split("/")):
                numbers.setdefault(part, []).append(number)
        return numbers


def overlapping(
    patterns: Iterable[str], paths: Sequence[str], excluded: Sequence[str] = ()
) -> list[str]:
    """The patterns that cover one of the paths, or that one of them covers.

    What `excluded` covers does not count, nor what a path with a `!` covers. Such a path also
    stands for the file of that name.
    """
    unwanted = [*excluded, *exclusions(paths)]
    wanted = []
    for path in paths:
        if len(path) <= MAX_PATH_CHARS:
            wanted += [each for each in readings(path) if not is_left_out(each, unwanted)]
    paths = wanted
    above = set()
    for path in paths:
        parts = path.split("/")
        for end in range(len(parts) + 1):
            above.add("/".join(parts[:end]) or ".")
    below = tuple("" if path == "." else f"{path}/" for path in paths)
    is_wild = any(map(_has_wildcard, paths))

    def overlaps(pattern: str) -> bool:
        if pattern in above or pattern.startswith(below):
            return True
        if not is_wild and not _has_wildcard(pattern):
            return False
        return any(_covers(pattern, path) or _covers(path, pattern) for path in paths)

    def is_wanted(pattern: str) -> bool:
        if "{" not in pattern:
            return overlaps(pattern) and not is_left_out(pattern, unwanted)
        return any(overlaps(each) and not is_left_out(each, unwanted) for each in readings(pattern))

    return list(filter(is_wanted, patterns))


def leaves_repository(path: str) -> bool:
    for each in readings(path):
        if each.startswith(("/", "~")) or ":/" in each or ".." in each.split("/") or "\0" in each:
            return True
    return False
