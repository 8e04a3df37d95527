"""What entries and pages point to."""

import posixpath
import re
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.memory.layout import FOLDER, PAGES
from git_pmem.memory.pages import page_name

_PAGE_IN_TEXT = rf"(?a)(?:(?<![\w/])\{FOLDER}/|\]\((?:\.\.?/)*){PAGES}/([^\s`*?]+?)\.md\b"


class Pointers(NamedTuple):
    pages: list[str]  # by name
    entries: list[str]  # by id


def pointers(entry: Entry) -> Pointers:
    """Return what an entry points to: by its details `page` and `relates-to`, and by naming a
    page's file.
    """
    pages = [page_name(name.strip("`").removeprefix(f"{FOLDER}/")) for name in entry.values("page")]
    if f"{PAGES}/" in entry.text:
        pages += re.findall(_PAGE_IN_TEXT, entry.text)
    entries = [name.strip("`") for name in entry.values("relates-to")]
    return Pointers(list(dict.fromkeys(pages)), entries)


def link_target(address: str, file: str) -> str | None:
    """Where a link in a layer's file leads, from the layer's folder. `../` leads into the code.

    None for an address on the web, or a place in the same file.
    """
    from urllib.parse import unquote  # few commands follow links

    path = re.split("[#?]", address)[0]
    if not path or re.match(r"[\w+.-]+:|//", path):
        return None
    path = unquote(path)
    if not path.startswith(("/", f"{FOLDER}/")):
        path = f"{FOLDER}/{posixpath.dirname(file)}/{path}"
    return posixpath.relpath(f"/{path.lstrip('/')}", f"/{FOLDER}")
