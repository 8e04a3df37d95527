"""Whole-process time and memory."""

import statistics
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

BASELINE = "python -c pass"

# A child's peak starts at its parent's size, so it is started by a process smaller than any case.
_WATCHER = """
import os, sys
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(child, 0)
print("", usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Case(NamedTuple):
    """`{n}` in the command or the input becomes the number of the round."""

    command: list[str]
    stdin: str = ""

    def in_round(self, number: int) -> "Case":
        *command, stdin = (text.replace("{n}", str(number)) for text in [*self.command, self.stdin])
        return Case(command, stdin)


def pmem(*arguments: str, stdin: str = "") -> Case:
    return Case(["git", "pmem", *arguments], stdin)


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def compare(directory: Path, cases: Mapping[str, Case], rounds: int = 21) -> dict[str, Cost]:
    """Peak memory in a first round, then median time. Cases take turns, so noise hits all alike."""
    cases = {BASELINE: Case([sys.executable, "-c", "pass"]), **cases}
    peaks = {name: _peak_mebibytes(directory, case.in_round(0)) for name, case in cases.items()}
    times: dict[str, list[float]] = {name: [] for name in cases}
    for number in range(1, rounds + 1):
        for name, case in cases.items():
            times[name].append(_seconds(directory, case.in_round(number)))
    return {name: Cost(statistics.median(times[name]), peaks[name]) for name in cases}


def once(directory: Path, case: Case) -> str:
    """The cost of what cannot be repeated. A case that prints nothing is named as unanswered."""
    started = time.perf_counter()
    *output, peak = _watched(directory, case)
    cost = f"{time.perf_counter() - started:.2f} s, {_mebibytes(peak):.0f} MiB"
    return cost if output else f"NO ANSWER after {cost}"


def _seconds(directory: Path, case: Case) -> float:
    started = time.perf_counter()
    _run(directory, case)
    return time.perf_counter() - started


def _peak_mebibytes(directory: Path, case: Case) -> float:
    return _mebibytes(_watched(directory, case)[-1])


def _watched(directory: Path, case: Case) -> list[bytes]:
    watched = case._replace(command=[sys.executable, "-S", "-c", _WATCHER, *case.command])
    return _run(directory, watched).split()


def _mebibytes(peak: bytes) -> float:
    return int(peak) / (1024 * 1024 if sys.platform == "darwin" else 1024)


def _run(directory: Path, case: Case) -> bytes:
    return subprocess.run(
        case.command, cwd=directory, input=case.stdin.encode(), capture_output=True, check=True
    ).stdout


def print_costs(title: str, costs: Mapping[str, Cost]) -> None:
    print(f"\n| {title} | ms | × Python | MiB |\n|---|--:|--:|--:|")
    for name, (seconds, mebibytes) in costs.items():
        ratio = seconds / costs[BASELINE].seconds
        print(f"| {name} | {seconds * 1000:.0f} | {ratio:.1f} | {mebibytes:.0f} |")
