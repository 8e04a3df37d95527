"""Hooks, the tool and commands on real entries: python -m benchmarks.speed DATA

`benchmarks/real.py` gives the layout of DATA. Mulch is timed too if `ml` and `bun` are on PATH.
It needs Linux, for the server's figures.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.real import entries_of, fill_mulch, fill_ours, repeated, rows_of
from benchmarks.scratch import run, sealed_home
from benchmarks.server import Server
from benchmarks.timing import BASELINE, once, pmem
from git_pmem.entry.paths import is_glob, tied_paths

Payload = dict[str, object]

HOOK = ("hook", "--host", "claude")
ALONE, WITH_SERVER, CALL, MULCH = COLUMNS = ("Alone", "With a server", "A call", "Mulch")
BANNED = "debugger;"
# These may rightly get no answer. Every other row must get one.
QUIET = (
    *(BASELINE, "before a tool", "after a quiet tool", "after a failed tool", "end of turn"),
    *("commit check, code", "commit check, code and entries"),
)
SMALLEST = 150
MULCH_ROUNDS = 3  # one of its rounds takes several of ours


class Task(NamedTuple):
    """A real query, and a file that an entry which answers it is tied to."""

    prompt: str
    path: str


def tasks_of(folder: Path) -> list[Task]:
    """Those that the smallest memory can answer, so that every size gets the same."""
    entries = {entry.id: entry for entry in entries_of(folder)[:SMALLEST]}
    tasks = []
    for row in rows_of(folder / "queries.jsonl"):
        needed = [entries[each] for each in row["relevant"] if each in entries]
        paths = [path for entry in needed for path in tied_paths(entry) if not is_glob(path)]
        files = [path for path in paths if Path(path).suffix and path[0] != "."]  # code
        if files:
            tasks.append(Task(row["query"], files[0]))
    random.Random(1).shuffle(tasks)
    return tasks


def conversation(root: Path, task: Task, session: str) -> dict[str, Payload]:
    def event(name: str, **fields: object) -> Payload:
        return {"hook_event_name": name, "session_id": session, "cwd": str(root), **fields}

    def edit(name: str, text: str) -> Payload:
        change = {"file_path": str(root / task.path), "old_string": "start", "new_string": text}
        return event(name, tool_name="Edit", tool_input=change)

    shell = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    return {
        "start": event("SessionStart", source="startup"),
        "prompt": event("UserPromptSubmit", prompt=task.prompt),
        "before a tool": event("PreToolUse", **shell),
        "after a quiet tool": event("PostToolUse", **shell, tool_response={"stdout": "ok"}),
        "after a failed tool": event("PostToolUseFailure", **shell, error="Error: no such module"),
        "before a banned edit": edit("PreToolUse", BANNED),
        "after an edit": edit("PostToolUse", "end"),
        "end of turn": event("Stop", stop_hook_active=False, last_assistant_message="Done."),
        "a subagent's start": event("SubagentStart", agent_id="reviewer"),
    }


class Table:
    """Times by row and column. They take turns, so that noise hits all alike."""

    def __init__(self) -> None:
        self.times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self.answered: set[tuple[str, str]] = set()

    def time(self, row: str, column: str, action: Callable[[], str]) -> str:
        started = time.perf_counter()
        output = action()
        self.times[row][column].append(time.perf_counter() - started)
        if output:
            self.answered.add((row, column))
        return output

    def show(self, title: str) -> None:
        python = statistics.median(self.times[BASELINE][ALONE])
        print(f"\n| {title}: × Python (ms) |", " | ".join(COLUMNS), "|\n|---|--:|--:|--:|--:|")
        for row, times in self.times.items():
            cells = dict.fromkeys(COLUMNS, "")
            for column, seconds in times.items():
                if (row, column) not in self.answered and row not in QUIET:
                    raise SystemExit(f"NO ANSWER: {row}, {column}")
                median = statistics.median(seconds)
                cells[column] = f"{median / python:.2f} ({median * 1000:.0f})"
            print("|", " | ".join([row, *cells.values()]), "|", flush=True)


def time_events(table: Table, server: Server, root: Path, task: Task, number: int) -> None:
    """Each route has a conversation of its own, and they take turns at going first."""
    routes = [ALONE, WITH_SERVER, CALL]
    routes = routes[number % 3 :] + routes[: number % 3]
    events = {
        route: conversation(root, task, f"{number}-{routes.index(route)}") for route in routes
    }
    # The same home by another name: the same index, and an environment that no server has.
    other_home = os.environ | {"HOME": str(root.with_name("same-home"))}
    for row in events[ALONE]:
        table.time(BASELINE, ALONE, partial(run, root, sys.executable, "-c", "pass"))
        replies = {}
        for route in routes:
            payload = events[route][row]
            action = partial(run, root, "git", "pmem", *HOOK, stdin=json.dumps(payload))
            if route == ALONE:
                action = partial(action, environment=other_home)
            elif route == CALL:
                action = partial(server.event, payload)
            reads = server.counter("io", "syscr")
            replies[route] = table.time(row, route, action)
            has_served = server.counter("io", "syscr") > reads
            if row == "prompt" and has_served == (route == ALONE):
                raise SystemExit(f"WRONG ROUTE: {route}, and the server's work is {has_served}")
        if len(set(map(bool, replies.values()))) > 1:
            raise SystemExit(f"NO ANSWER by some routes: {row}, {replies}")


def time_commands(table: Table, server: Server, root: Path, task: Task, number: int) -> None:
    command, text = partial(run, root, "git", "pmem"), task.prompt.splitlines()[0][:150]
    table.time("summary", ALONE, partial(command, "summary"))
    table.time("search", ALONE, partial(command, "search", "--", text))
    table.time("search", CALL, partial(server.tool, action="search", query=text))
    table.time("read", ALONE, partial(command, "read", "--id", f"real-entry-{number}"))
    table.time("read", CALL, partial(server.tool, action="read", id=f"real-entry-{number}"))
    table.time("list", CALL, partial(server.tool, action="list"))

    in_commit = os.environ | {"GIT_INDEX_FILE": ".git/index"}  # which git sets for its hook

    def check(row: str) -> None:
        (root / task.path).write_text(f"// {row} {number}\nstart\n")
        run(root, "git", "add", "--all")
        table.time(row, ALONE, partial(command, "check", "--hook", environment=in_commit))
        run(root, "git", "commit", "--quiet", "--message=Round")

    check("commit check, code")
    table.time("write", ALONE, partial(command, "write", f"typed-{number}", "--", text))
    table.time(
        "write", CALL, partial(server.tool, action="write", id=f"called-{number}", conclusion=text)
    )
    check("commit check, code and entries")


def time_mulch(table: Table, root: Path, task: Task) -> None:
    """Its nearest commands."""
    command, text = partial(run, root, "ml"), task.prompt.splitlines()[0][:150]
    table.time("start", MULCH, partial(command, "prime", "--full", "--all"))
    table.time("search", MULCH, partial(command, "search", "--", text))
    table.time("write", MULCH, partial(command, "record", "cli", "--type=convention", "--", text))
    table.time("commit check, code and entries", MULCH, partial(command, "validate"))


def growth(server: Server, root: Path, tasks: list[Task], count: int) -> str:
    events: list[Payload] = []
    while len(events) < count:
        events += conversation(root, random.choice(tasks), f"long-{len(events)}").values()
    sizes = [server.mebibytes()]
    for fifth in range(5):
        for payload in events[count * fifth // 5 : count * (fifth + 1) // 5]:
            server.event(payload)
        sizes.append(server.mebibytes())
    return ", ".join(f"{size:.1f}" for size in sizes)


def first_prompts(root: Path, task: Task) -> None:
    """After a switch to a branch on which a tenth of the entries differ, and with no index."""

    def prompt(place: Path, session: str) -> str:
        payload = conversation(place, task, session)["prompt"]
        return once(place, pmem(*HOOK, stdin=json.dumps(payload)))

    print("A prompt, alone:", prompt(root, "usual"))
    for file in sorted(root.glob(".ai/library/*.md"))[::10]:
        file.write_bytes(file.read_bytes() + b"  - seen again\n")
    print("After a change of branch:", prompt(root, "switched"))
    run(root, "git", "clone", "--quiet", ".", "../clone")
    print("After a clone:", prompt(root.with_name("clone"), "cloned"))


def measure(home: Path, folders: list[Path], size: int, rounds: int, events: int) -> None:
    root, entries, tasks = home / "project", repeated(folders, size), tasks_of(folders[0])
    has_mulch = shutil.which("ml") and shutil.which("bun")
    (home / "same-home").symlink_to(home)
    run(home, "git", "init", "--quiet", root.name)
    fill_ours(root, entries)
    ban = ("no-debugger", "Commit no breakpoint", "--kind=constraint", f"--forbid={BANNED}")
    run(root, "git", "pmem", "write", *ban)
    if has_mulch:
        fill_mulch(root, entries)
    for task in tasks:
        (root / task.path).write_text("start\n")
    run(root, "git", "add", "--all")
    run(root, "git", "commit", "--quiet", "--message=Start")
    run(root, "git", "pmem", "summary")

    table = Table()
    with Server(root) as server:
        for payload in conversation(root, tasks[-1], "warm-up").values():
            server.event(payload)
        for number, task in enumerate(tasks[:rounds]):
            time_events(table, server, root, task, number)
            time_commands(table, server, root, task, number)
            if has_mulch and number % max(rounds // MULCH_ROUNDS, 1) == 0:
                time_mulch(table, root, task)
        table.show(f"{size:,} entries")
        now, peak = server.mebibytes(), server.mebibytes("VmHWM")
        print(f"\nThe server holds {now:.0f} MiB, and at its peak held {peak:.0f}.")
        if events:
            print(f"Its MiB over {events:,} more events:", growth(server, root, tasks, events))
    first_prompts(root, tasks[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[SMALLEST, 1_000, 10_000])
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--events", type=int, default=5_000, help="for growth, at the first size")
    options = parser.parse_args()
    projects = sorted(path.parent.resolve() for path in options.data.glob("*/entries.jsonl"))
    for size in options.sizes:
        with sealed_home() as scratch:
            events = options.events if size == options.sizes[0] else 0
            measure(scratch, projects, size, options.rounds, events)
