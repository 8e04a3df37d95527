"""Bringing an entry's links up to date with the code."""

from collections.abc import Iterator, Mapping

from git_pmem.memory.citations import Citation, guess_new_range, spelled_lines, symbol_word
from git_pmem.memory.entry import Entry
from git_pmem.memory.paths import fixed_part, is_exclusion, split_path
from git_pmem.operations.freshness.assessment import CHANGED, GONE, MISSING, MOVED, Assessment, Sign
from git_pmem.repo.code import source_text

Mends = Mapping[str, str]  # details, and what takes the place of each; nothing, if it goes


def mends_for(entry: Entry, assessment: Assessment, root: str, *, is_confirmed: bool) -> Mends:
    """Work out how an entry's links should change.

    Links follow what moved. Only a confirmation also accepts what changed or went.
    """
    places = {sign.citation: sign.now for sign in assessment.of(MOVED)}
    gone = set[str]()
    if is_confirmed:
        gone = {symbol_word(sign.name) for sign in assessment.of(GONE)}
        places |= {sign.citation: new_place(sign, root) for sign in assessment.of(CHANGED)}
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
    details = (mends.get(detail, detail) for detail in entry.details)
    return entry._replace(details=tuple(dict.fromkeys(filter(None, details))))


def new_place(sign: Sign, root: str) -> Citation:
    """Return where changed lines most likely are now.

    If they were deleted, that is the file alone.
    """
    assert sign.citation
    assert sign.now
    text, cited = source_text(root, sign.now.path), sign.citation.lines
    if sign.then and cited and text:
        lines = guess_new_range(sign.then, cited, text)
    else:
        lines = None
    if lines == cited:
        return sign.now
    return sign.now._replace(place=spelled_lines(lines) if lines else "")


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
