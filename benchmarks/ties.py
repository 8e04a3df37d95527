"""Ties and staleness on a real memory: python -m benchmarks.ties REPOSITORY [COMMIT]

The repository keeps its records in `.mulch/`. They are imported as they were 100 commits before
COMMIT, and then the code moves on. The repository itself is not changed.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.scratch import run, sealed_home
from git_pmem.entry.entry import Entry, is_link
from git_pmem.entry.paths import tied_paths
from git_pmem.recall.select import recall
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

LATER = 100  # commits


def naming(entries: list[Entry], files: list[str], *, with_links: bool) -> dict[str, set[str]]:
    """The ids that name each file by its path, or by a name that no other file has."""
    sharing, named = Counter(file.rpartition("/")[2] for file in files), {}
    texts = {
        e.id: " ".join([e.conclusion, *(d for d in e.details if not is_link(d))]) for e in entries
    }
    for file in (file for file in files if "." in file and not file.startswith((".ai", ".mulch"))):
        name = file.rpartition("/")[2]
        spelling = name if sharing[name] == 1 else file
        pattern = re.compile(rf"(?<![\w.-]){re.escape(spelling)}(?![\w-])")
        named[file] = {key for key, text in texts.items() if name in text and pattern.search(text)}
        named[file] |= {
            entry.id for entry in entries if with_links and file in entry.values("path")
        }
    return {file: ids for file, ids in named.items() if 1 <= len(ids) <= 3}


def report_ties(root: Path) -> list[Entry]:
    memory = Snapshot(Workspace(str(root)).project)
    entries = [each.entry for each in memory.catalogue.everything() if each.entry.is_live]
    files = run(root, "git", "ls-files").splitlines()
    for title, with_links in (("in text or links", True), ("in text", False)):
        named, brought = naming(entries, files, with_links=with_links), []
        for file, ids in named.items():
            hits = {hit.found.entry.id for hit in recall([memory], "", [file]).hits}
            brought += [entry_id in hits for entry_id in ids]
        print(f"{len(named)} files that up to 3 entries name {title}: {mean(brought):.1%} brought")
    return entries


def report_staleness(root: Path, entries: list[Entry]) -> None:
    rows = json.loads(run(root, "git", "pmem", "stale", "--json"))
    tied = {entry.id for entry in entries if tied_paths(entry)}
    listed = {row["id"] for row in rows if row["needs_review"]}
    changed = {row["id"] for row in rows} & tied
    print(f"Of {len(tied)} entries with paths, stale lists {len(listed & tied)}", end=" ")
    print(f"({len(listed & tied) / len(tied):.1%}), and with --all {len(changed)}.", end=" ")
    print(f"Of {len(entries) - len(tied)} others, it lists {len(listed - tied)}.")


def main(repository: str, tip: str = "HEAD") -> None:
    source = Path(repository).resolve()
    with sealed_home() as home:
        run(home, "git", "-c", "safe.directory=*", "clone", "--quiet", str(source), "clone")
        root = home / "clone"
        tip = run(root, "git", "rev-parse", tip).strip()
        start = run(root, "git", "rev-list", "--first-parent", f"-{LATER + 1}", tip).split()[-1]
        run(root, "git", "checkout", "--quiet", start)
        for command in ("pmem init --no-install", "pmem import mulch . --apply", "add --force .ai"):
            run(root, "git", *command.split())
        run(root, "git", "commit", "--quiet", "--message=Import")
        entries = report_ties(root)
        run(root, "git", "merge", "--quiet", "--no-edit", tip)
        report_staleness(root, entries)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        raise SystemExit(__doc__)
    main(*sys.argv[1:])
