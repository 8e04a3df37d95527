"""One module for each part of the site. Every change goes through an operation."""

from git_pmem.web.views import confirm, entries, overview, pages, review, settings

VIEWS = [
    overview.overview_views,
    entries.entries_views,
    entries.entry_views,
    review.views,
    overview.agent_views,
    overview.use_views,
    pages.views,
    overview.removed_views,
    settings.views,
    confirm.views,
]
