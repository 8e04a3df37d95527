"""Files on a system that is stricter than Linux about open ones, or laxer about flushing."""

import os
import sys
import time
import types

import pytest

from git_pmem.errors import UnreadableFileError
from git_pmem.store import disk
from git_pmem.store.folder import Folder
from tests.support import windows_only


@pytest.mark.parametrize("text", ["new", None])
def test_a_change_waits_for_a_reader(home, monkeypatch, text):
    path = home.put("file", "old")
    with open(path, "rb") as reader:
        monkeypatch.setattr(time, "sleep", lambda _: reader.close())
        disk.replace(str(path), text) if text else disk.remove(str(path))
    assert (home.get("file") if home.has("file") else None) == text


@windows_only
def test_a_reader_that_stays_is_reported_and_the_file_is_whole(home):
    path = home.put("file", "old")
    with open(path, "rb"), pytest.raises(PermissionError):
        disk.replace(str(path), "new")
    assert [each.read_text() for each in home.path.glob("file*")] == ["old"]


@windows_only
@pytest.mark.parametrize("name", [r"pages/..\..\a.md", "pages/D:a.md"])
def test_a_backslash_or_a_drive_leads_out_of_no_layer(tmp_path, name):
    with pytest.raises(UnreadableFileError):
        Folder(str(tmp_path)).locate(name)


@pytest.mark.parametrize(("can", "expected"), [(True, ["full"]), (False, ["full", "plain"])])
def test_macos_is_asked_for_a_full_flush(monkeypatch, can, expected):
    calls = []

    def control(_, request):
        calls.append(request)
        if not can:
            raise OSError

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setitem(
            sys.modules, "fcntl", types.SimpleNamespace(fcntl=control, F_FULLFSYNC="full")
        )
        patch.setattr(os, "fsync", lambda _: calls.append("plain"))
        disk.flush(0)
    assert calls == expected
