"""Giving written entries the digests of the code that they cite."""

from collections.abc import Sequence
from contextlib import closing, suppress

from git_pmem.errors import PmemError
from git_pmem.memory.citations import Citation, symbol_word
from git_pmem.memory.collection import Located
from git_pmem.memory.digests import (
    CONCLUSION,
    SYMBOL,
    digests_of,
    subjects,
    text_digest,
    with_digests,
)
from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import split_path, tied_paths
from git_pmem.operations.freshness import symbols
from git_pmem.operations.freshness.assess import assess
from git_pmem.operations.freshness.checkout import Checkout
from git_pmem.operations.freshness.mending import mended, mends_for
from git_pmem.operations.freshness.names import NameFinder
from git_pmem.store.layer import Layer


def stamped(layer: Layer, pairs: Sequence[tuple[Located | None, Entry]]) -> list[Entry]:
    """Return the written entries with their digests, given each as it was and as it is now."""
    entries, digests, elsewhere = [], [], []
    with closing(Checkout(layer.git)) as checkout:
        for stored, entry in pairs:
            old = stored and stored.entry
            if stored and layer.is_about_this_code and _has_new_evidence(stored.entry, entry):
                # Evidence is for the lines that the entry has cited, wherever they now are.
                [assessment] = assess(layer, [stored])
                entry = _without_own_digests(stored.entry, entry)
                entry = mended(entry, mends_for(entry, assessment, layer.git, is_confirmed=False))
            own, due = _kept_and_due(old, entry)
            for name, kind in due.items() if layer.is_about_this_code else ():
                if kind != SYMBOL:
                    digest = checkout.digest(Citation(*split_path(name)))
                    own[name] = [digest] if digest else []
                elif found := symbols.in_files(checkout, name, tied_paths(entry)):
                    own[name] = _single(found)
                else:
                    own[name] = []
                    elsewhere.append((own, name, tied_paths(entry)))
            entries.append(entry)
            digests.append(own)

        finder = NameFinder(checkout)
        finder.search({symbol_word(name) for _, name, _ in elsewhere})
        for own, name, paths in elsewhere:
            with suppress(PmemError):  # not all of the code is here, so it gets none
                own[name] = _single(symbols.anywhere(checkout, finder, name, paths))
    return list(map(with_digests, entries, digests))


def _kept_and_due(old: Entry | None, new: Entry) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The digests that an entry keeps, and the subjects that need one from today's code."""
    had, given = digests_of(old) if old else {}, digests_of(new)
    # What `read --json` printed comes back with digests of its own.
    brought = {name: values for name, values in given.items() if values != had.get(name)}
    kept, earlier = had | brought, subjects(old) if old else {}
    if old and _has_new_evidence(old, new):
        earlier = {}
        if CONCLUSION not in brought:
            kept.pop(CONCLUSION, None)
    elif old and old.conclusion != new.conclusion:
        kept.setdefault(CONCLUSION, [text_digest(old.conclusion)])
    if old and old.status != new.status == "active":  # it is open again, in today's code
        earlier = {name: kind for name, kind in earlier.items() if kind != SYMBOL}
    due = subjects(new)
    return kept, {name: due[name] for name in due if name not in earlier and name not in brought}


def _without_own_digests(old: Entry, new: Entry) -> Entry:
    stored = set(old.details) - set(old.without_digests.details)
    return new._replace(details=tuple(detail for detail in new.details if detail not in stored))


def _has_new_evidence(old: Entry, new: Entry) -> bool:
    return not set(new.values("verified")) <= set(old.values("verified"))


def _single(found: symbols.Definitions) -> list[str]:
    return [found[0][1]] if len(found) == 1 else []
