"""The limits on pages, for the gate and for `check`."""

from collections.abc import Iterator

from git_pmem.errors import PmemError
from git_pmem.memory.layout import PAGES, is_page, symlink_error
from git_pmem.memory.pages import is_fixed, page_name
from git_pmem.memory.rules.admission import admit_text
from git_pmem.memory.rules.findings import Finding
from git_pmem.memory.rules.stored import check_text
from git_pmem.memory.size import measure
from git_pmem.memory.syntax.markdown import split_lines
from git_pmem.memory.syntax.parser import first_conflict
from git_pmem.store.settings import BRIEF_CHARS, MAX_PAGES, PAGE_CHARS
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import is_member


def lead_only(name: str) -> PmemError:
    return PmemError(
        f"only the lead agent writes the fixed page '{name}'",
        "report to the lead, or write an entry or another page",
    )


def char_limit(snapshot: Snapshot, file: str) -> int:
    return snapshot.config[BRIEF_CHARS if page_name(file).lower() == "brief" else PAGE_CHARS]


def admit_page(before: Snapshot, after: Snapshot, file: str) -> None:
    """Refuse a change that makes a page break a rule.

    Only what is new is judged, so a page that breaks a rule can still be mended.
    """
    admit_text(file, "the page's name")
    old, new = before.text(file), after.text(file)
    if measure(new).chars > measure(old).chars:
        after.refuse(_too_long(after, file))
    if is_page(file) and after.exists(file) and not before.exists(file):
        after.refuse(_too_many(after))
    if start := first_conflict(new):
        after.refuse([Finding("conflict-markers", file, start, "this reads as a merge conflict")])
    known = set(split_lines(old))
    for number, line in enumerate(split_lines(new), start=1):
        if line not in known:
            admit_text(line, f"line {number} of {before.layer.display(file)}")


def check_pages(snapshot: Snapshot) -> Iterator[Finding]:
    yield from _too_many(snapshot)
    for file in snapshot.page_files:
        yield from _too_long(snapshot, file)
        yield from check_text(file, snapshot.text(file))
    for name in snapshot.source.names(PAGES):
        if not is_page(name) and snapshot.source.is_link(name):  # it may stand for a folder
            yield Finding("symlink", name, 1, symlink_error().message, symlink_error().hint)


def refuse_member(file: str) -> None:
    if is_fixed(file) and is_member():
        raise lead_only(page_name(file))


def _too_long(snapshot: Snapshot, file: str) -> Iterator[Finding]:
    chars, limit = measure(snapshot.text(file)).chars, char_limit(snapshot, file)
    if chars > limit:
        message = (
            f"the page has {chars:,} characters, {chars - limit:,} over its limit of {limit:,}"
        )
        yield Finding("page-too-long", file, 1, message)


def _too_many(snapshot: Snapshot) -> Iterator[Finding]:
    files, limit = snapshot.page_files, snapshot.config[MAX_PAGES]
    if len(files) > limit:
        message = f"that makes {len(files):,} pages, and the limit is {limit:,}"
        yield Finding("too-many-pages", files[-1], 1, message)
