"""The commands in hints, given to a real shell as they are printed."""

import re

import pytest


def printed(result, name):
    return re.search(rf"`(git pmem {name} [^`]*)`", result.output)[1]


@pytest.mark.parametrize("name", ["-x", "it's\"$HOME", "连接池;*"])
def test_a_hint_runs_whatever_the_id_or_path(library, name):
    path = f"{name} file.py"
    library.put(path, "x = 1\n")
    library.pmem("write", f"--id={name}", "Pools are small", f"--path={path}")
    library.pmem("write", "next", "Queues are long")
    retired = library.pmem("correct", f"--id={name}", "superseded", "--by=next", f"--reason={path}")
    library.run("sh", "-c", printed(retired, "correct"))
    assert path in library.pmem("read", "next").stdout

    refused = library.pmem("correct", f"--id={name}", "confirmed", "--reason=Seen", status=1)
    library.run("sh", "-c", printed(refused, "write"))
    assert library.ids("read", "--status=active", f"--id={name}") == [name]

    library.pmem("forget", f"--id={name}", "--apply")
    missing = library.pmem("read", f"--id={name}", status=1)
    assert "Pools are small" in library.run("sh", "-c", printed(missing, "restore")).stdout
