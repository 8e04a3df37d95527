"""What the memory has been used for, and the errors that keep coming back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from git_pmem.entry.text import text_digest
from git_pmem.store.cache import Memo
from git_pmem.store.events import (
    CONFIRMED,
    READ,
    REFUSED,
    ErrorHistory,
    conversation_key,
    record_error,
    replace_texts,
    sightings,
    totals,
)
from git_pmem.store.settings import AUDIT
from git_pmem.store.snapshot import Snapshot

_CONVERSATIONS = 3  # from which an error recurs
_AT_START, _TRIED_AT_START = 3, 20


class RecurringError(NamedTuple):
    text: str
    conversations: int
    id: str | None  # of the entry that answers it now


class EntryUse(NamedTuple):
    id: str
    told: int
    last_told: str | None
    by_event: dict[str, int]  # start, prompt, edit, error or tool
    read: int  # after it was first told
    confirmed: int
    refused: int  # edits, commands and commits
    conclusion: str


class ConversationCost(NamedTuple):
    time: str  # when it was first told something
    chars: int


class Usage(NamedTuple):
    entries: list[EntryUse]  # every live one, the most told first
    errors: list[RecurringError]  # the most frequent first
    conversations: list[ConversationCost]  # the newest first

    @property
    def median_chars(self) -> int:
        from statistics import median  # too slow to load for the start text

        return round(median([each.chars for each in self.conversations] or [0]))

    @property
    def refusing(self) -> list[EntryUse]:
        """The rules that have refused something, the busiest first."""
        return sorted((each for each in self.entries if each.refused), key=lambda e: -e.refused)

    @property
    def conclusions(self) -> dict[str, str]:
        return {each.id: each.conclusion for each in self.entries}

    def as_json(self) -> dict[str, object]:
        parts: dict[str, object] = {}
        for name, rows in self._asdict().items():
            parts[name] = [row._asdict() for row in rows]
        return parts


def usage(snapshots: Sequence[Snapshot]) -> Usage:
    """Count how each entry has been used. `snapshots` starts with the project's."""
    counted = totals(snapshots[0].layer)
    live: dict[str, str] = {}
    for snapshot in snapshots:
        for card in snapshot.catalogue.cards:
            if card.is_live:
                live.setdefault(card.id, card.conclusion)
    entries = []
    for entry_id, conclusion in live.items():
        use = counted.entries.get(entry_id, {})
        by_event = use.get("by_event", {})
        told, read, confirmed = sum(by_event.values()), use.get(READ, 0), use.get(CONFIRMED, 0)
        last_told, refused = use.get("last_told"), use.get(REFUSED, 0)
        counts = told, last_told, by_event, read, confirmed, refused
        entries.append(EntryUse(entry_id, *counts, conclusion))
    entries.sort(key=lambda entry: (-entry.told, entry.id))
    costs = [ConversationCost(**each) for each in reversed(counted.conversations.values())]
    costs.sort(key=lambda cost: cost.time, reverse=True)
    return Usage(entries, recurring_errors(snapshots), costs)


def recurring_errors(
    snapshots: Sequence[Snapshot], at_most: int | None = None
) -> list[RecurringError]:
    """Return the errors that keep coming back, the most frequent first."""
    seen = _by_symptom(snapshots[0].layer.git.directory)
    recurring = [each for each in seen if len(each.conversations) >= _CONVERSATIONS]
    recurring = sorted(recurring, key=lambda each: -len(each.conversations))[:at_most]
    ids = _answers(snapshots, [each.text for each in recurring])
    return [RecurringError(e.text, len(e.conversations), ids[e.text] or None) for e in recurring]


def lessons_for_start(snapshots: Sequence[Snapshot]) -> list[str]:
    """The ids of the entries that answer the most frequent errors."""
    first = snapshots[0]
    if first.source is not first.layer.folder or not first.layer.personal()[AUDIT]:
        return []
    errors = recurring_errors(snapshots, _TRIED_AT_START)
    return list(dict.fromkeys(error.id for error in errors if error.id))[:_AT_START]


def note_failure(
    snapshots: Sequence[Snapshot], session: str, errors: Mapping[str, str], *, may_ask: bool
) -> RecurringError | None:
    """Record the errors of one output, and return the one whose lesson should be asked for."""
    layer, conversation = snapshots[0].layer, conversation_key(session)
    if not errors or not layer.personal()[AUDIT]:
        return None
    from git_pmem.words.symptoms import as_symptom, is_recognisable

    root = layer.git.directory
    # A digest of the whole line would let a weak password be guessed.
    lines = {text_digest(as_symptom(error)): line for error, line in errors.items()}
    seen = sightings(root, lines)
    new = [d for d in lines if d not in seen or conversation not in seen[d].conversations]
    if new:
        record_error(root, conversation, dict.fromkeys(new, ""))
        seen = sightings(root, lines)  # with what hooks beside this one have added
    recurring = [d for d in lines if d in seen and len(seen[d].conversations) >= _CONVERSATIONS]
    open_ones = [d for d in recurring if conversation not in seen[d].answered]
    if not open_ones or (not may_ask and all(seen[d].text for d in open_ones)):
        return None

    texts = {}
    for digest in open_ones:
        symptom = as_symptom(lines[digest])
        if is_recognisable(symptom):
            texts[digest] = symptom
    if not texts:
        return None
    record_error(root, conversation, texts, is_answered=may_ask)
    if not may_ask or len(open_ones) < len(recurring):  # another line of it had the response
        return None
    if any(_answers(snapshots, list(texts.values())).values()):
        return None
    commonest = max(texts, key=lambda digest: len(seen[digest].conversations))
    return RecurringError(texts[commonest], len(seen[commonest].conversations), None)


def _by_symptom(root: str) -> list[ErrorHistory]:
    """The errors that have a text. Whatever a stored text should not hold is erased."""
    seen = [each for each in sightings(root).values() if each.text]
    if not seen:
        return []
    from git_pmem.words.symptoms import as_symptom

    symptoms = {each.text: as_symptom(each.text) for each in seen}
    if any(text != symptom for text, symptom in symptoms.items()):
        replace_texts(root, as_symptom)
        memo = Memo(root, "answers")
        memo.put("ids", {})
        memo.save()
    merged: dict[str, ErrorHistory] = {}
    for each in seen:
        each.text = symptoms[each.text]
        merged.setdefault(each.text, each).conversations |= each.conversations
    return list(merged.values())


def _answers(snapshots: Sequence[Snapshot], texts: list[str]) -> dict[str, str]:
    """Return the id of the entry that answers each error, or an empty one.

    The answers are cached until any entry changes.
    """
    if not texts:
        return {}
    versions = []
    for snapshot in snapshots:
        for segment in snapshot.catalogue.segments:
            versions.append((list(segment.batch.checksums), sorted(segment.absent)))
    memo = Memo(snapshots[0].layer.git.directory, "answers", text_digest(repr(versions)))
    known: dict[str, str] = memo.get("ids") or {}
    missing = [text for text in texts if text not in known]
    if missing:
        from git_pmem.recall.select import answer_to

        known = known | {text: answer_to(snapshots, text) for text in missing}
        memo.put("ids", known)
        memo.save()
    return {text: known[text] for text in texts}
