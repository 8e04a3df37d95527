"""The cost of assessing a whole memory: python -m benchmarks.freshness DATA

`benchmarks/real.py` gives the layout of DATA. Each commit adds some real entries and edits a file.
The code has the files that the entries link to, and the identifiers that they name.
"""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.real import project_folders, repeated
from benchmarks.scratch import run, sealed_home
from benchmarks.timing import compare, once, pmem, print_costs
from git_pmem.entry.entry import Entry
from git_pmem.entry.mentions import identifiers, prose_of
from git_pmem.entry.paths import is_glob, tied_paths

STALE = pmem("stale", "--json")


def first_files(entries: list[Entry], count: int) -> dict[str, str]:
    files = {f"lib/d{n % 200}/f{n}.py": f"value_{n} = {n}\n" * 20 for n in range(count)}
    for entry in entries[:1_000]:
        linked = [path for path in tied_paths(entry) if "." in path[1:] and not is_glob(path)]
        names = "".join(f"{name}()\n" for name in sorted(identifiers(prose_of(entry))))
        for path in linked or ["lib/other.py"]:
            files[path] = files.get(path, "") + names
    return files


def history(entries: list[Entry], commits: int, file_count: int) -> Iterator[str]:
    """A fast-import stream."""
    code = first_files(entries, file_count)
    edited = sorted(code, reverse=True)
    for number in range(commits):
        path = edited[number % len(edited)]
        code[path] += f"# {number}\n"
        files = dict(code) if number == 0 else {path: code[path]}
        files |= {f".ai/library/{each.id}.md": each.text for each in entries[number::commits]}
        yield f"commit refs/heads/main\ncommitter B <b@example.invalid> {10**9 + number} +0000\n"
        yield "data 0\n"
        for name, text in files.items():
            yield f"M 100644 inline {name}\ndata {len(text.encode())}\n{text}\n"


def measure(root: Path, entries: list[Entry], commits: int, files: int) -> None:
    root.mkdir()
    run(root, "git", "init", "--quiet", "--initial-branch=main")
    run(root, "git", "fast-import", "--quiet", stdin="".join(history(entries, commits, files)))
    for command in ("reset --quiet --hard", "pmem init --no-install", "pmem search index"):
        run(root, "git", *command.split())
    title = f"{len(entries):,} entries, {commits:,} commits, {files:,} further files"
    print(f"\n{title}. The first `stale`: {once(root, STALE)}")
    print_costs("Later", compare(root, {"stale": STALE}, rounds=3))


def measure_digests(root: Path, count: int) -> None:
    """Every entry is an open bug that cites a function by its lines and by its name."""
    (root / "lib").mkdir(parents=True)
    run(root, "git", "init", "--quiet")
    rows = []
    for number in range(count):
        file, start = f"lib/f{number // 10}.py", number % 10 * 22 + 1
        with open(root / file, "a") as code:
            code.write(f"def work_{number}(size):\n")
            code.writelines(f"    size += step({number}, {line})\n" for line in range(20))
            code.write("\n")
        links = {"path": f"{file}:{start + 2}-{start + 6}", "symbol": f"work_{number}"}
        rows.append({"id": f"bug-{number}", "conclusion": "It fails", "kind": "bug", **links})
    run(root, "git", "pmem", "write", "--stdin", stdin=json.dumps(rows))
    for path in sorted(root.glob("lib/*.py"))[::10]:
        path.write_text("import os\n" + path.read_text().replace(", 3)", ", 33)"))
    shutil.rmtree(root.parent / ".cache")
    for command in ("add --all", "commit --quiet --message=Start", "pmem read bug-0"):
        run(root, "git", *command.split())
    print(f"\n{count:,} entries with digests. The first `stale`: {once(root, STALE)}")
    print_costs("Later", compare(root, {"stale": STALE}, rounds=3))


if __name__ == "__main__":
    folders = project_folders(__doc__)
    with sealed_home() as home:
        measure(home / "long", repeated(folders, 10_000), 2_000, 1_000)
        measure_digests(home / "digests", 10_000)
        measure(home / "wide", repeated(folders, 1_000), 200, 50_000)
