"""How long each view of `git pmem web` takes: python -m benchmarks.web [DATA]

The library has 10,000 entries, and the history 2,000 commits. With DATA, whose layout is in
`benchmarks/real.py`, the entries are real ones.
"""

import statistics
import sys
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from urllib.request import ProxyHandler, build_opener

from benchmarks.history import long_repository
from benchmarks.real import fill_ours, project_folders, repeated
from benchmarks.scratch import run, sample_entries, sealed_home, with_pages
from git_pmem.entry.entry import Entry

ENTRIES = 10_000
VIEWS = [
    *("", "review", "entries", "entries?from=5000", "entries?q=config+schema"),
    *("entries?folder=src&summary=left+out", "entry?id={id}", "entry/edit?id={id}"),
    *("do/forget?id={id}", "do/pin?id={id}", "do/undo", "do/restore?id={gone}", "removed"),
    *(
        "agent",
        "agent?path=src/m1.py&prompt=config+schema",
        "pages",
        "page?name=page-1",
        "settings",
    ),
]


def large_repository(root: Path, entries: list[Entry]) -> Path:
    long_repository(root, 2000)
    fill_ours(root, entries)
    with_pages(root)
    run(root, "git", "add", "--all")
    run(root, "git", "commit", "--quiet", "--message=Fill")
    run(root, "git", "pmem", "forget", "--id", entries[0].id, "--apply")
    return root


def milliseconds(url: str) -> float:
    opener = build_opener(ProxyHandler({}))
    opener.addheaders = [("Sec-Fetch-Mode", "navigate")]
    started = time.perf_counter()
    with opener.open(url) as response:
        response.read()
    return (time.perf_counter() - started) * 1000


def measure(root: Path, view: str) -> list[float]:
    """On a server of its own: the first visit, the median of more, and one with its slow parts."""
    command = ["git-pmem", "web", "--no-open"]
    with Popen(command, cwd=root, stdout=PIPE, stderr=DEVNULL, text=True) as server:
        try:
            assert server.stdout
            url = server.stdout.readline().strip() + view
            whole = f"{url}{'&' if '?' in view else '?'}wait=1"
            first, _ = milliseconds(url), milliseconds(whole)
            later = statistics.median(milliseconds(url) for _ in range(7))
            return [first, later, min(milliseconds(whole) for _ in range(2))]
        finally:
            server.terminate()


if __name__ == "__main__":
    entries = repeated(project_folders(__doc__), ENTRIES) if sys.argv[1:] else None
    entries = entries or [each._replace(id=f"{each.id}b") for each in sample_entries(ENTRIES)]
    with sealed_home() as home:
        root = large_repository(home / "repository", entries)
        print("\n| View | First, ms | Median, ms | With its slow parts |\n|---|--:|--:|--:|")
        for view in (each.format(id=entries[1].id, gone=entries[0].id) for each in VIEWS):
            print(f"| `/{view}` |", *(f"{each:,.0f} |" for each in measure(root, view)), flush=True)
