"""Git's config syntax, read and written by git itself: libgit2 misses `-c` and some includes."""

import os
import re

from git_pmem.repo.program import Git, records

_AS_WE_WRITE_IT = r"\[pmem\]\n(?:\t[A-Za-z]+ = [a-z0-9]+\n)*"


def parse_config(git: Git, text: str) -> dict[str, str]:
    """Parse a config file into lower-case keys and their last values.

    Includes are never followed.
    """
    if re.fullmatch(_AS_WE_WRITE_IT, text):  # which spares every hook a process
        return {f"pmem.{key.lower()}": value for key, value in re.findall(r"(\w+) = (\w+)", text)}
    question = ("config", "--file=-", "--no-includes", "--list", "-z")
    return _values(git.begin(*question, stdin=text.encode())())


def user_config(git: Git, *scope: str) -> dict[str, str]:
    return _values(git.begin("config", *scope, "-z", "--get-regexp", r"^pmem\.")())


def get_config(git: Git, scope: str, key: str) -> str | None:
    return git.ask("config", scope, "--get", key)


def remove_config_section(git: Git, scope: str, section: str) -> None:
    git.run("config", scope, "--remove-section", section)


def set_config(git: Git, scope: str, key: str, value: str | None) -> None:
    """Set a key in git config, or with None unset it."""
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
            return with_comment_kept(text, file.read().decode(), key)


def _values(listing: str | None) -> dict[str, str]:
    pairs = (record.partition("\n") for record in records(listing))
    return {key: value if has_value else "true" for key, has_value, value in pairs}


def with_comment_kept(before: str, after: str, key: str) -> str:
    """Put back a comment that an edit of the config has dropped.

    Git drops the comment at the end of a line that it rewrites or removes.
    """
    name = re.escape(key.rpartition(".")[2])
    setting = rf'(?im)^[ \t]*{name}\b(?:[^"#;\\\r\n]|\\.|"(?:[^"\\\r\n]|\\.)*+")*+'
    newline = "\r\n" if "\r\n" in before else "\n"
    for line in re.finditer(setting + r"([#;][^\r\n]*)", before):
        if line[0] in after:
            continue
        if bare := re.search(setting + r"(?=\r?$)", after):
            after = f"{after[: bare.end()]} {line[1]}{after[bare.end() :]}"
        else:
            place = _place_of(line, after)
            indent = line[0].removesuffix(line[0].lstrip())
            after = after[:place] + indent + line[1] + newline + after[place:]
    return after


def _place_of(line: re.Match[str], after: str) -> int:
    """Where a line that git removed would stand. Git may have removed its section's name too."""
    below = line.string[line.end() :].partition("\n")[2]
    if after.endswith(below):
        return len(after) - len(below)
    lines_above = line.string.count("\n", 0, line.start())
    return sum(map(len, after.splitlines(keepends=True)[:lines_above]))


def file_that_sets(git: Git, scope: str, key: str) -> str | None:
    origin = records(git.ask("config", scope, "--show-origin", "-z", "--get", key))
    if origin:
        return os.path.join(git.directory, origin[0].removeprefix("file:"))
    return None
