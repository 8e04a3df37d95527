"""One note as an entry: its conclusion, its details, and its kind."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_pmem.entry.draft import stable_id
from git_pmem.entry.entry import Entry
from git_pmem.importers.items import CONCLUSION_CHARS, first_sentence, made_entry
from git_pmem.importers.markdown import words
from git_pmem.importers.markdown.outline import Piece
from git_pmem.importers.markdown.statement import AND_MORE, Line, flat, statement_of
from git_pmem.importers.markdown.status import is_known, own_states, says, standing_of
from git_pmem.importers.markdown.words import BOX, DECISION, FIX, RULE, SUMMARY, bare, dated
from git_pmem.store.disk import today

_OUR_LABELS = {"symptom": "symptom", "cause": "cause", "tried": "tried", FIX: "change"}
_HEADING_CHARS, _LEAST_ROOM = 200, 160


class Context(NamedTuple):
    """What a note takes from the file and the headings above it."""

    kind: str  # of the items of a list here
    date: str | None = None
    given: str = ""  # the kind of every note in the file, where its store says so
    topics: tuple[str, ...] = ()
    title: str = ""  # of the file
    globs: tuple[str, ...] = ()
    request: str = ""  # when the file applies, if only on request
    is_among_rules: bool = False  # in a file that a host always loads, or under `Rules`
    lead: Piece | None = None  # such as `Do not:`, which goes with each item of its list
    is_section: bool = False  # the note is all that stayed together under a heading

    def under(self, heading: str, level: int = 0, lead: Piece | None = None) -> "Context":
        date, text = dated(heading)
        own = self._replace(date=date or self.date, lead=lead)
        if not text:
            return own
        kind = words.kind_under(text, self.is_among_rules and level != 1)
        if self.request:
            kind = "fact"
        elif not kind:  # any other heading may be about one thing, with a list of its details
            is_kept = lead or level == 1 or is_known([text]) or self.given in ("task", "constraint")
            kind = self.kind if is_kept else "fact"
        own = own._replace(kind=kind, is_among_rules=self.is_among_rules or kind == "constraint")
        return own._replace(title=text) if level == 1 else own._replace(topics=(*self.topics, text))

    @property
    def headings(self) -> str:
        """Any heading may turn a line's sense, as `Out of scope` does, so all of them stay."""
        texts = [bare(each)[:_HEADING_CHARS] for each in (self.title, *self.topics)]
        return " / ".join(text for text in texts if not re.fullmatch(words.MERE_LABEL, text))

    @property
    def prefix(self) -> str:
        scope = f"For {', '.join(f'`{glob}`' for glob in self.globs)}" if self.globs else ""
        parts = (self.request[:_HEADING_CHARS], scope, self.headings)
        return "".join(f"{_unbroken(part)}: " for part in parts if part)


class Note(NamedTuple):
    title: str  # a record's heading, or a bullet's own text
    lines: Sequence[Line]
    is_record: bool = False
    is_whole_file: bool = False


def note_entry(note: Note, context: Context) -> tuple[Entry, str]:
    """The entry, and why it needs wording. Its conclusion is empty if the note states nothing."""
    box = re.match(BOX, note.title)
    date, title = dated(note.title[box.end() :] if box else note.title)
    if note.is_record and words.name_in(title):
        context = context._replace(title="")  # that of a log, which its records do not need
    room = max(_LEAST_ROOM, CONCLUSION_CHARS - len(context.prefix + title + AND_MORE) - 2)
    role, answer = _answer(note, room)
    states = own_states(note.lines)
    kind = "task" if box else _kind(note._replace(title=title), context, role, answer, states)
    statement = _statement(note._replace(title=title), answer, kind, room)
    standing, kind, status = standing_of(states, title, context.topics, kind, note.is_record)
    if box and box[1] != " ":
        status = "done"
    elif kind == "bug" and role == FIX and status == "active" and not states:
        status = "resolved"

    details = list(_details(note, statement, role))
    details += [f"path: {glob}" for glob in context.globs]
    details += [f"tag: {bare(topic)}" for topic in context.topics]
    date = date or next(filter(None, map(_date_in, note.lines)), context.date or today())
    opening = title or statement or "".join(context.topics[-1:])
    entry_id = stable_id(opening, f"{context.date} {context.prefix}{opening}")
    text = statement and standing + context.prefix + statement

    is_whole = context.is_section or (note.is_record and kind == "fact") or note.is_whole_file
    doubt = ""
    if context.request:
        doubt = "it applies only on request"
    elif states and not is_known(states) and kind == "decision":
        doubt = "its status was not understood, so it is taken to be in force"
    elif AND_MORE in statement or (is_whole and not role and kind != "constraint"):
        doubt = "its conclusion is only the start of a section or record"
    elif re.match(words.REFERS_BACK, statement) or words.word_count(answer or statement) < 3:
        doubt = "its conclusion may not make sense alone"
    elif kind == "constraint" and not words.is_order(text):
        doubt = "it is a constraint only by where it stands, and may not be a rule"
    elif note.is_record and kind in ("bug", "fact") and (not answer or answer.startswith("`")):
        doubt = "its conclusion has no more than a title or commands"
    return made_entry(entry_id, date, status, kind, text, details), doubt


def _answer(note: Note, room: int) -> tuple[str, str]:
    """Find the part that the note labels as its point. Return its role and its text."""
    others = (FIX, RULE) if note.is_whole_file else (RULE, FIX)
    for role in (DECISION, *others, SUMMARY, words.ADVICE):
        lines = [line.without_its_role() for line in note.lines if line.role == role]
        if answer := statement_of(lines, room):
            return role, answer
    return "", ""


def _kind(note: Note, context: Context, role: str, answer: str, states: list[str]) -> str:
    roles = {line.role for line in note.lines}
    name = words.name_in(note.title)
    if role == DECISION or re.match(r"(?i)(?:ADR|DEC|D)\W?\d", name):
        return "decision"
    if roles & {"problem", "symptom", "cause"} and role != RULE:
        is_stated = says(f"{words.UNSOLVED}|{words.FINISHED}", states)
        if is_stated or (role == FIX and not states):
            return "bug"
    if note.is_record and states and "why" in roles:
        return "decision"
    if context.request or not (note.is_record or role):
        return context.kind
    if context.kind == "decision" and not role:
        return "decision"
    rule = first_sentence(answer) if role == RULE else ""
    if words.is_order(note.title, context.is_among_rules) or (rule and context.is_among_rules):
        return "constraint"
    if words.is_order(rule) and not note.is_whole_file:
        return "constraint"
    return context.given or ("bug" if context.kind == "bug" else "fact")


def _statement(note: Note, answer: str, kind: str, room: int) -> str:
    """The title, with the note's point or else its first statement."""
    title, body = note.title, [line for line in note.lines if not _is_metadata(line)]
    if note.is_record:
        title = re.sub(r"^\[([^\]]+)\] *(?:\w+$)?", r"\1 ", title).strip()
        title = title if note.is_whole_file else bare(title)
        title = "" if re.fullmatch(words.MERE_LABEL, title) else title
    if answer and not title and kind != "decision" and body[0].role not in words.ANSWERS:
        title = first_sentence(statement_of(body[:1], room))  # what went wrong
    says_it = kind == "constraint" or (kind == "decision" and words.word_count(title) > 2)
    if not answer and (not title or (note.is_record and not says_it)):
        findings = [line for line in body if line.role not in ("symptom", "tried")]
        answer = statement_of(findings or body, room)
    if answer:
        return ": ".join(filter(None, (_unbroken(title), answer)))
    return "" if note.is_record and words.word_count(title) < 3 and not says_it else title


def _unbroken(heading: str) -> str:
    """Take the sentence ends out, so that a long conclusion is never cut within its headings."""
    return re.sub(r"(?<=[^\W\d]{3})[.!] |[。！]", "; ", heading.rstrip(":：.。 "))


def _is_metadata(line: Line) -> bool:
    date, rest = dated(words.split_label(line.text)[1])
    return line.role in words.METADATA or bool(date and not rest)


def _details(note: Note, statement: str, role: str) -> Iterator[str]:
    for line in note.lines:
        text = flat(line.piece, line.text)
        is_said = line.role == role and text.rstrip(".。:： ") in statement
        if is_said or (_date_in(line) and ":" not in text):
            continue
        if line.role in ("path", "tag") and len(line.labels) == 1 and not line.piece.children:
            yield from (f"{line.role}: {each.strip('` ')}" for each in re.split("[,，、]", text))
        elif line.role in _OUR_LABELS:
            yield f"{_OUR_LABELS[line.role]}: {line.without_its_role()}"
        else:
            yield str(line)


def _date_in(line: Line) -> str | None:
    date, rest = dated(line.text) if line.role == "date" else (None, "")
    return None if rest else date
