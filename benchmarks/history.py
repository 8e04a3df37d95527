"""Commands that read history, where one commit in twenty touches the memory."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.scratch import run, sample_entries, sealed_home
from benchmarks.timing import compare, pmem, print_costs


def commits(count: int) -> Iterator[str]:
    """A fast-import stream. All entries share a file, and the first is never written again."""
    entries = sample_entries(150)
    for number in range(count):
        files = {f"src/m{number % 39 + 1}.py": f"# {number}\n"}
        if number == 0:
            files |= {f"src/m{n}.py": f"# module {n}\n" for n in range(40)}
        if number % 20 == 0:
            index = number // 20 % 149 + 1
            entries[index] = entries[index]._replace(conclusion=f"Revised in commit {number}")
            files[".ai/memory.md"] = "".join(entry.text for entry in entries)
        yield f"commit refs/heads/main\ncommitter B <b@example.invalid> {10**9 + number} +0000\n"
        yield "data 0\n" + ("R src/m0.py src/moved.py\n" if number == count // 2 else "")
        for path, text in files.items():
            yield f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n"


def long_repository(root: Path, count: int) -> Path:
    root.mkdir()
    run(root, "git", "init", "--quiet", "--initial-branch=main")
    run(root, "git", "fast-import", "--quiet", stdin="".join(commits(count)))
    run(root, "git", "reset", "--quiet", "--hard")
    return root


CASES = {
    "log ID": pmem("log", sample_entries(1)[0].id),
    "stale": pmem("stale", "--json"),
    "search --history": pmem("search", "--history", "part7"),
}

if __name__ == "__main__":
    with sealed_home() as home:
        for count in (10_000, 20_000, 40_000):
            costs = compare(long_repository(home / str(count), count), CASES, rounds=5)
            print_costs(f"{count:,} commits", costs)
