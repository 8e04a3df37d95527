"""The rule about links: those that lead nowhere, and pages that none leads to."""

import posixpath
from collections.abc import Callable, Iterator, Sequence

from git_pmem.check.states import Change
from git_pmem.entry.layout import FOLDER, IMPORTED, PAGES
from git_pmem.entry.pages import is_fixed, link_target, page_file, page_name
from git_pmem.entry.text import clipped
from git_pmem.errors import PmemError
from git_pmem.rules.findings import Finding
from git_pmem.store.snapshot import Snapshot

_QUOTED_CHARS = 120


def broken_links(change: Change) -> list[Finding]:
    after = change.after
    memory = after.memory
    linked: set[str] = set()
    findings = list(_from_pages(memory, after.has_linked_path, linked))
    findings += _from_entries(memory, after.linkable_layers(), linked)
    unlinked = [file for file in _own_pages(memory) if file not in linked and not is_fixed(file)]
    if unlinked:
        from git_pmem.recall.summary import summary  # slow, and seldom needed

        message = "nothing links to this page, and the summary leaves it out"
        listed = summary([memory], is_brief=True).pages
        for file in unlinked:
            if file not in listed:
                findings.append(Finding("unlinked-page", file, 1, message))
    return findings


def is_known(memories: Sequence[Snapshot], entry_id: str) -> bool:
    """Whether one of the memories has the id. A memory that cannot be read may well have the id."""
    return any(each.layer.absence or each.catalogue.mentions(entry_id) for each in memories)


def _own_pages(memory: Snapshot) -> list[str]:
    """Return the pages that were not imported.

    An imported page is a copy, whose links start from the place of its source.
    """
    return [file for file in memory.page_files if not file.startswith(f"{PAGES}/{IMPORTED}/")]


def _from_pages(
    memory: Snapshot, has_path: Callable[[str], bool], linked: set[str]
) -> Iterator[Finding]:
    for file in _own_pages(memory):
        for line, address in _links(memory.text(file)):
            target = link_target(address, file)
            if target is None:
                continue
            page = _page(memory, target) if target.startswith(f"{PAGES}/") else None
            if page:
                linked.update({page} - {file})
            elif not _exists(memory, target, has_path):
                shown = clipped(posixpath.normpath(f"{FOLDER}/{target}"), _QUOTED_CHARS)
                yield Finding("broken-link", file, line, f"the link to {shown} leads nowhere")


def _from_entries(
    memory: Snapshot, others: Sequence[Snapshot], linked: set[str]
) -> Iterator[Finding]:
    memories = [memory, *others]
    for card, pages, entries in memory.catalogue.pointers():
        if not card.is_live:
            continue
        missing = [f"the entry '{each}'" for each in entries if not is_known(memories, each)]
        for name in pages:
            page = _page(memory, name)
            if page:
                linked.add(page)
            elif f"{FOLDER}/{PAGES}/{name}.md" in card.paths:
                continue  # that is a missing path
            elif not any(each.layer.absence or _page(each, name) for each in others):
                missing.append(f"the page '{name}'")
        for what in missing:
            message = f"'{card.id}' points to {clipped(what, _QUOTED_CHARS)}, which is not there"
            yield Finding("broken-link", card.file, card.line, message)


def _page(memory: Snapshot, name: str) -> str | None:
    """The file of the page that has this name, in any spelling that `page read` takes."""
    try:
        file = page_file(page_name(name), memory.page_files)
    except PmemError:
        return None
    return file if file in memory.page_files else None


def _exists(memory: Snapshot, target: str, has_path: Callable[[str], bool]) -> bool:
    if memory.layer.is_committed:
        return has_path(posixpath.normpath(f"{FOLDER}/{target}"))
    return target.startswith("..") or bool(memory.source.names(target))


def _links(text: str) -> Iterator[tuple[int, str]]:
    """The line and the address of each link. One in a code sample is no link."""
    if "](" not in text and "]:" not in text:
        return
    from markdown_it import MarkdownIt  # as slow to import as the rest of a check

    for block in MarkdownIt().parse(text):
        line = block.map[0] + 1 if block.map else 1
        for token in block.children or ():
            if token.type.endswith("break"):
                line += 1
            elif address := token.attrs.get("href") or token.attrs.get("src"):
                yield line, str(address)
