"""Pages, which are long-form Markdown beside the entries, and what points to them."""

import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from git_pmem.entry.entry import Entry
from git_pmem.entry.layout import FIXED_PAGES, FOLDER, PAGES, is_page
from git_pmem.entry.parse import BOM
from git_pmem.entry.text import find_hidden
from git_pmem.errors import PmemError

_UNPORTABLE = r'(?i)[<>:"|?*\t\r\n]|[ .](?:/|$)|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)'
_MAX_NAME_BYTES = 200

_FRONT_MATTER = r"(?s)---[ \t]*\n([^\n:]*:.*?)\n---[ \t]*\n"
_KEY = r"\s*([\w-]+):(?:\s|$)|([\w-]+):|(\w[\w .-]*):(?:\s|$)"

_PAGE_IN_TEXT = rf"(?a)(?:(?<![\w/])\{FOLDER}/|\]\((?:\.\.?/)*){PAGES}/([^\s`*?]+?)\.md\b"


class Outline(NamedTuple):
    title: str
    summary: str


def page_name(file: str) -> str:
    return file.removeprefix(f"{PAGES}/").removesuffix(".md")


def page_file(spelling: str, existing: Collection[str] = ()) -> str:
    """The file that a name means. Case never tells two pages apart, as on some disks it cannot."""
    import unicodedata

    name = spelling.strip().replace("\\", "/").removeprefix(f".ai/{PAGES}/")
    file = f"{PAGES}/{re.sub(r'(?i)[.]md$', '', name)}.md"
    if file in existing:
        return file
    file = unicodedata.normalize("NFC", file)
    for known in (*existing, *(f"{PAGES}/{fixed}.md" for fixed in FIXED_PAGES)):
        if unicodedata.normalize("NFC", known).casefold() == file.casefold():
            return known
    is_short = len(file.encode(errors="replace")) <= _MAX_NAME_BYTES
    if not is_short or not is_page(file) or find_hidden(file) or re.search(_UNPORTABLE, name):
        raise PmemError(
            "a page's name must stay inside its folder, and suit every file system",
            'use a short name such as db/migrations, with no leading dot and none of <>:"|?*',
        )
    return file


def is_fixed(file: str) -> bool:
    return is_page(file) and page_name(file).lower() in FIXED_PAGES


def by_importance(files: Collection[str]) -> list[str]:
    fixed = [f"{PAGES}/{name}.md" for name in FIXED_PAGES]
    return [file for file in fixed if file in files] + sorted(set(files) - set(fixed))


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """Split Markdown into the fields between two `---`, and the rest.

    They need not be YAML, and Cursor's are not. So a key's value is simply the lines up to the
    next key, with a line break before each item of a list.
    """
    text = text.removeprefix(BOM).replace("\r\n", "\n").lstrip("\n")
    match = re.match(_FRONT_MATTER, text)
    if not match:
        return {}, text
    values: dict[str, list[str]] = {}
    value: list[str] = []
    for line in match[1].split("\n"):
        key = re.match(_KEY, line)
        if key:
            value = values.setdefault((key[1] or key[2] or key[3]).strip().lower(), [])
            value.append(line[key.end() :].strip().lstrip(">|"))
        elif not line.lstrip().startswith("#"):
            value.append(re.sub(r"^-\s", "\n", line.strip()))
    fields = {name: " ".join(lines).strip().strip("\"'") for name, lines in values.items()}
    return fields, text[match.end() :]


def outline(text: str) -> Outline:
    """Find a page's title and summary, in its front matter or else in its first
    heading and line.
    """
    fields, body = split_front_matter(text)
    lines = [line.strip() for line in body[:4000].split("\n") if line.strip()]
    if lines and lines[0].startswith("#"):
        title = lines[0].lstrip("#").strip()
    else:
        title = ""
    first = next((line for line in lines if not line.startswith(("#", "```", "<!--"))), "")
    title, summary = fields.get("title") or title, fields.get("summary") or first.lstrip("> ")
    return Outline(title.replace("\n", ""), summary.replace("\n", ""))


def patched(text: str, old: str, new: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    old = old.replace("\r\n", "\n").replace("\n", newline)
    new = new.replace("\r\n", "\n").replace("\n", newline)
    first = text.find(old)
    if not old or first < 0:
        raise PmemError("the old text is not in the page", "read the page, and quote it exactly")
    if text.find(old, first + 1) >= 0:
        raise PmemError("the old text is in the page more than once", "quote more of what is near")
    return text.replace(old, new)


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
