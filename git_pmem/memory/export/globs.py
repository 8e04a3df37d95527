"""An entry's paths as globs that every host reads alike.

Hosts agree on `*` and `**` in a glob that starts at the root. They differ on braces, classes, `?`,
commas, quotes and `!`, so those are spelled out or widened: a glob may match more than its entry
covers, and never less.
"""

import re
from collections.abc import Iterable, Iterator

from git_pmem.memory.braces import alternatives, choice_start
from git_pmem.memory.paths import FileSet, fixed_part, is_glob, readings

_MAX_GLOBS = 50
_ALL = "**"
_UNSAFE = r"\[.*\]|[^\w.+=~$%*-]"


def globs_for(paths: Iterable[str], files: FileSet) -> tuple[str, ...]:
    """Return the globs that an exported rule applies to.

    Empty for a rule that holds everywhere. `files` tells a folder from a file.
    """
    patterns = [each for path in paths for each in _spelled_out(path, files)]
    globs = dict.fromkeys(glob for pattern in patterns for glob in _globs(pattern, files))
    if len(globs) > _MAX_GLOBS:
        globs = dict.fromkeys(map(_top_folder, globs))
    if _ALL in globs or len(globs) > _MAX_GLOBS:
        return ()
    return tuple(globs)


def floating(glob: str) -> str:
    """What it means in .gitignore, where a lone name matches at any depth."""
    if "/" in glob.removesuffix("/**"):
        return glob
    return f"**/{glob}"


def _spelled_out(path: str, files: FileSet) -> list[str]:
    if choice_start(path) is None:
        return [path]
    if alternatives(path) == (path,):  # too many to list
        return [f"{fixed_part(path)}/**".removeprefix("./")]
    *spelled, literal = readings(path)
    if any("{" in file for file in files.covered_by(path)):
        spelled.append(literal)
    return spelled


def _globs(pattern: str, files: FileSet) -> Iterator[str]:
    if pattern == "." or not pattern.strip("*"):
        yield _ALL
        return
    is_wild = is_glob(pattern)
    if is_wild and "/" not in pattern:
        pattern = f"**/{pattern}"
    glob = "/".join(map(_portable, pattern.split("/")))
    folder, _, name = pattern.rpartition("/")
    if folder and not name.strip("*"):
        above = glob.rpartition("/")[0]
        if name == _ALL and (is_glob(folder) or next(files.covered_by(folder), "") == folder):
            yield above  # our `**` may stand for nothing, at the end too
        yield f"{above}/**".replace("**/**", _ALL)
        return
    # Our patterns cover all that is below a match. A host's must say so.
    has_folder = files.has(f"{pattern}/*")
    if is_wild or not has_folder:
        yield glob
    may_be_folder = "." not in name[1:] and (is_wild or not files.has(pattern))
    if has_folder or may_be_folder:
        yield f"{glob}/**"


def _portable(part: str) -> str:
    if part == _ALL:
        return part
    return re.sub(r"\*+", "*", re.sub(_UNSAFE, "*", part))


def _top_folder(glob: str) -> str:
    top, is_nested, _ = glob.partition("/")
    if not is_nested or top == _ALL:
        return _ALL
    return f"{top}/**"
