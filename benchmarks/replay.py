"""What an agent is told during real work: python -m benchmarks.replay CLONES [TASKS] [OPTIONS]

Each conversation goes through `git pmem hook`, event by event, as a host would send it. The memory
is the project's own Mulch records from before that work, imported. No clone is changed. The program
is the one that is installed beside this Python, or else the one on PATH.

CLONES has a git folder for each project, at OWNER+NAME/repo. TASKS has a JSON object on each line:

    repository   OWNER/NAME
    memory_at    the commit whose `.mulch/` is the memory
    commit       the work; `benchmarks/conversations.py` makes a conversation of it
    grades       by the id of a record: 2 if the work needed it, 1 if it is related, 0 if neither

A record with no grade counts as neither. If Mulch's `ml` is on PATH, it is asked once for each
task, with all the files that the task changes. It runs any hook script that the project sets up.
"""

import argparse
import json
import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

from benchmarks import conversations
from benchmarks.conversations import Call, Conversation
from benchmarks.real import rows_of
from benchmarks.scratch import run, sealed_home

NEEDED, RELATED = 2, 1
TOLD_ENTRY = re.compile(r"(?m)^- \[[^\]\n]+\] (?P<id>[\w-]+).*(?P<details>\n +\S)?")
# A record's text may name other records. Only its own id has a class after it.
PRIMED_RECORD = re.compile(r"\((mx-[0-9a-f]+), (?:foundational|tactical|observational)\b")

OUR_COLUMNS = (
    "Characters at the start",
    "Characters after it",
    "Entries after it",
    "Of those, needed or related",
    "Needed told",
    "Needed told whole",
)
MULCH_COLUMNS = ("Mulch: characters", "Mulch: needed told")


class Task(NamedTuple):
    repository: str
    memory_at: str
    commit: str
    grades: dict[str, int]

    def graded(self, least: int) -> set[str]:
        return {record for record, grade in self.grades.items() if grade >= least}


class Told(NamedTuple):
    """Some text for the agent: its size, and the ids of the Mulch records in it."""

    characters: int
    records: set[str]
    whole: set[str]


class Result(NamedTuple):
    task: Task
    start: Told
    later: Told


def together(parts: Sequence[Told]) -> Told:
    return Told(
        sum(part.characters for part in parts),
        {record for part in parts for record in part.records},
        {record for part in parts for record in part.whole},
    )


def clone_of(clones: Path, repository: str) -> Path:
    clone = clones.resolve() / repository.replace("/", "+") / "repo"
    if not clone.is_dir():
        raise SystemExit(f"There is no clone of {repository}. Put one at {clone}.")
    return clone


@contextmanager
def working_copy(clone: Path, commit: str) -> Iterator[Path]:
    with sealed_home() as home:
        run(home, "git", "config", "--global", "safe.directory", "*")
        run(home, "git", "clone", "--quiet", "--shared", "--no-checkout", str(clone), "work")
        run(home / "work", "git", "checkout", "--quiet", commit)
        yield home / "work"


class Host:
    """Imports a working copy's records, and plays conversations to the hook there."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._record_ids = {}  # by the id of the entry
        run(root, "git", "pmem", "init", "--no-install")
        report = run(root, "git", "pmem", "import", "mulch", ".", "--apply", "--json")
        for item in json.loads(report)["items"]:
            if item["id"]:
                name, _, number = item["source"].rpartition(":")
                line = (root / ".mulch" / name).read_bytes().splitlines()[int(number) - 1]
                self._record_ids[item["id"]] = json.loads(line).get("id", item["id"])
        run(root, "git", "config", "pmem.audit", "false")  # so that each conversation stands alone
        run(root, "git", "pmem", "summary")  # builds the index, for which a hook would not wait

    def play(self, conversation: Conversation) -> list[Told]:
        """What was told at the start, at the prompt, and then at each call."""
        session = conversation.commit
        run(self._root, "git", "checkout", "--quiet", "--force", f"{conversation.commit}^")
        return [
            self._send(session, "SessionStart", source="startup"),
            self._send(session, "UserPromptSubmit", prompt=conversation.prompt),
            *(self._call(session, call) for call in conversation.calls),
        ]

    def _call(self, session: str, call: Call) -> Told:
        arguments = dict(call.arguments)
        if "file_path" in arguments:
            arguments["file_path"] = str(self._root / arguments["file_path"])
        tool = {"tool_name": call.tool, "tool_input": arguments}
        answers = []
        if call.tool != "Read":  # `setup` wires no hook before a read
            answers.append(self._send(session, "PreToolUse", **tool))
        if call.has_failed:
            answers.append(self._send(session, "PostToolUseFailure", **tool, error=call.output))
        else:
            response = {"stdout": call.output, "stderr": ""} if call.tool == "Bash" else {}
            answers.append(self._send(session, "PostToolUse", **tool, tool_response=response))
        return together(answers)

    def _send(self, session: str, event: str, **fields: Any) -> Told:
        fields.update(hook_event_name=event, session_id=session, cwd=str(self._root))
        answer = run(self._root, "git", "pmem", "hook", stdin=json.dumps(fields))
        output = json.loads(answer.strip() or "{}").get("hookSpecificOutput", {})
        text = output.get("additionalContext", "")
        told = Told(len(text), set(), set())
        for entry in TOLD_ENTRY.finditer(text):
            record = self._record_ids.get(entry["id"]) or str(entry["id"])
            told.records.add(record)
            if entry["details"]:
                told.whole.add(record)
        return told


def primed(root: Path, task: Task, files: Iterable[str]) -> Told:
    """Mulch's answer, on the code from before the task and the same records as ours."""
    run(root, "git", "checkout", "--quiet", "--force", f"{task.commit}^")
    run(root, "git", "restore", f"--source={task.memory_at}", "--staged", "--worktree", ".mulch")
    text = run(root, "ml", "prime", "--files", *files)
    return Told(len(text), set(PRIMED_RECORD.findall(text)), set())


def play_tasks(clones: Path, tasks: list[Task], side: str) -> list[Result]:
    by_memory = defaultdict(list)
    for task in tasks:
        by_memory[task.repository, task.memory_at].append(task)
    results = []
    for (repository, memory_at), group in by_memory.items():
        clone = clone_of(clones, repository)
        with working_copy(clone, memory_at) as root:
            host = Host(root) if side == "pmem" else None
            for task in group:
                if host:
                    start, *later = host.play(conversations.rebuilt(clone, task.commit))
                else:
                    files = conversations.changed_files(clone, task.commit)
                    start, later = primed(root, task, files), []
                results.append(Result(task, start, together(later)))
    return results


def share(part: int, total: int) -> str:
    return f"{part / total:.2f}" if total else "n/a"


def cells_for(side: str, results: list[Result]) -> list[str]:
    """Sizes are means for one task. Shares are of the entries of all the tasks."""
    needed = needed_told = needed_whole = told_later = fitting = 0
    for task, start, later in results:
        everything = together([start, later])
        needed += len(task.graded(NEEDED))
        needed_told += len(task.graded(NEEDED) & everything.records)
        needed_whole += len(task.graded(NEEDED) & everything.whole)
        told_later += len(later.records)
        fitting += len(task.graded(RELATED) & later.records)
    at_start = f"{mean(result.start.characters for result in results):,.0f}"
    if side == "mulch":
        return [at_start, share(needed_told, needed)]
    return [
        at_start,
        f"{mean(result.later.characters for result in results):,.0f}",
        f"{told_later / len(results):.1f}",
        share(fitting, told_later),
        share(needed_told, needed),
        share(needed_whole, needed),
    ]


def print_table(columns: list[str], rows: list[list[str]]) -> None:
    print("\n|", " | ".join(columns), "|")
    print("|---|" + "--:|" * (len(columns) - 1))
    for cells in rows:
        print("|", " | ".join(cells), "|", flush=True)


def report_tasks(clones: Path, tasks: list[Task], sides: list[str]) -> None:
    results = {side: play_tasks(clones, tasks, side) for side in sides}
    projects = sorted({task.repository for task in tasks}, key=str.lower)
    groups = {name: [task for task in tasks if task.repository == name] for name in projects}
    rows = []
    for name, group in {**groups, "All": tasks}.items():
        cells = [name, str(len(group)), str(sum(len(task.graded(NEEDED)) for task in group))]
        for side in sides:
            cells += cells_for(side, [each for each in results[side] if each.task in group])
        rows.append(cells)
    columns = ["Project", "Tasks", "Needed"]
    for side in sides:
        columns += OUR_COLUMNS if side == "pmem" else MULCH_COLUMNS
    print_table(columns, rows)


def first_failure(calls: list[Call], failure: re.Pattern[str]) -> int | None:
    for number, call in enumerate(calls):
        if call.tool == "Bash" and failure.search(call.output):
            return number
    return None


def report_recorded(options: argparse.Namespace) -> None:
    """A lesson is in time if it comes with the output that first shows the failure, or earlier."""
    repository, memory_at = options.recorded
    clone = clone_of(options.clones, repository)
    sizes, calls, failures, in_time = [], 0, 0, 0
    with working_copy(clone, memory_at) as root:
        transcripts = conversations.transcripts_after(clone, memory_at)[:: options.every]
        if not transcripts:
            raise SystemExit(f"{repository} has no transcript after {memory_at}.")
        host = Host(root)
        for commit, path in transcripts:
            conversation = conversations.recorded(clone, commit, path, root)
            start, at_prompt, *at_calls = host.play(conversation)
            sizes.append(together([start, at_prompt, *at_calls]).characters)
            calls += len(at_calls)
            failed_at = first_failure(conversation.calls, options.failure)
            if failed_at is not None:
                failures += 1
                known = together([start, at_prompt, *at_calls[: failed_at + 1]])
                if known.records.intersection(options.lessons):
                    in_time += 1
    columns = ["Project", "Conversations", "Tool calls", "Median characters", "Most characters"]
    figures = [f"{figure:,.0f}" for figure in (len(sizes), calls, median(sizes), max(sizes))]
    row = [repository, *figures, f"{in_time} of {failures}"]
    print_table([*columns, "The known failure's lesson in time"], [row])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path, metavar="CLONES")
    parser.add_argument("tasks", type=Path, metavar="TASKS", nargs="?")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="play only every Nth")
    parser.add_argument("--only", choices=["pmem", "mulch"], help="run one side")
    parser.add_argument(
        "--recorded",
        nargs=2,
        metavar=("OWNER/NAME", "MEMORY_AT"),
        help=f"play the transcripts that later commits add to {conversations.TRANSCRIPTS}",
    )
    parser.add_argument(
        "--failure", type=re.compile, metavar="PATTERN", help="a known failure in their output"
    )
    parser.add_argument("--lessons", nargs="+", metavar="ID", help="the records that answer it")
    options = parser.parse_args()
    if not options.tasks and not options.recorded:
        parser.error("give TASKS, --recorded or both")
    if options.tasks and not options.tasks.is_file():
        parser.error(f"there is no file at {options.tasks}")
    if options.recorded and not (options.failure and options.lessons):
        parser.error("--recorded needs --failure and --lessons")
    if options.every < 1:
        parser.error("--every must be 1 or more")
    if options.only == "mulch" and not (options.tasks and shutil.which("ml")):
        parser.error("--only mulch needs TASKS, and `ml` and `bun` on PATH")
    return options


def main(options: argparse.Namespace) -> None:
    sides = [options.only or "pmem"]
    if not options.only and shutil.which("ml"):
        sides.append("mulch")
    if options.tasks:
        rows = rows_of(options.tasks)[:: options.every]
        tasks = [Task(*(row[field] for field in Task._fields)) for row in rows]
        report_tasks(options.clones, tasks, sides)
    if options.recorded and "pmem" in sides:
        report_recorded(options)


if __name__ == "__main__":
    main(parse_options())
