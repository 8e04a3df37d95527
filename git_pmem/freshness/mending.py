"""Bringing an entry's links and digests up to date with the code."""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress

from git_pmem.entry.claims import (
    CONCLUSION,
    SYMBOL,
    Citation,
    FileLines,
    digests_of,
    likeliest_range,
    spelled_lines,
    subjects,
    symbol_word,
    with_digests,
)
from git_pmem.entry.collection import Located
from git_pmem.entry.entry import Entry
from git_pmem.entry.origin import with_origin
from git_pmem.entry.paths import fixed_part, is_exclusion, split_path, tied_paths
from git_pmem.entry.text import text_digest
from git_pmem.errors import PmemError
from git_pmem.freshness.assess import assess
from git_pmem.freshness.assessment import AGED, CHANGED, GONE, MISSING, MOVED, Assessment, Sign
from git_pmem.freshness.code import Checkout, Definitions, in_files
from git_pmem.freshness.names import NameFinder, anywhere
from git_pmem.git.files import decoded_source, source_text
from git_pmem.git.objects import earlier_versions
from git_pmem.git.run import Git
from git_pmem.store.layers import Layer

Mends = Mapping[str, str]  # details, and what takes the place of each; nothing, if it goes


def mends_for(entry: Entry, assessment: Assessment, git: Git, *, is_confirmed: bool) -> Mends:
    """Work out how an entry's links should change.

    Links follow what moved. Only a confirmation also accepts what changed or went.
    """
    places = {sign.citation: sign.now for sign in assessment.of(MOVED)}
    gone = set[str]()
    if is_confirmed:
        gone = {symbol_word(sign.name) for sign in assessment.of(GONE)}
        for sign in assessment.of(CHANGED):
            if sign.citation:
                places[sign.citation] = then_and_now(entry, assessment, sign, git)[1]
        if not entry.is_enforced:  # a ban also holds for a file that is yet to come
            places |= dict.fromkeys((sign.citation for sign in assessment.of(MISSING)), None)

    mends = {f"symbol: {v}": "" for v in entry.values("symbol") if symbol_word(v) in gone}
    included = [value for value in entry.values("path") if not is_exclusion(value)]
    for value in included:
        old = Citation(*split_path(value))
        new = places.get(old, old)
        if new and new.symbol and symbol_word(new.symbol) in gone:
            new = new._replace(place="")
        if new != old:
            mends[f"path: {value}"] = f"path: {new}" if new else ""
    if included and all(mends.get(f"path: {value}") == "" for value in included):
        if entry.kind == "constraint":  # with no path it would hold everywhere, so it keeps them
            mends = {old: new for old, new in mends.items() if not old.startswith("path: ")}
        else:  # `!` paths that were left alone would tie it to every other file
            mends |= {f"path: {value}": "" for value in entry.values("path")}
    return mends | _followed_exclusions(entry, assessment)


def mended(entry: Entry, mends: Mends) -> Entry:
    """Return the entry with its links changed. A digest goes along with its citation."""
    stored = digests_of(entry)
    digests = dict(stored)
    for old, new in mends.items():
        if new and old.startswith("path: ") and _cited_by(old) in stored:
            digests[_cited_by(new)] = stored[_cited_by(old)]
    details = []
    for detail in entry.details:
        replacement = mends.get(detail, detail)
        if replacement and replacement not in details:
            details.append(replacement)
    return with_digests(entry._replace(details=tuple(details)), digests)


def followed(entry: Entry, assessment: Assessment, git: Git) -> Entry:
    """Follow what moved, and add the digests that the entry lacks where the code is the same."""
    mends = mends_for(entry, assessment, git, is_confirmed=False)
    if assessment.of(GONE):  # with digests, the names in its text would no longer be checked
        return mended(entry, mends)
    digests = digests_of(entry)
    differing = {str(sign.citation or sign.name) for sign in assessment.of(CHANGED, AGED)}
    # A citation that is rewritten would lose its commit, and so must keep what that had.
    differing -= {str(sign.citation) for sign in assessment.of(MOVED)}
    for name, digest in assessment.recovered.items():
        if name not in differing:
            digests[name] = [digest]
    return mended(with_digests(entry, digests), mends)


def then_and_now(
    entry: Entry, assessment: Assessment, sign: Sign, git: Git
) -> tuple[list[str] | None, Citation]:
    """Return cited lines as they were, if git still has them, and where they likely are now.

    If they were deleted, that is the file alone.
    """
    assert sign.citation
    assert sign.now
    name, cited = str(sign.citation), sign.citation.lines
    assert cited
    digests = digests_of(entry).get(name) or [assessment.recovered[name]]
    lines = (source_text(git.directory, sign.now.path) or "").removesuffix("\n").split("\n")
    then, now = None, cited if cited.start <= len(lines) else None
    with closing(earlier_versions(git, sign.citation.path)) as versions:
        for content in versions:
            text = decoded_source(content)
            found = FileLines(text).find(cited, digests)
            if found:
                earlier = text.removesuffix("\n").split("\n")
                then = earlier[found.start - 1 : found.stop - 1]
                now = likeliest_range(earlier, found, lines)
                break
    if now == cited:
        return then, sign.now
    return then, sign.now._replace(place=spelled_lines(now) if now else "")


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
                    continue
                found = in_files(checkout, name, tied_paths(entry))
                own[name] = _single(found)
                if not found:
                    elsewhere.append((own, name, tied_paths(entry)))
            entries.append(entry)
            digests.append(own)

        finder = NameFinder(checkout)
        finder.search({symbol_word(name) for _, name, _ in elsewhere})
        for own, name, paths in elsewhere:
            with suppress(PmemError):  # not all of the code is here, so it gets none
                own[name] = _single(anywhere(checkout, finder, name, paths))
    return list(map(with_digests, entries, digests))


def _cited_by(detail: str) -> str:
    return str(Citation(*split_path(detail.removeprefix("path: "))))


def _followed_exclusions(entry: Entry, assessment: Assessment) -> dict[str, str]:
    """A `!` path goes along with the folder that it is in."""
    mends = {}
    for sign in assessment.of(MOVED):
        if not sign.citation or not sign.now:
            continue
        old, new = fixed_part(sign.citation.path), fixed_part(sign.now.path)
        for value in entry.values("path"):
            path = split_path(value)[0]
            if is_exclusion(value) and path.startswith(f"!{old}/") and old != new:
                mends[f"path: {value}"] = f"path: !{new}{path.removeprefix(f'!{old}')}"
    return mends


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
    stored = set(with_origin(old, None).details) - set(old.without_digests.details)
    return new._replace(details=tuple(detail for detail in new.details if detail not in stored))


def _has_new_evidence(old: Entry, new: Entry) -> bool:
    return not set(new.values("verified")) <= set(old.values("verified"))


def _single(found: Definitions) -> list[str]:
    return [found[0][1]] if len(found) == 1 else []
