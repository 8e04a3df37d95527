"""Bringing an entry's links up to date with the code."""

from collections.abc import Iterator, Mapping
from contextlib import closing

from git_pmem.memory.citations import Citation, likeliest_range, spelled_lines, symbol_word
from git_pmem.memory.digests import FileLines, digests_of, with_digests
from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import fixed_part, is_exclusion, split_path
from git_pmem.operations.freshness.assessment import (
    AGED,
    CHANGED,
    GONE,
    MISSING,
    MOVED,
    Assessment,
    Sign,
)
from git_pmem.repo.code import decoded_source, source_text
from git_pmem.repo.objects import earlier_versions
from git_pmem.repo.program import Git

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
    return mends | dict(_followed_exclusions(entry, assessment))


def mended(entry: Entry, mends: Mends) -> Entry:
    """Return the entry with its links changed. A digest goes along with its citation."""
    digests = digests_of(entry)
    for old, new in mends.items():
        old_name, new_name = (str(Citation(*split_path(d[len("path: ") :]))) for d in (old, new))
        if old.startswith("path: ") and new and old_name in digests_of(entry):
            digests[new_name] = digests_of(entry)[old_name]
    details = (mends.get(detail, detail) for detail in entry.details)
    return with_digests(
        entry._replace(details=tuple(dict.fromkeys(filter(None, details)))), digests
    )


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
            if found := FileLines(text).find(cited, digests):
                earlier = text.removesuffix("\n").split("\n")
                then = earlier[found.start - 1 : found.stop - 1]
                now = likeliest_range(earlier, found, lines)
                break
    if now == cited:
        return then, sign.now
    return then, sign.now._replace(place=spelled_lines(now) if now else "")


def _followed_exclusions(entry: Entry, assessment: Assessment) -> Iterator[tuple[str, str]]:
    """Return the `!` paths that must follow a moved folder.

    A `!` path goes along with the folder that it is in.
    """
    for sign in assessment.of(MOVED):
        if sign.citation and sign.now:
            old, new = fixed_part(sign.citation.path), fixed_part(sign.now.path)
            for value in filter(is_exclusion, entry.values("path")):
                if (path := split_path(value)[0]).startswith(f"!{old}/") and old != new:
                    yield f"path: {value}", f"path: !{new}{path.removeprefix(f'!{old}')}"
