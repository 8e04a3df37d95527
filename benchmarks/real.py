"""Real projects' entries, from a data folder that is not shipped.

It has a folder for each project. In that, `entries.jsonl` has id, date, kind, conclusion, details,
files and tags on each line, and `queries.jsonl` has query and relevant. The name of a Chinese
project starts with `zh`.
"""

import json
import sys
from pathlib import Path
from typing import Any

from git_pmem.entry.entry import Entry, canonical_detail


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
