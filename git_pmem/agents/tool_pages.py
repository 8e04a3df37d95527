"""The tool's actions on pages."""

from git_pmem.agents.paging import ROOM, paged
from git_pmem.agents.tool_request import Request
from git_pmem.errors import UsageError
from git_pmem.memory.pages import outline
from git_pmem.memory.text import inert, visible
from git_pmem.operations import pages
from git_pmem.store.snapshot import Snapshot


def read_page(request: Request) -> str:
    name, snapshot = request.take("id", "name", "page"), Snapshot(request.layer)
    request.finish()
    if name is None:
        titles = (f"{page.name}: {outline(page.text).title}" for page in pages.list_pages(snapshot))
        return paged([inert(title) + "\n" for title in titles], request.offset)
    page = pages.read_page(snapshot, name)
    text, end = visible(page.text.replace("\r\n", "\n")), request.offset + ROOM
    more = f"\n({len(text) - end:,} more characters left out: call again with offset {end}.)"
    heading = inert(f"Page {page.name}; hash {page.hash}")
    return f"{heading}\n\n{text[request.offset : end]}" + (more if end < len(text) else "")


def write_page(request: Request) -> str:
    name, seen, old = request.need("id", "name", "page"), request.take("hash"), request.take("old")
    is_deletion = old is not None and request.is_blank("text", "new")
    text = request.take("text", "new", "content")
    is_addition = request.take_flag("append")
    request.finish()
    if (text is None and not is_deletion) or (is_addition and old is not None):
        raise UsageError("page_write needs text, and at most one of old and append", "give those")
    if seen is not None and seen.strip().lower() == pages.FORCE:
        raise UsageError(
            "only a person may overwrite a page unread", "give the hash from page_read"
        )
    if old is not None:
        page = pages.patch_page(request.layer, name, old, text or "", seen)
    else:
        save = pages.append_to_page if is_addition else pages.write_page
        page = save(request.layer, name, text or "", seen)
    return inert(f"wrote the page {page.name}; hash {page.hash}")
