"""A request to write one entry, and the entry that results."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from git_pmem.entry.collection import guesses
from git_pmem.entry.entry import (
    BAN_LABELS,
    KINDS,
    LABELS,
    MAX_ID_CHARS,
    STATUSES,
    Entry,
    blob_id,
    canonical_detail,
    label_of,
)
from git_pmem.entry.head import iso_date
from git_pmem.entry.origin import is_origin
from git_pmem.entry.text import one_line
from git_pmem.errors import PmemError, UsageError

VERDICTS = ("superseded", "corrected", "invalidated", "confirmed")
RETIREMENT_LABELS = {*VERDICTS, "superseded-by"} - {"confirmed"}
_SLUG_CHARS = 32
# Only words with one plain meaning: "closed" or "convention" could be either of two.
_SYNONYMS = {
    "kind": {
        "constraint": ("rule", "requirement", "policy", "invariant"),
        "decision": ("choice", "adr"),
        "task": ("todo", "to-do"),
        "bug": ("defect", "error", "failure"),
        "fact": ("gotcha", "pitfall", "caveat", "lesson", "learning", "insight", "note", "tip"),
    },
    "status": {
        "active": ("open", "pending", "todo", "in-progress"),
        "done": ("complete", "completed", "finished"),
        "resolved": ("fixed", "solved"),
        "superseded": ("retired", "obsolete", "replaced"),
    },
}


class Draft(NamedTuple):
    """A request to write one entry. A field left as None keeps the value that the entry has."""

    id: str
    conclusion: str | None = None
    kind: str | None = None
    status: str | None = None
    date: str | None = None
    file: str | None = None
    details: tuple[str, ...] | None = None  # replaces the unlabelled ones
    add_details: tuple[str, ...] = ()
    remove_details: tuple[str, ...] = ()
    clear_details: bool = False
    if_hash: str | None = None
    is_id_derived: bool = False  # so it must not replace an entry that has that id
    folder: str = ""  # where it was typed, if not at the repository's root
    typed_paths: tuple[str, ...] = ()  # those of `add_details` that start in that folder


def revise(current: Entry | None, draft: Draft, today: str) -> Entry:
    """What `draft` makes of `current`. Writing what is already there does not renew the date."""
    base = current or Entry(_valid_id(draft.id), today, "active", "fact", "")
    entry = base._replace(
        conclusion=base.conclusion if draft.conclusion is None else one_line(draft.conclusion),
        kind=choose("kind", draft.kind or base.kind, KINDS),
        status=choose("status", draft.status or base.status, STATUSES),
        details=_revised_details(_without(base, draft.remove_details), draft),
    )
    if not base.is_live and draft.status is None and entry.conclusion != base.conclusion:
        entry = entry._replace(status="active")  # what was retired was the old conclusion
    if entry.is_live and not base.is_live:
        details = [each for each in entry.details if label_of(each) not in RETIREMENT_LABELS]
        entry = entry._replace(details=tuple(details))
    if entry.has_bans and not base.has_bans and entry.kind != "constraint":
        if current or draft.kind:
            raise PmemError("only a constraint can forbid", "give it the kind constraint")
        entry = entry._replace(kind="constraint")
    if not entry.conclusion:
        raise PmemError(
            f"the conclusion of '{draft.id}' is empty", "say in a sentence what is true"
        )
    if draft.date is not None:
        return entry._replace(date=parse_date(draft.date))
    if current and entry.without_digests == current.without_digests:
        return entry
    return entry._replace(date=today)


def stable_id(title: str, key: str) -> str:
    """Make an id from the title's words, in any script, and a digest of `key`."""
    slug = ""
    for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title[:200]).lower()):
        width = _SLUG_CHARS if word.isascii() else _SLUG_CHARS // 2
        if slug and len(slug + word) > width:
            break
        slug += word[:width] + "-"
    return slug + blob_id(key.encode(errors="replace"))[:6]


def labelled(label: str, values: Iterable[str]) -> tuple[str, ...]:
    """Make a detail with this label of each value.

    A ban keeps its spaces for now, so that the write can say that they go.
    """
    details = []
    for value in values:
        text = value if label in BAN_LABELS else one_line(value)
        details.append(f"{label}: {text}")
    if any(one_line(detail) == f"{label}:" for detail in details):
        raise PmemError(f"the value for '{label}' is empty", "give it some text, or leave it out")
    return tuple(details)


def trimmed_bans(draft: Draft) -> Iterator[tuple[str, str]]:
    """The label and the text of each ban that loses spaces at its ends when it is stored."""
    for detail in (*(draft.details or ()), *draft.add_details):
        label, _, text = detail.partition(": ")
        if label in BAN_LABELS and text != text.strip(" \t"):
            yield label, text


def choose(field: str, value: str, choices: tuple[str, ...]) -> str:
    choice = value.strip().lower()
    for meant, synonyms in _SYNONYMS.get(field, {}).items():
        if re.sub("[ _]", "-", choice) in synonyms:
            choice = meant
    if choice not in choices:
        raise UsageError(f"'{value}' is not a {field}", f"use one of {', '.join(choices)}")
    return choice


def parse_date(spelling: str) -> str:
    try:
        return iso_date(spelling)
    except ValueError as cause:
        raise UsageError(str(cause), "give a date such as 2026-10-04") from None


def _valid_id(entry_id: str) -> str:
    if entry_id.split() != [entry_id] or "]" in entry_id or len(entry_id) > MAX_ID_CHARS:
        raise PmemError(
            f"an id has 1 to {MAX_ID_CHARS} characters, and no whitespace or ']'",
            "use a short name such as pool-exhaustion",
        )
    return entry_id


def _without(entry: Entry, unwanted: tuple[str, ...]) -> tuple[str, ...]:
    """Return the entry's details without the unwanted ones.

    Each is given whole, or by its value if only one has that.
    """
    gone = set()
    for text in _cleaned(unwanted):
        by_value = [d for d in entry.details if label_of(d) and d.partition(": ")[2] == text]
        if text not in entry.details and len(by_value) != 1:
            raise PmemError(
                f"'{entry.id}' has {'more than one' if by_value else 'no'} detail '{text}'",
                guesses(text, by_value or entry.details, "read the entry, and give the whole line"),
            )
        gone.add(text if text in entry.details else by_value[0])
    return tuple(detail for detail in entry.details if detail not in gone)


def _revised_details(current: tuple[str, ...], draft: Draft) -> tuple[str, ...]:
    details = [] if draft.clear_details else list(current)
    given = _cleaned(map(_without_bullet, draft.details or ()))
    added = map(_without_bullet, draft.add_details)
    replaced = {None, *map(label_of, given)} - LABELS.keys()  # `Note: new` replaces `Note: old`
    old = [detail for detail in details if label_of(detail) in replaced]
    new = [detail for detail in given if label_of(detail) in replaced]
    if draft.details is not None and old != new:
        repeated = set(given)
        details = given + [d for d in details if label_of(d) not in replaced and d not in repeated]
    present = set(details)
    details += [detail for detail in _cleaned([*given, *added]) if detail not in present]
    # An entry keeps its origin through any rewrite, and has one.
    origins = [each for each in current if is_origin(each)]
    if origins:
        details = [each for each in details if each in origins or not is_origin(each)]
        details += [each for each in origins if each not in details]
    return tuple(details)


def path_in(detail: str) -> str | None:
    """The value of a `path` detail, however its label was typed."""
    label, _, value = canonical_detail(one_line(_without_bullet(detail))).partition(": ")
    return value if label == "path" else None


def _without_bullet(detail: str) -> str:
    """Remove the list marker from a pasted, labelled line. In other text a dash may be meant."""
    match = re.fullmatch(r"(?:[-*+•]|\d{1,9}[.)]) +(.+)", one_line(detail))
    if match and label_of(canonical_detail(match[1])) in LABELS:
        return match[1]
    return detail


def _cleaned(details: Iterable[str]) -> list[str]:
    lines = filter(None, map(one_line, details))
    return list(dict.fromkeys(map(canonical_detail, lines)))
