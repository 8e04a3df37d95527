"""dsh-memory-book: core rules, a wiki, and project documents with a full copy for each version."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from git_pmem.importers.files import each_file, find_files
from git_pmem.importers.items import Item, Skipped, SourceContent, SourcePage
from git_pmem.importers.markdown.reader import notes_in
from git_pmem.store.layer import Layer

_FIXED = {"策划": "design", "计划": "plan", "状态": "status", "交接": "handoff"}
_DECISIONS = "决策历史"


def read_memory_book(path: Path, _: Layer) -> SourceContent:
    folder, files = find_files(path, "**/*.md", [".memory-book"])
    newest = {file.parent.name: file.name for file in sorted(files, key=_version)}

    def read(name: str, text: str) -> Iterator[Item]:
        file = PurePosixPath(name)
        series = file.parent.name if file.parts[0] == "project" else ""
        if series in (*_FIXED, _DECISIONS) and newest[series] != file.name:
            yield Skipped(name, f"{newest[series]} is a later version of it")
        elif not text.strip():
            yield Skipped(name, "it is empty")
        elif file.parts[0] == "core":
            yield from notes_in(name, text, "constraint")
        elif series == _DECISIONS:
            day = re.match(r"([0-9]{4})([0-9]{2})([0-9]{2})", file.name)
            yield from notes_in(name, text, "decision", day and "-".join(day.groups()))
        else:
            yield SourcePage(name, _FIXED.get(series) or _page_name(name), text)

    return SourceContent("memory-book", list(each_file(folder, files, read)))


def _page_name(name: str) -> str:
    if name == "project/说明及目标.md":
        return "brief"
    name = name.removesuffix(".md").replace("project/经验/", "lessons/").removeprefix("wiki/")
    return re.sub(r'[<>:"|?*]', "-", name)


def _version(file: Path) -> list[int]:
    """Return a key that sorts files by version.

    `20260318-1200-10` comes after `20260318-1200-2`, and that after `20260318-1200`.
    """
    return [int(digits) for digits in re.findall(r"[0-9]+", file.stem)]
