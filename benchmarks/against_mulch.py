"""The same real entries in git pmem and in Mulch: python -m benchmarks.against_mulch DATA

`benchmarks/real.py` gives the layout of DATA. Mulch's `ml` and `bun` must be on PATH.
"""

import json
import shutil
from pathlib import Path

from benchmarks.real import as_json_lines, project_folders, repeated
from benchmarks.scratch import run, sealed_home
from benchmarks.speed import hook
from benchmarks.timing import BASELINE, Case, compare, once, pmem
from git_pmem.entry.entry import Entry
from git_pmem.entry.paths import is_glob, tied_paths

PROMPT = "the search command ignores the boost factor when the config has no schema default"
EDIT = {"tool_name": "Edit", "tool_input": {"file_path": "src/utils/config.ts"}}
QUIET = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {"stdout": "a b"}}
OUR_PROMPT = hook("UserPromptSubmit", prompt=PROMPT)

THEIRS = {
    "prime --full --all": Case(["ml", "prime", "--full", "--all"]),
    "search": Case(["ml", "search", PROMPT]),
    "record": Case(["ml", "record", "cli", "--type", "convention", "Round {n}"]),
    "validate": Case(["ml", "validate"]),
}
# Ours, and Mulch's nearest command. A round is one conversation, and its write comes last.
PAIRS = {
    "hook: start": (hook("SessionStart"), "prime --full --all"),
    "hook: prompt": (OUR_PROMPT, "search"),
    "hook: before a tool": (hook("PreToolUse", **EDIT), "search"),
    "hook: after a tool": (hook("PostToolUse", **EDIT), "search"),
    "hook: a tool with nothing to tell": (hook("PostToolUse", **QUIET), "search"),
    "hook: end of turn": (hook("Stop"), "search"),
    "`summary`": (pmem("summary"), "prime --full --all"),
    "`search`": (pmem("search", PROMPT), "search"),
    "`check --staged`": (pmem("check", "--staged"), "validate"),
    "`write`": (pmem("write", "round-{n}", "The search in round {n} is slow"), "record"),
}


def fill_ours(root: Path, entries: list[Entry]) -> None:
    run(root, "git", "pmem", "init", "--no-install", "--json")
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


def compare_with_mulch(root: Path) -> None:
    cases = {name: case for name, (case, _) in PAIRS.items()}
    costs = compare(root, cases | {f"ml {name}": case for name, case in THEIRS.items()})
    print(f"`python -c pass` takes {costs[BASELINE].seconds * 1000:.0f} ms.\n")
    print("| git pmem | ms | MiB | Mulch | ms | Times faster |\n|---|--:|--:|---|--:|--:|")
    for name, (_, command) in PAIRS.items():
        ours, other = costs[name], costs[f"ml {command}"]
        cells = [name, f"{ours.seconds * 1000:.0f}", f"{ours.mebibytes:.0f}", f"`ml {command}`"]
        cells += [f"{other.seconds * 1000:.0f}", f"{other.seconds / ours.seconds:.1f}"]
        print("|", " | ".join(cells), "|")


def first_prompts(clone: Path) -> None:
    """With no index, and after a switch to a branch on which a tenth of the entries differ."""
    answered = pmem("recall", PROMPT)  # the hook would index only part of the library
    print("\nThe first recall after a clone:", once(clone, answered))
    run(clone, "git", "switch", "--quiet", "--create", "other")
    for file in sorted(clone.glob(".ai/library/*.md"))[::10]:
        file.write_bytes(file.read_bytes() + b"  - seen again\n")
    run(clone, "git", "commit", "--quiet", "--all", "--message=Other")
    run(clone, "git", "pmem", "summary")
    run(clone, "git", "switch", "--quiet", "-")
    answered = OUR_PROMPT.in_round(1_001)
    print("After a change of branch:", once(clone, answered))
    run(clone, "git", "clone", "--quiet", ".", "../unindexed")
    for number in (1, 2):
        cost = once(clone.with_name("unindexed"), OUR_PROMPT.in_round(2_000 + number))
        print(f"Prompt {number} after a clone:", cost)


def main(folders: list[Path]) -> None:
    for count in (150, 1_000, 10_000):
        with sealed_home() as home:
            run(home, "git", "init", "--quiet", "both")
            for fill in (fill_ours, fill_mulch):
                fill(home / "both", repeated(folders, count))
            run(home / "both", "git", "add", "--all")
            run(home / "both", "git", "commit", "--quiet", "--message=Start")
            run(home / "both", "git", "pmem", "summary")
            print(f"\n{count:,} entries\n")
            compare_with_mulch(home / "both")
            run(home, "git", "clone", "--quiet", "both", "clone")
            first_prompts(home / "clone")


if __name__ == "__main__":
    if not shutil.which("ml") or not shutil.which("bun"):
        raise SystemExit(__doc__)
    main(project_folders(__doc__))
