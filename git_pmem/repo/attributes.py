"""What git's attributes and ignore rules say of a path."""

from collections.abc import Sequence

from git_pmem.repo.program import Git, records


def merge_drivers(git: Git, paths: Sequence[str]) -> dict[str, str]:
    fields = records(git.text("check-attr", "-z", "merge", "--", *paths))
    return dict(zip(fields[::3], fields[2::3], strict=True))


def is_converted(git: Git, path: str) -> bool:
    """Whether a filter or an encoding makes the file on disk differ from what git stores."""
    answer = git.begin("check-attr", "-z", "filter", "working-tree-encoding", "--", path)
    values = (value.upper() for value in records(answer())[2::3])
    return any(not value.startswith(("UNSPECIFIED", "UNSET", "UTF-")) for value in values)


def is_ignored(git: Git, path: str) -> bool:
    """Whether git ignores the path and does not track it, so that no commit will have it."""
    return bool(git.begin("check-ignore", "--", f"./{path}")())


def ignore_rules(git: Git, paths: Sequence[str]) -> dict[str, str]:
    """`file:line` of the rule for each path that is ignored."""
    return {path: place for path, place, _ in _ignoring(git, paths)}


def rule_naming(git: Git, folder: str, file: str) -> str:
    """Where the rule that ignores `file` stands, if its pattern is just that folder."""
    rules = _ignoring(git, [file])
    return next((place for _, place, rule in rules if rule.strip().strip("/*") == folder), "")


def _ignoring(git: Git, paths: Sequence[str]) -> list[tuple[str, str, str]]:
    """Each path that is ignored, with the place and the pattern of its rule."""
    request = "".join(f"{path}\0" for path in paths).encode()
    command = ("check-ignore", "-z", "--verbose", "--no-index", "--stdin")
    fields = iter(records(git.begin(*command, stdin=request)()))
    rows = zip(fields, fields, fields, fields, strict=True)
    return [(path, f"{file}:{n}", rule) for file, n, rule, path in rows if not rule.startswith("!")]


def is_tracked(git: Git, paths: Sequence[str]) -> bool:
    """Whether git tracks any of the paths."""
    return bool(git.text("ls-files", "--", *paths))
