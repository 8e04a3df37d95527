"""Whole-process time and memory."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

BASELINE = "python -c pass"


class Case(NamedTuple):
    """`{n}` in the command or the input becomes the number of the round."""

    command: list[str]
    stdin: str = ""


def pmem(*arguments: str, stdin: str = "") -> Case:
    return Case(["git", "pmem", *arguments], stdin)


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def measure(directory: Path, case: Case, round_number: int = 0) -> Cost:
    *command, stdin = (
        text.replace("{n}", str(round_number)) for text in [*case.command, case.stdin]
    )
    started = time.perf_counter()
    process = subprocess.Popen(
        command,
        cwd=directory,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    assert process.stdin
    with process.stdin:
        process.stdin.write(stdin.encode())
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        raise SystemExit(f"{command} failed")
    return Cost(seconds, usage.ru_maxrss / (1024 * 1024 if sys.platform == "darwin" else 1024))


def compare(directory: Path, cases: Mapping[str, Case], rounds: int = 21) -> dict[str, Cost]:
    """Median time and peak memory. The cases take turns, so that noise hits all alike."""
    cases = {BASELINE: Case([sys.executable, "-c", "pass"]), **cases}
    costs: dict[str, list[Cost]] = {name: [] for name in cases}
    for round_number in range(rounds + 1):
        for name, case in cases.items():
            costs[name].append(measure(directory, case, round_number))
    return {
        name: Cost(statistics.median(c.seconds for c in runs), max(c.mebibytes for c in runs))
        for name, (_warm_up, *runs) in costs.items()
    }


def print_costs(title: str, costs: Mapping[str, Cost]) -> None:
    print(f"\n| {title} | ms | × Python | MiB |\n|---|--:|--:|--:|")
    for name, (seconds, mebibytes) in costs.items():
        ratio = seconds / costs[BASELINE].seconds
        print(f"| {name} | {seconds * 1000:.0f} | {ratio:.1f} | {mebibytes:.0f} |")
