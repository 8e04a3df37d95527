"""Git's config syntax, read and written by git itself: libgit2 misses `-c` and some includes."""

import os
from collections.abc import Callable

from git_pmem.repo import quick
from git_pmem.repo.program import Git, decode, records


def parse_config(git: Git, text: str) -> dict[str, str]:
    """Lower-case keys and their last values. Includes are never followed."""
    listing = git.text("config", "--file=-", "--no-includes", "--list", "-z", stdin=text.encode())
    return _values(listing)


def begin_user_config(git: Git) -> Callable[[], dict[str, str]]:
    question = ("config", "-z", "--get-regexp", r"^pmem\.")
    answer = quick.begin(git.directory, *question)

    def finish() -> dict[str, str]:
        output = answer()
        return _values(git.ask(*question) if output is None else decode(output))  # or says why not

    return finish


def set_config(git: Git, scope: str, key: str, value: str | None) -> None:
    """None unsets the key."""
    if value is None:
        git.run("config", scope, "--unset-all", key, ok=range(0, 6, 5))  # 5: it was not set
    else:
        git.run("config", scope, "--replace-all", key, value)


def edited_config(git: Git, text: str, key: str, value: str | None) -> str:
    """`text` with one key set or unset, comments and all."""
    import tempfile  # readers never need it

    with tempfile.TemporaryDirectory() as scratch:
        path = os.path.join(scratch, "config")
        with open(path, "wb") as file:
            file.write(text.encode())
        set_config(git, f"--file={path}", key, value)
        with open(path, "rb") as file:
            return file.read().decode()


def _values(listing: str | None) -> dict[str, str]:
    pairs = (record.partition("\n") for record in records(listing))
    return {key: value if has_value else "true" for key, has_value, value in pairs}
