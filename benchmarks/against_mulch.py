"""The same 150 entries in git pmem and in Mulch, if its `ml` and `bun` are on PATH."""

import json
import shutil
from pathlib import Path

from benchmarks.scratch import full_repository, run, sample_entries, sealed_home
from benchmarks.speed import CASES, PROMPT
from benchmarks.timing import Case, compare

# Ours, and Mulch's nearest command.
PAIRS = {
    "summary": "prime --full --all",
    "hook: start": "prime --full --all",
    "hook: prompt": "search",
    "hook: after a tool": "search",
    "search": "search",
    "write": "record",
    "check": "validate",
}
THEIRS = {
    "prime --full --all": Case(["ml", "prime", "--full", "--all"]),
    "search": Case(["ml", "search", PROMPT]),
    "record": Case(["ml", "record", "notes", "--type", "convention", "Round {n}"]),
    "validate": Case(["ml", "validate"]),
}


def fill_mulch(root: Path) -> None:
    run(root, "ml", "init")
    run(root, "ml", "add", "notes")
    records = (
        {
            "id": f"mx-{number:06x}",
            "type": "pattern",
            "name": entry.id,
            "description": f"{entry.conclusion}. {entry.details[0]}",
            "files": entry.values("path"),
            "classification": "foundational",
            "recorded_at": f"{entry.date}T00:00:00.000Z",
        }
        for number, entry in enumerate(sample_entries(150))
    )
    lines = "".join(json.dumps(record) + "\n" for record in records)
    (root / ".mulch/expertise/notes.jsonl").write_text(lines)


def main() -> None:
    with sealed_home() as home:
        fill_mulch(root := full_repository(home / "both"))
        theirs = {f"ml {name}": case for name, case in THEIRS.items()}
        costs = compare(root, {name: CASES[name] for name in PAIRS} | theirs, rounds=61)
    print("\n| git pmem | ms | Mulch | ms | MiB | Times faster |\n|---|--:|---|--:|--:|--:|")
    for name, command in PAIRS.items():
        ours, other = costs[name], costs[f"ml {command}"]
        cells = [
            name,
            f"{ours.seconds * 1000:.0f}",
            f"`ml {command}`",
            f"{other.seconds * 1000:.0f}",
        ]
        cells += [f"{other.mebibytes:.0f}", f"{other.seconds / ours.seconds:.1f}"]
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    if shutil.which("ml") and shutil.which("bun"):
        main()
    else:
        print("\nMulch is not installed, so it is not compared.")
