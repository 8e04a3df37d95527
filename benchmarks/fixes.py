"""Whether `stale` notices that an open bug was fixed: python -m benchmarks.fixes CLONE

CLONE is a Python project. Before each of its latest fixes, a bug is written that names a function
which the fix changes. Before as many other commits, it names an untouched function of a touched
file. Which functions change is told by Python's own parser. Misses go to standard error.
"""

import ast
import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.scratch import run, sealed_home

COMMITS = 40
FIX = re.compile(r"\bfix(e[sd])?\b", re.IGNORECASE)
NO_BUG = re.compile(r"typo|typing|\bdoc|lint|mypy|pyright|annotation|spelling", re.IGNORECASE)


def functions(text: str) -> dict[str, list[str]]:
    """The lines of each function and method, by a name such as `Pool.acquire`."""
    lines, module = text.split("\n"), ast.parse(text)
    scopes = [("", module.body)]
    scopes += [(f"{c.name}.", c.body) for c in module.body if isinstance(c, ast.ClassDef)]
    found: dict[str, list[str]] = {}
    for prefix, body in scopes:
        for node in body:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                start = min(part.lineno for part in (node, *node.decorator_list))
                found.setdefault(prefix + node.name, []).extend(lines[start - 1 : node.end_lineno])
    return found


def candidates(root: Path, commit: str, changed: bool) -> Iterator[tuple[str, str]]:
    """Yield the path and name of each function that a commit changes, or leaves as it is."""
    paths = run(root, "git", "diff", "--name-only", "--diff-filter=M", f"{commit}^", commit)
    for path in paths.splitlines():
        if path.endswith(".py") and not path.startswith(("test", "docs/", "examples/")):
            before = functions(run(root, "git", "show", f"{commit}^:{path}"))
            after = functions(run(root, "git", "show", f"{commit}:{path}"))
            for name, lines in before.items():
                if name in after and (after[name] != lines) == changed:
                    yield path, name


def flagged(root: Path, commit: str, path: str, name: str) -> dict[str, bool]:
    """Write the bug in three ways before a commit, and ask `stale` after it."""
    ways = {
        "symbol-and-path": ("--symbol", name, "--path", path),
        "symbol": ("--symbol", name),
        "bare-name": ("--symbol", name.rpartition(".")[2]),
    }
    shutil.rmtree(root / ".ai", ignore_errors=True)
    (root / ".ai").mkdir()
    run(root, "git", "checkout", "--quiet", "--force", f"{commit}^")
    for way, options in ways.items():
        run(root, "git", "pmem", "write", way, f"It fails, by {way}", "--kind=bug", *options)
    run(root, "git", "checkout", "--quiet", commit)
    answer = subprocess.run(["git", "pmem", "stale", "--json"], cwd=root, stdout=subprocess.PIPE)
    listed = {item["id"] for item in json.loads(answer.stdout)}
    return {way: way in listed for way in ways}


def replay(root: Path, commits: list[str], changed: bool) -> None:
    chance = random.Random(0)
    counts: Counter[str] = Counter()
    replayed = 0
    for commit in commits:
        if choices := list(candidates(root, commit, changed)):
            path, name = chance.choice(choices)
            answers = flagged(root, commit, path, name)
            counts.update(answers)
            if wrong := [way for way, answer in answers.items() if answer != changed]:
                print(commit, path, name, *wrong, file=sys.stderr)
            replayed += 1
            if replayed == COMMITS:
                break
    for way, count in counts.items():
        print(f"{'fixed' if changed else 'untouched'}, {way}: {int(count)} of {replayed} flagged")


def main(clone: Path) -> None:
    with sealed_home() as home:
        run(home, "git", "-c", "safe.directory=*", "clone", "--quiet", str(clone), "project")
        root = home / "project"
        log = run(root, "git", "log", "--no-merges", "--min-parents=1", "--format=%h %s")
        subjects = dict(line.partition(" ")[::2] for line in log.splitlines())
        fixes = [c for c, text in subjects.items() if FIX.search(text) and not NO_BUG.search(text)]
        replay(root, fixes, changed=True)
        replay(root, [commit for commit in subjects if commit not in fixes], changed=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
