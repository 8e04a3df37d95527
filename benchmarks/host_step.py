"""A shell step's time in the real Claude Code: with no hooks, with the command, with the plugin.

A step lasts from one request to the fake model to the next. Run it as `make test-hosts` runs the
tests: with AGENT_HOSTS set, in a network that has only loopback.
"""

import argparse
import statistics
from itertools import pairwise

from benchmarks.scratch import full_repository, run, sealed_home
from tests.hosts.claude_plugin import ClaudePlugin
from tests.hosts.real_hosts import Claude
from tests.support import Folder

_WARM_UP = 3  # steps, during which the server starts and loads its modules
_SET_UPS = {
    "no hooks": None,
    "the command alone": ["--no-tool"],
    "the command, with a server": [],
    "the plugin": None,
    "the plugin and the command": [],
}


def step_times(name: str, entries: int, steps: int) -> list[float]:
    with sealed_home() as home:
        root = full_repository(home / "project", entries)
        run(root, "git", "pmem", "summary")  # builds the index
        has_plugin, options = "plugin" in name, _SET_UPS[name]
        host = (ClaudePlugin if has_plugin else Claude)(Folder(root), Folder(home))
        if has_plugin:
            host.install()
        if options is not None:
            run(root, "git", "pmem", "install", "claude", *options)
        calls = [host.shell(f"cat src/m{number % 40}.py") for number in range(_WARM_UP + steps)]
        requests = host.converse("hello", host.shell("sleep 3"), *calls)
        host.model.shutdown()
    if ("PostToolUse:Bash hook" in requests[-1]) != (name != "no hooks"):
        raise SystemExit(f"with {name}, the steps were not told what they should be")
    times = host.model.times[1 + _WARM_UP :]
    return [later - earlier for earlier, later in pairwise(times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=150)
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    times: dict[str, list[float]] = {name: [] for name in _SET_UPS}
    for _ in range(options.rounds):
        for name in _SET_UPS:
            times[name] += step_times(name, options.entries, options.steps)
    print(f"| A shell step, at {options.entries:,} entries | Median, ms | Steps |\n|---|--:|--:|")
    for name, seconds in times.items():
        print(f"| {name} | {statistics.median(seconds) * 1000:.0f} | {len(seconds)} |")


if __name__ == "__main__":
    main()
