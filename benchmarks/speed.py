"""Everyday commands against `python -c pass`."""

from benchmarks.scratch import full_repository, sealed_home
from benchmarks.timing import compare, pmem, print_costs

CASES = {
    "summary": pmem("summary"),
    "read": pmem("read"),
    "check --staged": pmem("check", "--staged"),
    "search": pmem("search", "part7 part9 locale"),
    "recall": pmem("recall", "the pool timeout in part7"),
    "recall, 1 MB prompt": pmem("recall", "-", stdin="the pool timeout " * 60_000),
    "write": pmem("write", "benchmark", "Round {n}"),
}

if __name__ == "__main__":
    with sealed_home() as home:
        print_costs("150 entries", compare(full_repository(home / "usual"), CASES))
        print_costs("1,500 entries", compare(full_repository(home / "tenfold", 1500), CASES))
        print_costs("100,000 files", compare(full_repository(home / "wide", files=100_000), CASES))
