"""One module for each part of the site. Every change goes through an operation."""

from git_pmem.web.views import (
    agent,
    confirm,
    entries,
    entry,
    overview,
    pages,
    removed,
    review,
    settings,
    use,
)

VIEWS = [
    part.views
    for part in (overview, entries, entry, review, agent, use, pages, removed, settings, confirm)
]
