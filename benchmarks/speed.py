"""Everyday commands against `python -c pass`."""

import json

from benchmarks.scratch import full_repository, sealed_home, with_pages
from benchmarks.timing import Case, compare, pmem, print_costs

PROMPT = "the pool timeout in part7"


def hook(event: str, **fields: object) -> Case:
    """Each round is a new conversation, so that there is always something to tell."""
    payload = {"hook_event_name": event, "session_id": "{n}", **fields}
    return pmem("hook", "--host", "claude", stdin=json.dumps(payload))


WAITED_FOR = {
    "hook: start": hook("SessionStart"),
    "hook: prompt": hook("UserPromptSubmit", prompt=PROMPT),
    "hook: after a tool": hook(
        "PostToolUse", tool_name="Edit", tool_input={"file_path": "src/m1.py"}
    ),
    "hook: end of turn": hook("Stop"),
    "summary": pmem("summary"),
}
CASES = WAITED_FOR | {
    "read": pmem("read"),
    "check": pmem("check"),
    "check --staged": pmem("check", "--staged"),
    "search": pmem("search", PROMPT),
    "recall": pmem("recall", PROMPT),
    "recall, 1 MB prompt": pmem("recall", "-", stdin="the pool timeout " * 60_000),
    "write": pmem("write", "benchmark", "Round {n}"),
}

if __name__ == "__main__":
    # A home for each, or a conversation would move from one repository to the next.
    with sealed_home() as home:
        print_costs("150 entries", compare(full_repository(home / "usual"), CASES))
    with sealed_home() as home:
        print_costs("1,500 entries", compare(full_repository(home / "tenfold", 1500), CASES))
    with sealed_home() as home:
        root = with_pages(full_repository(home / "pages"))
        print_costs("200 full pages", compare(root, WAITED_FOR))
    with sealed_home() as home:
        print_costs("100,000 files", compare(full_repository(home / "wide", files=100_000), CASES))
