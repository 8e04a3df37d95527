"""How long each view of `git pmem web` takes on a full memory with 2,000 commits of history."""

import statistics
import subprocess
import time
from urllib.request import ProxyHandler, build_opener

from benchmarks.history import long_repository
from benchmarks.scratch import sample_entries, sealed_home

ENTRY = sample_entries(2)[1].id
VIEWS = [
    "",
    "entries",
    "entries?q=pool",
    f"entry?id={ENTRY}",
    "agent?prompt=pool",
    "pages",
    "settings",
]


def milliseconds(url: str) -> float:
    opener = build_opener(ProxyHandler({}))
    started = time.perf_counter()
    with opener.open(url) as response:
        response.read()
    return (time.perf_counter() - started) * 1000


if __name__ == "__main__":
    with sealed_home() as home:
        root, command = long_repository(home / "repository", 2000), ["git-pmem", "web", "--no-open"]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            address = server.stdout.readline().strip()
            print("\n| View | First, ms | Median, ms |\n|---|--:|--:|")
            try:
                for view in VIEWS:
                    first, *later = (milliseconds(address + view) for _ in range(12))
                    print(f"| `/{view}` | {first:.0f} | {statistics.median(later):.0f} |")
            finally:
                server.terminate()
