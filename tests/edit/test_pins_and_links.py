"""What pinning, unpinning and forgetting keep, and what they advise."""

import re
import shlex

import pytest

from git_pmem.agents.tool import call_tool
from tests.support import entry, filler


@pytest.mark.parametrize("pinned_by", ["me", "a teammate"])
def test_an_unpinned_entry_returns_to_its_folder(library, pinned_by):
    library.put(".ai/library/db/连接/pool.md", entry("pool"))
    library.put(".ai/library/old/plain.md", entry("plain"))
    library.commit()
    library.git("mv", ".ai/library/old/plain.md", ".ai/library/plain.md")
    library.commit()
    before = library.places()
    for name in before:
        library.pmem("write", name, "--in", "memory")
    if pinned_by == "a teammate":
        library.commit()
        library.git("clone", ".", "../clone")
        library = library / "../clone"
    for name in before:
        library.pmem("write", name, "--in", "library")
    assert library.places() == before


@pytest.mark.parametrize(("target", "advises_compact"), [(2000, True), (3900, False)])
def test_the_advice_of_a_refused_pin_makes_room_for_it(library, target, advises_compact):
    library.git("config", "-f", ".ai/config", "pmem.targetChars", str(target))
    library.git("config", "-f", ".ai/config", "pmem.maxChars", "4000")
    others = sum(len(path.read_text()) for path in library.path.glob(".ai/*.md"))
    library.put(".ai/memory.md", library.get(".ai/memory.md") + filler(3850 - others))
    library.pmem("write", "a", "word " * 60, "--in", "library")
    refusal = library.pmem("write", "a", "--in", "bugs", status=1).stderr
    assert ("compact" in refusal) == advises_compact
    library.run(*shlex.split(re.search("`(.*?)`", refusal)[1]))
    library.pmem("write", "a", "--in", "bugs")


def test_forget_names_the_entries_that_point_to_it(library):
    library.pmem("write", "pool", "The pool runs dry", "--status", "done")
    library.pmem("write", "near", "Close each cursor", "--detail", "relates-to: pool")
    library.pmem("write", "mine", "Mind the limit", "--detail", "relates-to: pool", "--private")
    library.pmem("write", "old", "It leaks")
    library.pmem("correct", "old", "superseded", "--by", "pool", "--reason", "found")
    named = "without 'pool', a link leads nowhere in: mine (private), near, old"
    assert named in library.pmem("forget", "pool").stderr
    assert "nowhere" not in library.pmem("forget", "near").stderr
    assert "mine (private), old" in library.pmem("forget", "pool", "near").stderr
    assert named in str(call_tool({"action": "forget", "id": "pool", "cwd": str(library.path)}))


def test_a_confirmation_names_the_last_path_that_it_takes_out(library):
    library.put("pool.py", "size = 4\n")
    library.pmem("write", "pool", "The pool runs dry", "--path", "pool.py")
    confirm = ("correct", "pool", "confirmed", "--reason", "seen")
    assert "no path" not in library.pmem(*confirm).output
    library.run("rm", "pool.py")
    said = library.pmem(*confirm).stderr
    assert "warning: 'pool' no longer has path: pool.py, and is left with no path" in said
