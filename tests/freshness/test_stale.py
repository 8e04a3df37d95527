import pytest

from tests.support import Folder, entry, filler
from tests.web.client import serving, whole

CODE = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def tied(repo):
    repo.put("src/db/pool.py", CODE)
    repo.put("other.py", "")
    repo.put(
        ".ai/bugs.md",
        entry("file", "Runs dry", "path: ./src/db/pool.py:12", kind="bug")
        + entry("folder", "T", "path: src/db/", "x" * 2000)
        + entry("glob", "T", "path: src/db/*.py")
        + entry("outside", "T", "path: ../nowhere", "path: /nowhere")
        + entry("retired", "T", "path: src/db/pool.py", status="superseded"),
    )
    repo.commit()
    return repo


def states(repo):
    return {each["id"]: each["moved_to"] or each["state"] for each in repo.json("stale")}


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("echo x >> other.py", []),
        ("echo x >> src/db/pool.py", []),
        ("sed -i s/11/x/ src/db/pool.py", ["changed"]),
        ("git rm -q src/db/pool.py", ["missing"] * 3),
        ("git mv src/db 数据", ["数据/pool.py", "数据", "数据/*.py"]),
        ("git mv src/db/pool.py src/db/p.py", ["src/db/p.py"]),
        ("mv src/db 数据", ["数据/pool.py", "数据", "数据/*.py"]),
        ("mv src/db/pool.py src/db/p.py", ["src/db/p.py"]),
        ("mv src/db/pool.py src/db/p.py && echo x >> src/db/p.py", ["src/db/p.py"]),
        ("mv src/db/pool.py src/db/p.py && git add src/db/p.py", ["src/db/p.py"]),
        ("mv src/db/pool.py src/db/p.py && git add -u", ["src/db/p.py"]),
        ("git mv src/db/pool.py a.py && mv a.py src/db/p.py", ["src/db/p.py"]),
        ("rm src/db/pool.py && echo unrelated > pool.py", ["missing"] * 3),
    ],
)
def test_what_happened_to_the_file(tied, command, expected, is_committed):
    tied.run("sh", "-c", command)
    if is_committed:
        tied.commit()
    assert states(tied) == dict(zip(["file", "folder", "glob"], expected, strict=False))


def test_renames_are_followed_through_rewrites_and_nothing_is_removed(tied):
    for command in ("git mv src/db/pool.py a.py", "echo new > a.py", "git mv a.py b.py"):
        tied.run("sh", "-c", command)
        tied.commit()
    tied.pmem("stale", "--apply")
    assert tied.json("read", "file")[0]["details"][0] == "path: b.py:12"
    assert states(tied) == {"file": "changed", "folder": "missing", "glob": "missing"}


def test_following_a_pure_rename_leaves_nothing_stale(tied):
    tied.git("mv", "src/db", "moved")
    tied.pmem("stale", "--apply")
    assert states(tied) == {}
    tied.commit()
    assert states(tied) == {}


def test_confirming_an_entry_clears_it_and_other_writes_do_not(tied):
    tied.put("src/db/pool.py", CODE.replace("11", "x"))
    tied.put(".ai/memory.md", filler(18_000))
    tied.commit()
    tied.pmem("write", "file", "Still runs dry")
    assert tied.json("compact", "--apply")["thinned"] == ["folder"]
    for _ in range(2):
        assert states(tied) == {"file": "changed"}
        tied.commit()
    tied.pmem("correct", "file", "confirmed", "--reason", "Seen")
    assert states(tied) == {}


def test_check_and_summary_show_missing_paths(tied):
    assert tied.rules() == tied.rules("--rev", "HEAD") == []
    tied.git("rm", "-r", "src")
    tied.commit()
    assert tied.rules() == tied.rules("--rev", "HEAD") == ["missing-path"] * 3
    assert "Runs dry [stale: src/db/pool.py is missing]" in tied.pmem("summary").stdout


def test_a_file_outside_a_sparse_cone_is_not_missing(tied):
    tied.git("sparse-checkout", "set", "--cone", ".ai")
    assert (tied.rules(), states(tied)) == ([], {})
    assert "stale" not in tied.pmem("summary").stdout


def test_a_committer_sees_the_bug_that_is_tied_to_the_file(tied):
    tied.pmem("install")
    assert "Runs dry" not in tied.commit().output
    tied.put("src/db/pool.py", "new")
    assert "src/db/pool.py has the bug 'file': Runs dry" in tied.commit().output


def test_a_running_process_sees_the_history_that_a_shallow_clone_fetches(tied, tmp_path):
    tied.put("src/db/pool.py", "rewritten")
    tied.put(".ai/memory.md", entry("later", "T"))
    tied.commit()
    clone = Folder(tmp_path / "shallow")
    tied.git("clone", "--depth=1", tied.path.as_uri(), clone.path)

    def charted(address):
        """How many of the repository's commits the growth chart has."""
        page = whole(address, "")
        return sum(commit[:10] in page for commit in tied.git("rev-list", "HEAD").stdout.split())

    def queued(address):
        return "Runs dry" in whole(address, "review?show=stale")

    with serving(clone) as address:
        assert (states(clone), queued(address), charted(address)) == ({}, False, 1)
        clone.git("fetch", "--unshallow")
        assert (list(states(clone)), queued(address), charted(address)) == (["file"], True, 2)
