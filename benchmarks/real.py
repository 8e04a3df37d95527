"""Real projects' entries, from a data folder that is not shipped.

It has a folder for each project. In that, `entries.jsonl` has id, date, kind, conclusion, details,
files and tags on each line, and `queries.jsonl` has query and relevant. The name of a Chinese
project starts with `zh`.
"""

import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.scratch import run
from git_pmem.entry.entry import Entry, canonical_detail
from git_pmem.entry.paths import is_glob, tied_paths


def project_folders(usage: str | None, further_arguments: int = 0) -> list[Path]:
    """In the folder that the command line names first."""
    if not 2 <= len(sys.argv) <= 2 + further_arguments:
        raise SystemExit(usage)
    return sorted(path.parent.resolve() for path in Path(sys.argv[1]).glob("*/entries.jsonl"))


def rows_of(file: Path) -> list[Any]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def entries_of(folder: Path) -> list[Entry]:
    entries = []
    for row in rows_of(folder / "entries.jsonl"):
        links = [*map("path: {}".format, row["files"]), *map("tag: {}".format, row["tags"])]
        conclusion, *details = (" ".join(t.split()) for t in [row["conclusion"], *row["details"]])
        fields = (row["id"], row["date"], "active", row["kind"], conclusion)
        entries.append(
            Entry(*fields, tuple(dict.fromkeys(map(canonical_detail, [*details, *links]))))
        )
    return entries


def repeated(folders: list[Path], count: int) -> list[Entry]:
    """All the projects' entries, over and over under new ids."""
    entries = [entry for folder in folders for entry in entries_of(folder)]
    return [entries[n % len(entries)]._replace(id=f"real-entry-{n}") for n in range(count)]


def as_json_lines(entries: list[Entry]) -> str:
    return "".join(json.dumps(entry._asdict(), ensure_ascii=False) + "\n" for entry in entries)


def fill_ours(root: Path, entries: list[Entry]) -> None:
    run(root, "git", "pmem", "init", "--library", "--no-install", "--json")
    for start in range(0, len(entries), 5_000):
        lines = as_json_lines(entries[start : start + 5_000])
        run(root, "git", "pmem", "write", "--stdin", stdin=lines)
    paths = {path for entry in entries for path in tied_paths(entry) if not is_glob(path)}
    for file in (root / path for path in sorted(paths, reverse=True)):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()


def fill_mulch(root: Path, entries: list[Entry]) -> None:
    run(root, "ml", "init")
    domains: dict[str, str] = {}
    for number, entry in enumerate(entries):
        text = [d for d in entry.details if not d.startswith(("path: ", "tag: "))]
        record = {
            "id": f"mx-{number:06x}",
            "type": "pattern",
            "name": entry.id,
            "description": " ".join([entry.conclusion, *text]),
            "files": entry.values("path"),
            "classification": "foundational",
            "recorded_at": f"{entry.date}T00:00:00.000Z",
        }
        domain = next(
            (tag for tag in entry.values("tag") if tag.isalpha() and tag.isascii()), "cli"
        )
        domains[domain] = domains.get(domain, "") + json.dumps(record, ensure_ascii=False) + "\n"
    for domain, lines in domains.items():
        run(root, "ml", "add", domain)
        (root / f".mulch/expertise/{domain}.jsonl").write_text(lines, encoding="utf-8")
