"""How often two branches that each write a few entries conflict, with and without the driver."""

import random
import subprocess
from pathlib import Path

from benchmarks.scratch import WORDS, run, sealed_home
from git_pmem.memory.edit import edit
from git_pmem.memory.entry import Entry
from git_pmem.memory.parser import parse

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


if __name__ == "__main__":
    with sealed_home() as home:
        for command in ("init --quiet -b main", "pmem init --json", "pmem install", "add .ai"):
            run(home, "git", *command.split())
        print("\n| Entries in the file | Added by each side | As text | With the driver |")
        print("|--:|--:|--:|--:|")
        for existing, added in ((5, 1), (20, 1), (20, 3), (50, 3)):
            as_text, by_entry = conflict_rates(home, existing, added)
            print(f"| {existing} | {added} | {as_text:.0%} | {by_entry:.0%} |")
