"""Whatever happens to `cache.db`, a prompt is answered, and answered the same."""

import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from git_pmem.store import index
from git_pmem.store.cache import Memo
from git_pmem.words.terms import terms
from tests.support import KILLED, entry, posix_only

WORDS = "pool cache retry queue token parser worker schema socket cursor 连接池 缓存".split()
PROMPT = "why does part7 fail in src/m3.py with the gadget7 socket"


@pytest.fixture
def project(library, built_dictionary, monkeypatch):
    chance = random.Random(0)
    for n in range(60):
        conclusion = f"{' '.join(chance.sample(WORDS, 4))} part{n} gadget{n} in m{n}.py"
        library.put(f".ai/library/e{n}.md", entry(f"e{n}", conclusion, f"tag: t{n % 3}"))
    time.sleep(0.06)  # newer files are never indexed
    with monkeypatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", os.devnull)
        library.expected = answers(library)
        library.told = prompt(library, "no-cache")
    assert "gadget7" in library.told
    files = library.contents()
    yield library
    assert library.contents() == files


def answers(project, **options):
    commands = [("search", PROMPT, "--json"), ("summary",), ("recall", "--path", "src/m3.py")]
    return [project.pmem(*command, **options).stdout for command in commands]


def prompt(project, session, *wrapper, **options):
    event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": PROMPT}
    command = [*wrapper, sys.executable, "-m", "git_pmem", "hook"]
    result = project.run(*command, stdin=json.dumps(event), **options)
    assert result.stderr == ""
    return result.stdout


def cache_file(home):
    (path,) = home.path.glob(".cache/git-pmem/*/cache.db")
    return path


def query(home, text):
    with closing(sqlite3.connect(cache_file(home))) as connection, connection:
        return connection.execute(text).fetchall()


def test_eight_hooks_at_once_build_one_index(project, home):
    with ThreadPoolExecutor(8) as pool:
        told = list(pool.map(lambda session: prompt(project, session), "abcdefgh"))
    assert told == [project.told] * 8
    assert query(home, "SELECT count(*) FROM batches") == [(1,)]
    assert answers(project) == project.expected


def test_a_process_killed_while_it_saves_keeps_its_earlier_batches(project, home):
    script = """
import os
from git_pmem.__main__ import main
from git_pmem.store import index

def rows_then_death(batch, *arguments, real=index._posting_rows, **options):
    yield from real(batch, *arguments, **options)
    if len(batch.files) < index._BATCH_FILES:
        os.kill(os.getpid(), 9)

index._BATCH_FILES, index._posting_rows = 25, rows_then_death
main()
"""
    project.run(sys.executable, "-c", script, "summary", status=KILLED)
    assert query(home, "SELECT count(*) FROM batches") == [(2,)]
    assert prompt(project, "a") == project.told
    assert answers(project) == project.expected


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM postings WHERE term = CAST('gadget7' AS BLOB)",
        "DELETE FROM postings WHERE term = CAST('@m3.py' AS BLOB)",
        "UPDATE postings SET value = 7",
        "UPDATE columns SET value = zeroblob(9) WHERE name = 'lengths'",
        "DELETE FROM columns",
        "UPDATE batches SET stamps = substr(stamps, 1, 50)",
        "ALTER TABLE postings RENAME term TO other",
    ],
)
def test_damaged_rows_change_no_answer_and_are_saved_anew(project, home, damage):
    answers(project)
    counts = "SELECT count(term), (SELECT count(*) FROM columns) FROM postings"
    before = query(home, counts)
    query(home, damage)
    assert answers(project) == project.expected  # from what this process has loaded
    for _ in range(2):
        assert answers(project, env=dict(os.environ)) == project.expected
    assert query(home, counts) == before


def test_damaged_bytes_change_no_answer(project, home):
    answers(project)
    path, chance = cache_file(home), random.Random(0)
    query(home, "PRAGMA wal_checkpoint(TRUNCATE)")
    whole = path.read_bytes()
    versions = [b"", b"x" * 5000, whole[: len(whole) // 2]]
    for _ in range(12):
        content = bytearray(whole)
        for _ in range(chance.choice([3, 30, 300])):
            content[chance.randrange(chance.choice([4096, len(whole)]))] ^= 1 << chance.randrange(8)
        versions.append(content)
    for content in versions:
        shutil.rmtree(path.parent)
        path.parent.mkdir()
        path.write_bytes(content)
        index._loaded.cache_clear()  # or the file would hardly be read
        assert answers(project) == project.expected


@posix_only
@pytest.mark.parametrize("room", [0, 40_000])
def test_a_full_disk_stops_no_prompt(project, room):
    import resource

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert prompt(project, "before-the-index", preexec_fn=fill_the_disk) == project.told
    assert answers(project) == project.expected
    assert prompt(project, "with-the-index", preexec_fn=fill_the_disk) == project.told


@posix_only
def test_a_read_only_disk_stops_no_prompt(project, home):
    wrapper = []
    if os.geteuid() == 0:
        wrapper = ["setpriv", "--bounding-set=-dac_override"]
        if project.run("env", *wrapper, "true", status=None).returncode:
            pytest.skip("root can write anywhere")
    answers(project)
    path = cache_file(home)
    for each in path.parent.iterdir():
        each.chmod(0o400)
    path.parent.chmod(0o500)
    try:
        project.run(*wrapper, "touch", path.parent / "new", status=1)
        assert prompt(project, "a", *wrapper) == project.told
    finally:
        path.parent.chmod(0o700)


def test_commits_use_the_batches_of_the_disk(library, home):
    library.write_all({"id": f"e{n}", "conclusion": f"Fact {n}"} for n in range(30))
    time.sleep(0.06)
    library.pmem("summary")
    library.git("add", ".")
    library.pmem("check", "--staged")
    assert query(home, "SELECT count(*) FROM batches") == [(1,)]


def test_a_memo_finds_its_answers_only_in_their_scope(repo):
    root = str(repo.path)
    first, second = Memo(root, "m", "old"), Memo(root, "m", "old")
    for number in range(1500):
        (first if number % 2 else second).put(("key", number), [number])
    first.save()
    second.save()
    memo = Memo(root, "m", "old")
    assert [memo.get(("key", n)) for n in range(1501)] == [*([n] for n in range(1500)), None]
    assert Memo(root, "m", "new").get(("key", 1)) is None
    assert Memo(root, "other", "old").get(("key", 1)) is None


def test_threads_can_stem_at_once():
    chance = random.Random(0)
    stems = ["".join(chance.choices("bcdfgkp", k=9)) + "ark" for _ in range(2000)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = list(pool.map(terms, [f"{stem}ing" for stem in stems]))
    finally:
        sys.setswitchinterval(interval)
    assert found == [[stem] for stem in stems]
