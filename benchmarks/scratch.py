"""Scratch repositories and made-up entries, sealed off from the user's own."""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from git_pmem.entry.entry import KINDS, Entry
from git_pmem.entry.layout import DEFAULT_FILES

WORDS = (
    "pool cache retry index queue token parser worker schema import export timeout socket cursor "
    "migration session render upload header locale buffer thread signal backup rollout quota"
).split()


@contextmanager
def sealed_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "PMEM_", "DSH_", "XDG_")):
                del os.environ[name]
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        os.environ.update(HOME=scratch, PATH=path, GIT_CONFIG_NOSYSTEM="1")
        identity = "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n"
        Path(scratch, ".gitconfig").write_text(identity)
        yield Path(scratch)


def run(
    directory: Path, *command: str, stdin: str = "", environment: Mapping[str, str] | None = None
) -> str:
    return subprocess.run(
        command,
        cwd=directory,
        input=stdin,
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def sample_entries(count: int) -> list[Entry]:
    """About 155 characters each, so that 150 fill the memory."""
    chance = random.Random(1)
    return [
        Entry(
            f"{chance.choice(WORDS)}-{number}",
            f"2026-{chance.randint(1, 9):02}-{chance.randint(1, 28):02}",
            "active",
            KINDS[number % len(KINDS)],
            " ".join(chance.sample(WORDS, 6))
            + f" part{number}"
            + " 连接池耗尽" * (number % 5 == 0),
            (" ".join(chance.sample(WORDS, 2)), f"path: src/m{number % 40}.py"),
        )
        for number in range(count)
    ]


def full_repository(root: Path, count: int = 150) -> Path:
    (root / ".ai").mkdir(parents=True)
    (root / "src").mkdir()
    entries = sample_entries(count)
    if count > 150:
        (root / ".ai/config").write_text("[pmem]\nmaxChars = 9000000\nmaxBytes = 9000000\n")
    for name in set(DEFAULT_FILES.values()):
        text = "".join(entry.text for entry in entries if DEFAULT_FILES[entry.kind] == name)
        (root / ".ai" / name).write_text(text, encoding="utf-8")
    for number in range(40):
        (root / f"src/m{number}.py").write_text("pass\n")
    run(root, "git", "init", "--quiet", "--initial-branch=main")
    run(root, "git", "add", "--all")
    run(root, "git", "commit", "--quiet", "--message=Start")
    return root


def with_pages(root: Path) -> Path:
    (root / ".ai/pages").mkdir()
    for number in range(200):
        text = f"# Page {number}\n\n" + (" ".join(WORDS) + "\n") * 100
        (root / f".ai/pages/page-{number}.md").write_text(text[:16_000])
    return root
