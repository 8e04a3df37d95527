import json
import sys

import pytest

from tests.support import ROOT, Folder, new_repository

pytestmark = pytest.mark.slow

RECORDS = [
    {
        "id": "mx-00000a",
        "type": "failure",
        "description": "The connection pool leaks sockets when a retry times out",
        "resolution": "Close the socket before the retry",
        "files": ["src/pool.py"],
    },
    # Retired, and so never told.
    {"id": "mx-00000b", "type": "convention", "content": "Indent with tabs", "status": "archived"},
]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def transcript(command, output):
    call = {"type": "toolCall", "id": "1", "name": "bash", "arguments": {"command": command}}
    result = {"role": "toolResult", "toolCallId": "1", "content": [{"text": output}]}
    return json_lines([{"message": {"role": "assistant", "content": [call]}}, {"message": result}])


def test_the_replay_scores_a_task_and_a_transcript(tmp_path):
    project = new_repository(tmp_path / "team+shop" / "repo")
    project.put(".mulch/expertise/network.jsonl", json_lines(RECORDS))
    project.put("src/pool.py", "retries = 1\n")
    project.commit()
    memory_at = project.head()
    project.put("src/pool.py", "retries = 2\n")
    project.put(".pi/sessions/one.jsonl", transcript("make", "error: too many open sockets"))
    project.commit("Stop the connection pool from leaking sockets when a retry times out")
    task = {"repository": "team/shop", "memory_at": memory_at, "commit": project.head()}
    tasks = tmp_path / "tasks.jsonl"
    tasks.write_text(json_lines([{**task, "grades": {"mx-00000a": 2, "mx-00000b": 2}}]))

    def last_rows(*arguments):
        replay = [sys.executable, "-m", "benchmarks.replay", tmp_path, *arguments]
        recorded = ["--recorded", "team/shop", memory_at, "--failure", "too many open"]
        tables = Folder(ROOT).run(*replay, *recorded, "--only", "pmem").stdout.strip().split("\n\n")
        return [table.splitlines()[-1].strip("| ").split(" | ") for table in tables]

    judged, recorded = last_rows(tasks, "--lessons", "mx-00000a")
    assert judged[:3] == ["All", "1", "2"]
    assert judged[-2] == "0.50"
    assert recorded[:3] == ["team/shop", "1", "1"]
    assert recorded[-1] == "1 of 1"
    [recorded] = last_rows("--lessons", "mx-00000b")
    assert recorded[-1] == "0 of 1"
