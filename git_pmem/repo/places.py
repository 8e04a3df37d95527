"""What a path or a program's name stands for, alike on every system."""

import os
import sys

_STANDS_FOR_ANOTHER = 0x20000000  # in a reparse tag; a file that a cloud drive keeps lacks it

if sys.platform == "win32":

    def is_link(path: str | os.PathLike[str]) -> bool:
        """A symlink or a junction, which `islink` takes for a folder."""
        try:
            return bool(os.lstat(path).st_reparse_tag & _STANDS_FOR_ANOTHER)
        except (OSError, ValueError):
            return False

else:
    is_link = os.path.islink


def true_path(path: str | os.PathLike[str]) -> str:
    """Return the path without links and in the case that the disk has, so that paths compare as
    text.
    """
    real = os.path.realpath(path)  # on Windows, this mends the case too
    return as_listed(real) if sys.platform == "darwin" else real


def as_listed(path: str) -> str:
    """An absolute path, with each part that exists spelled as its folder lists it."""
    top, *parts = path.split(os.sep)
    listed = top + os.sep
    for name in parts:
        try:
            names = os.listdir(listed) if os.path.lexists(os.path.join(listed, name)) else []
        except OSError:
            names = []
        if name not in names:
            name = next((each for each in names if _folded(each) == _folded(name)), name)
        listed = os.path.join(listed, name)
    return listed


def find_program(name: str) -> str | None:
    """Find a program on PATH.

    The current folder is never tried, since a clone could have put one there.
    """
    name += ".exe" if sys.platform == "win32" else ""
    for folder in os.environ.get("PATH", os.defpath).split(os.pathsep):
        path = os.path.join(folder.strip('"'), name)
        if os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    return None


def _folded(name: str) -> str:
    import unicodedata

    return unicodedata.normalize("NFD", name).casefold()
