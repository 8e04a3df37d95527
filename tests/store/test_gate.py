import itertools
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from git_pmem.edit.write import drafted, write
from git_pmem.entry.draft import Draft
from git_pmem.errors import PmemError, StaleWriteError
from git_pmem.store.disk import locked
from git_pmem.store.journal import Action
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.transaction import transact
from git_pmem.store.workspace import Workspace
from tests.support import Folder, days_ago, entry, fake_token, filler, posix_only

FAULTY = Path(__file__).with_name("faulty_pmem.py")


@pytest.mark.parametrize("options", [[], ["--library"]])
def test_32_writers_at_once_keep_32_entries(repo, options):
    if options:
        repo.pmem("init", *options, "--no-install")
        repo.pmem("write", "w0", "So that the folder is there")
    command = ["git", "pmem", "write"]
    writers = [subprocess.Popen([*command, f"w{n}", "Text"], cwd=repo.path) for n in range(32)]
    assert [writer.wait() for writer in writers] == [0] * 32
    assert sorted(repo.ids()) == sorted(f"w{n}" for n in range(32))


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize(
    "command",
    [("new", "y" * 900, "--kind", "bug"), ("kept", "--in", "tasks")],
    ids=["thin", "move"],
)
@pytest.mark.slow
def test_a_fault_at_any_step_loses_nothing(repo, tmp_path, fault, command):
    repo.put(".ai/decisions.md", entry("old", "Text", "x" * 6000) + filler(17_500))
    repo.commit()
    repo.pmem("write", "kept", "Acknowledged")
    finished = Folder(shutil.copytree(repo.path, tmp_path / "finished"))
    finished.pmem("write", *command)
    states = [memory_files(repo), memory_files(finished)]

    for step in itertools.count(1):
        trial = Folder(shutil.copytree(repo.path, tmp_path / f"trial{step}"))
        result = trial.run(sys.executable, FAULTY, fault, step, "write", *command, status=None)
        if "fault injected" not in result.stdout:
            break
        for name, text in memory_files(trial).items():
            assert text in [state.get(name) for state in states]
        layer = Workspace(trial.path).project
        assert "kept" in Snapshot(layer).catalogue
        assert Snapshot(layer).core.size.chars <= 24_000
        write(layer, [Draft("next", "Works", file="project")])
        (trial.path / ".ai/project.md").unlink()
        assert memory_files(trial) in (states[1:] if result.returncode == 0 else states)
    assert step > 8


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.slow
def test_nor_does_one_while_entries_move_into_and_out_of_the_library(library, tmp_path, fault):
    library.write_all(
        [{"id": "a", "conclusion": "T", "file": "bugs"}, {"id": "b", "conclusion": "T"}]
    )
    lines = '{"id": "a", "file": "library"}\n{"id": "b", "file": "bugs"}\n'
    states = [library.places(), {"a": "library/a.md", "b": "bugs.md"}]
    for step in itertools.count(1):
        trial = Folder(shutil.copytree(library.path, tmp_path / f"trial{step}"))
        command = (sys.executable, FAULTY, fault, step, "write", "--stdin")
        if "fault injected" not in trial.run(*command, stdin=lines, status=None).stdout:
            break
        layer = Workspace(trial.path).project
        assert {"a", "b"} == set(Snapshot(layer).catalogue.ids)
        write(layer, [Draft("next", "Works")])
        cards = Snapshot(layer).catalogue.cards
        assert len(cards) == 3
        assert {card.id: card.file for card in cards if card.id != "next"} in states
    assert step > 8


def memory_files(folder):
    return {path.name: path.read_text("utf-8") for path in folder.path.glob(".ai/*.md")}


@posix_only
def test_a_real_write_error_leaves_the_files_whole(repo):
    import resource

    repo.pmem("write", "kept", "x" * 900)
    before = memory_files(repo)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1200, 1200))

    result = repo.pmem("write", "new", "y" * 900, status=1, preexec_fn=limit)
    assert "disk space" in result.stderr
    assert memory_files(repo) == before
    repo.pmem("write", "new", "Text")


@pytest.mark.parametrize("edited", ["memory.md", "bugs.md"])
def test_an_edit_between_read_and_replace_wins(repo, edited):
    repo.pmem("write", "first", "Text")

    def plan(now):
        change = drafted(now, [Draft("ours", "Text")])
        repo.put(f".ai/{edited}", entry("theirs"))
        return change

    with pytest.raises(StaleWriteError, match=edited):
        transact(Workspace(repo.path).project, Action("write"), plan)
    repo.pmem("write", "next", "Text")
    assert set(repo.ids()) - {"first"} == {"theirs", "next"}


@pytest.mark.parametrize("has_written", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [
        ["a", "x" * 999],
        ["a", fake_token()],
        [fake_token(), "Text"],
        ["a", "T", "--detail", fake_token()],
        ["a", "\x1b[2J"],
        ["a", "x" * 1001],
        ["a b", "Text"],
        ["unknown", "--status", "done"],
        ["fill-last", "Text", "--if-hash", "0" * 40],
    ],
)
def test_a_refused_write_leaves_every_byte(repo, arguments, has_written):
    repo.put(".ai/memory.md", filler(23_500))
    if has_written:
        repo.pmem("write", "first", "Text")
    before = repo.contents()
    result = repo.pmem("write", *arguments, status=1)
    assert result.stderr.startswith("error: ")
    assert "\nhint: " in result.stderr
    assert fake_token() not in result.output
    assert repo.contents() == before


def test_no_sequence_of_writes_passes_the_ceiling(repo):
    repo.start_five_files()
    chance, layer, refused = random.Random(7), Workspace(repo.path).project, 0
    for number in range(200):
        if number % 40 == 0:
            repo.commit()
        text = chance.choice("x记🙂") * chance.randint(1, 900)
        draft = Draft(
            f"e{chance.randrange(60)}",
            text,
            chance.choice(["fact", "bug", "decision"]),
            date=days_ago(chance.randrange(50)),
            add_details=(text[:300],),
        )
        try:
            write(layer, [draft])
        except PmemError:
            refused += 1
        on_disk = "".join(memory_files(repo).values())
        assert len(on_disk) <= 24_000
        assert len(on_disk.encode()) <= 65_536
    assert 0 < refused < 200


def test_a_writer_waits_only_so_long(repo):
    repo.pmem("write", "a", "Text")
    repo.pmem("config", "lockTimeout", "1")
    with locked(str(repo.path / ".ai/.local/lock"), lambda: 0):
        assert "lock for 1 s" in repo.pmem("write", "b", "Text", status=1).stderr
        assert repo.ids() == ["a"]


@pytest.mark.parametrize("link", [".ai", ".ai/memory.md", ".ai/.local", ".ai/.gitignore"])
def test_nothing_is_read_or_written_through_a_symlink(repo, tmp_path, link):
    outside = Folder(tmp_path / "outside")
    target = outside.put("memory.md", entry("private"))
    (repo.path / link).parent.mkdir(exist_ok=True)
    (repo.path / link).symlink_to(outside.path if link in (".ai", ".ai/.local") else target)
    before = outside.contents()
    assert "symlink" in repo.pmem("write", "a", "Text", status=1).stderr
    assert "private" not in repo.pmem("summary", status=None).output
    assert outside.contents() == before


@pytest.mark.parametrize("name", ["../escaped", "memory.md"])
def test_a_planted_journal_is_not_replayed(repo, name):
    record = {"description": "x", "size_before": [0, 0], "origin": "0"}
    record |= {"before": {"bugs.md": "", name: None}, "after": {"bugs.md": None, name: entry("p")}}
    repo.put(".ai/.local/pending.json", json.dumps(record))
    repo.put(".ai/.local/undo/000000001.json", '{"description": 1, "before": [], "after": 2}')
    repo.pmem("write", "a", "Text")
    assert repo.ids() == ["a"]
    assert not repo.has("escaped")
    repo.pmem("undo")
    assert "no write to undo" in repo.pmem("undo", status=1).stderr


@posix_only
def test_permissions_survive_a_write(repo):
    path = repo.put(".ai/memory.md", "", 0o600)
    repo.pmem("write", "a", "Text")
    assert path.stat().st_mode & 0o777 == 0o600
