"""The text that a model gets: as many conclusions as fit, and an exact count of the rest."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from git_pmem.memory.entry import Entry
from git_pmem.memory.headline import headline
from git_pmem.memory.text import count, count_entries

_ACTIVE_RANKS = {"constraint": 0, "task": 1, "bug": 1, "decision": 2, "fact": 3}
_LAST_RANK = 4


class Budget(NamedTuple):
    chars: int
    tokens: float

    def less(self, text: str) -> "Budget":
        return Budget(self.chars - len(text), self.tokens - estimate_tokens(text))

    def within(self, chars: int) -> "Budget":
        return Budget(min(self.chars, chars), self.tokens)

    @property
    def is_overdrawn(self) -> bool:
        return self.chars < 0 or self.tokens < 0


class Section(NamedTuple):
    layer: str  # "project" or "global"
    entries: Sequence[Entry]
    budget: Budget
    unreadable: int = 0  # places in the files that could not be read
    missing: Mapping[str, str] = {}  # by id, a path that is gone
    page_lines: Sequence[str] = ()
    pages: int = 0  # in all, listed or not


class Summary(NamedTuple):
    text: str
    included: list[str]
    omitted_ids: list[str]


def estimate_tokens(text: str) -> float:
    """One for each code point from U+2E80 up, one for four others."""
    wide = 0 if text.isascii() else len([c for c in text if c >= "\u2e80"])
    return wide + (len(text) - wide) / 4


def by_priority(entries: Iterable[Entry]) -> list[Entry]:
    """The live entries, the most binding first; then the newest; then by id."""
    ordered = sorted((entry for entry in entries if entry.is_live), key=lambda entry: entry.id)
    ordered.sort(key=lambda entry: entry.date, reverse=True)
    ordered.sort(key=_rank)
    return ordered


def summarize(sections: Sequence[Section], max_chars: int | None = None) -> Summary:
    """The sections in order. `max_chars` bounds them together, and earlier ones choose first."""
    sections = [section._replace(entries=by_priority(section.entries)) for section in sections]
    sections = [
        section for section in sections if section.entries or section.unreadable or section.pages
    ]
    text, included, omitted = "", [], []
    for index, section in enumerate(sections):
        gap = "\n" if text else ""
        budget = section.budget
        if max_chars is not None:
            room = max_chars - len(text + gap)
            # Leave later sections the room to say what they omit, if this one can spare it.
            reserve = sum(len(_frame(later)) + 1 for later in sections[index + 1 :])
            budget = budget.within(
                room - reserve if room - reserve >= len(_frame(section)) else room
            )
        part = _fill(section, budget)
        text += gap + part.text if part.text else ""
        included += part.included
        omitted += part.omitted_ids
    return Summary(text, included, omitted)


def _fill(section: Section, budget: Budget) -> Summary:
    """Pages come after the constraints and open work. Their rows have no id."""
    rows = [(e.id, headline(e, section.missing.get(e.id))) for e in section.entries]
    urgent = sum(entry.is_protected for entry in section.entries)
    rows[urgent:urgent] = [("", line) for line in section.page_lines]
    whole = _written(section, rows)
    if not budget.less(whole.text).is_overdrawn:
        return whole

    budget = budget.less(_frame(section))
    if budget.is_overdrawn:
        return Summary("", [], whole.included)
    kept = []
    for row in rows:
        if not (rest := budget.less(row[1])).is_overdrawn:
            budget = rest
            kept.append(row)
    return _written(section, kept)


def _written(section: Section, rows: list[tuple[str, str]]) -> Summary:
    included = [entry_id for entry_id, _ in rows if entry_id]
    omitted = Counter(entry.id for entry in section.entries) - Counter(included)
    footer = _footer(section, omitted.total(), section.pages - len(rows) + len(included))
    text = _heading(section) + "".join(line for _, line in rows) + footer
    return Summary(text, included, list(omitted.elements()))


def _rank(entry: Entry) -> int:
    return _ACTIVE_RANKS.get(entry.kind, _LAST_RANK) if entry.status == "active" else _LAST_RANK


def _frame(section: Section) -> str:
    """The heading and the longest footer that the section can need."""
    return _heading(section) + _footer(section, len(section.entries), section.pages)


def _heading(section: Section) -> str:
    return f"## {section.layer.capitalize()} memory\n"


def _footer(section: Section, omitted: int, unlisted: int) -> str:
    flag = " --global" if section.layer == "global" else ""
    text = f"End of {section.layer} memory: {count_entries(omitted)} omitted."
    text += f" Read all with `git pmem read{flag}`." if omitted else ""
    if unlisted:
        text += f" {count(unlisted, 'page')} not listed: `git pmem page list{flag}`."
    if section.unreadable:
        places = count(section.unreadable, "place")
        text += f" {places} could not be read: run `git pmem check{flag}`."
    return text + "\n"
