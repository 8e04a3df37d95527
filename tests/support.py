"""Scratch repositories, driven the way a user drives them."""

import datetime
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests import in_process

ROOT = Path(__file__).parent.parent
IS_WINDOWS = sys.platform == "win32"
KILLED = 9 if IS_WINDOWS else -9  # the status after `os.kill(pid, 9)`
posix_only = pytest.mark.skipif(IS_WINDOWS, reason="it needs a POSIX shell, limit or file mode")
windows_only = pytest.mark.skipif(not IS_WINDOWS, reason="only Windows behaves so")


def days_ago(days):
    return str(datetime.datetime.now(datetime.UTC).date() - datetime.timedelta(days))


def entry(name, conclusion="Text", *details, kind="fact", status="active", date="2026-01-05"):
    head = f"- {date} [id={name}] [status={status}] [kind={kind}]: {conclusion}\n"
    return head + "".join(f"  - {detail}\n" for detail in details)


def filler(chars, prefix="fill", **fields):
    """Entries without details, of exactly `chars` characters."""
    text = ""
    while chars - len(text) > 900:
        text += entry(f"{prefix}-{len(text):06}", "x" * 500, **fields)
    rest = chars - len(text) - len(entry(f"{prefix}-last", "", **fields))
    return text + entry(f"{prefix}-last", "x" * rest, **fields)


def fake_token():
    """Built here, so that no scanner takes this file for a leak."""
    return "gh" + "p_" + "a1B2" * 9


def eventually(condition):
    for _ in range(300):
        if result := condition():
            return result
        time.sleep(0.1)
    pytest.fail("it never happened")


class Folder:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)

    def __truediv__(self, name):
        return Folder(self.path / name)

    def run(self, *command, status=0, stdin="", env=None, may_crash=False, **options):
        """`status` is the expected exit status; None accepts any."""
        command = [str(word) for word in command]
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        if command[:2] == ["git", "pmem"] and in_process.can_run(command[2:], env, options):
            result = in_process.run(command[2:], self.path, stdin)
        else:
            result = subprocess.run(
                command,
                cwd=self.path,
                input=stdin,
                capture_output=True,
                env=os.environ | (env or {}),
                timeout=600,
                **options,
            )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        result.output = result.stdout + result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        assert may_crash or "error: unexpected" not in result.stderr, result.stderr
        assert status in (None, result.returncode), result.output
        return result

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options)

    def pmem(self, *arguments, **options):
        return self.git("pmem", *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.pmem(*arguments, "--json", **options).stdout)

    def ids(self, *arguments, **options):
        return [found["id"] for found in self.json(*(arguments or ["read"]), **options)]

    def start_five_files(self, *layer):
        self.pmem("init", *layer, "--no-library", "--no-install")

    def write_all(self, rows):
        self.pmem("write", "--stdin", stdin="".join(json.dumps(row) + "\n" for row in rows))

    def places(self):
        return {found["id"]: found["file"].removeprefix(".ai/") for found in self.json("read")}

    def rules(self, *arguments, **options):
        report = self.json("check", *arguments, status=None, **options)
        return [finding["rule"] for finding in report["findings"]]

    def put(self, name, content, mode=None):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if mode:
            path.chmod(mode)
        return path

    def get(self, name):
        return (self.path / name).read_bytes().decode()

    def has(self, name):
        return os.path.lexists(self.path / name)

    def commit(self, message="Change", **options):
        self.git("add", "--all")
        return self.git("commit", "--allow-empty", "-m", message, **options)

    def head(self):
        return self.git("rev-parse", "HEAD").stdout.strip()

    def contents(self):
        """Every file outside `.git`, to show that nothing changed."""
        paths = (path for path in self.path.rglob("*") if ".git" not in path.parts)
        return {path: path.is_file() and path.read_bytes() for path in paths}


def new_repository(path, *options):
    folder = Folder(path)
    folder.git("init", "--quiet", *options)
    return folder


def told(entry):
    """The details of an entry in JSON, without its digests."""
    return [detail for detail in entry["details"] if not detail.startswith("digest: ")]
