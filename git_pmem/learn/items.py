"""What the brief lists, in an order that no write changes. Users' text is masked and quoted."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from git_pmem.entry.entry import Entry, blob_id
from git_pmem.entry.origin import OUTSIDE, Origin, needs_wording, origin_of
from git_pmem.entry.text import count, escape, shell_word
from git_pmem.learn.past import Past, Said
from git_pmem.recall.select import answer_to
from git_pmem.rules.credentials import redact
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.words.symptoms import without_secrets

MARK = "[0-3][0-9a-f]*"
IMPORTS, ERRORS, TURNS = "1", "2", "3"  # how the marks of each section start
_ENTRY_BYTES, _TURN_BYTES, _QUOTED_LINES = 3000, 1500, 50
_TIME_DIGITS = 14


class Item(NamedTuple):
    mark: str  # its place in the order
    section: str
    render: Callable[[], str]  # most items are on other pages


def all_items(snapshots: Sequence[Snapshot], past: Past) -> list[Item]:
    items = []
    for layer, entry, origin in entries_to_word(snapshots):
        mark = IMPORTS + _digest(origin.file)[:4] + _digest(f"{layer.name} {entry.id}")
        items.append(Item(mark, "Imported entries", partial(_imported, layer, entry, origin)))
    for symptom, conversations in past.recurring_errors().items():
        if not answer_to(snapshots, symptom):
            render = partial(_error, symptom, conversations)
            items.append(Item(ERRORS + _digest(symptom), "Recurring errors", render))
    for said in past.turns.values():
        mark = TURNS + _newest_first(said.first_time) + _digest(said.text)
        items.append(Item(mark, "The user's turns", partial(_turn, said)))
    return sorted(items, key=lambda item: item.mark)


def entries_to_word(snapshots: Sequence[Snapshot]) -> list[tuple[Layer, Entry, Origin]]:
    found = []
    for snapshot in snapshots:
        if snapshot.layer.is_read_only:
            continue
        for located in snapshot.catalogue.everything():
            origin = origin_of(located.entry)
            if origin and needs_wording(located.entry):
                found.append((snapshot.layer, located.entry, origin))
    return found


def _imported(layer: Layer, entry: Entry, origin: Origin) -> str:
    source = origin.place
    if origin.file.startswith(OUTSIDE):
        source += " (outside the repository)"
    lines = [f"source: {source}", f"conclusion: {entry.conclusion}"]
    lines += [f"- {detail}" for detail in entry.without_digests.details]
    title = f"Entry {shell_word(entry.id)} ({entry.kind}, {entry.status})"
    if layer.flag:
        title += f", only with{layer.flag}"
    return escape(title) + "\n" + _quoted(redact("\n".join(lines)), _ENTRY_BYTES)


def _error(symptom: str, conversations: int) -> str:
    return f"In {count(conversations, 'conversation')}\n{_quoted(symptom, _TURN_BYTES)}"


def _turn(said: Said) -> str:
    title = "Said once" if said.times == 1 else f"Said {said.times:,} times"
    if day := re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", said.last_time):
        title += f", {'on' if said.times == 1 else 'last on'} {day[0]}"
    return f"{title}\n{_quoted(without_secrets(said.text), _TURN_BYTES)}"


def _quoted(text: str, max_bytes: int) -> str:
    lines = [f"> {escape(line)}" for line in text.splitlines() if line.strip()]
    whole = "\n".join(lines)
    shown = "\n".join(lines[:_QUOTED_LINES]).encode()[:max_bytes].decode(errors="ignore")
    return whole if shown == whole else f"{shown.rstrip()}\n(cut short)"


def _digest(text: str) -> str:
    return blob_id(text.encode(errors="replace"))[:10]


def _newest_first(time: str) -> str:
    """So that what the user says while the brief is being read comes before every mark."""
    digits = re.sub("[^0-9]", "", time)[:_TIME_DIGITS].ljust(_TIME_DIGITS, "0")
    return digits.translate(str.maketrans("0123456789", "9876543210"))
