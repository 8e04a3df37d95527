"""How often two branches that each write a few entries conflict: python -m benchmarks.merges DATA

`benchmarks/real.py` gives the layout of DATA.
"""

import random
import subprocess
from pathlib import Path

from benchmarks.real import as_json_lines, project_folders, repeated
from benchmarks.scratch import WORDS, run, sealed_home
from git_pmem.entry.edit import edit
from git_pmem.entry.entry import Entry
from git_pmem.entry.parse import parse

TRIALS = 100


def new_entries(chance: random.Random, count: int) -> list[Entry]:
    ids = [f"{chance.choice(WORDS)}-{chance.randrange(10**6)}" for _ in range(count)]
    return [Entry(name, "2026-01-05", "active", "fact", f"About {name}", ("why",)) for name in ids]


def commit(root: Path, text: str) -> str:
    (root / ".ai/memory.md").write_text(text)
    run(root, "git", "commit", "--quiet", "--no-verify", "--all", "--message=Write")
    return run(root, "git", "rev-parse", "HEAD").strip()


def conflict_rates(root: Path, existing: int, added: int) -> list[float]:
    chance, conflicts = random.Random(existing + added), [0, 0]
    for _ in range(TRIALS):
        base = edit(parse(""), {}, new_entries(chance, existing))
        start, tips = commit(root, base.text), []
        for _side in range(2):
            run(root, "git", "reset", "--quiet", "--hard", start)
            tips.append(commit(root, edit(base, {}, new_entries(chance, added)).text))
        as_text = ["-c", "merge.pmem.driver=git merge-file %A %O %B"]
        for index, options in enumerate([as_text, []]):
            command = ["git", *options, "merge-tree", "--write-tree", *tips]
            conflicts[index] += subprocess.run(command, cwd=root, capture_output=True).returncode
    return [count / TRIALS for count in conflicts]


def library_conflicts(root: Path, entries: list[Entry]) -> int:
    """Each side adds three entries and edits three, and git merges with no driver."""
    chance, conflicts = random.Random(1), 0

    def write(written: list[Entry]) -> str:
        run(root, "git", "pmem", "write", "--stdin", stdin=as_json_lines(written))
        run(root, "git", "add", ".ai")
        run(root, "git", "commit", "--quiet", "--message=Write")
        return run(root, "git", "rev-parse", "HEAD").strip()

    run(root.parent, "git", "init", "--quiet", root.name)
    run(root, "git", "pmem", "init", "--no-install", "--json")
    start, stored = write(entries[:200]), entries[:200]
    for _ in range(TRIALS):
        edited, added, tips = chance.sample(stored, 6), chance.sample(entries[200:], 6), []
        for side in (slice(3), slice(3, 6)):
            run(root, "git", "reset", "--quiet", "--hard", start)
            revised = [e._replace(details=(*e.details, "seen again")) for e in edited[side]]
            tips.append(write(revised + added[side]))
        command = ["git", "merge-tree", "--write-tree", *tips]
        conflicts += subprocess.run(command, cwd=root, capture_output=True).returncode
    return conflicts


if __name__ == "__main__":
    real = repeated(project_folders(__doc__), 400)
    with sealed_home() as home:
        conflicts = library_conflicts(home / "library", real)
        print(f"\nIn the library, with no driver: {conflicts} conflicts in {TRIALS} merges")
    with sealed_home() as home:
        for command in (
            "init --quiet -b main",
            "pmem init --no-library --no-install --json",
            "pmem install",
            "add .ai",
        ):
            run(home, "git", *command.split())
        print("\n| Entries in the file | Added by each side | As text | With the driver |")
        print("|--:|--:|--:|--:|")
        for existing, added in ((5, 1), (20, 1), (20, 3), (50, 3)):
            as_text, by_entry = conflict_rates(home, existing, added)
            print(f"| {existing} | {added} | {as_text:.0%} | {by_entry:.0%} |")
