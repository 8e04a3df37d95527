"""One note as an entry: its conclusion, its details, and its kind and status."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from git_pmem.entry.draft import stable_id
from git_pmem.entry.entry import Entry
from git_pmem.importers.items import first_sentence, made_entry
from git_pmem.importers.markdown import words
from git_pmem.importers.markdown.shapes import BOX, REFERS_BACK
from git_pmem.importers.markdown.statement import AND_MORE, Line, flat, statement_of
from git_pmem.importers.markdown.words import DECISION, FIX, PREVENTION, RULE, bare, dated
from git_pmem.store.disk import today

_NOTES = r"\s*(?:decisions?|adrs?|rules?|notes?|entries|ideas?|的?(?:决策|规则|方案))"
_RETIRING_HEADING = (
    rf"(?i)\W*(?:(?:{words.RETIRED}|{words.REJECTED})(?:{_NOTES})?|{words.DEPRECATED}{_NOTES})\W*"
)
_REPLACED_BY = r"(?i)super[sc]eded by|に(?:より|よって)?.{0,6}(?:置き?換|廃止)|被.{0,30}[取替]代"
_SUCCESSOR = r"(?i)[\W_]*super[sc]eded[ _-]by\b(.*)"
_IN_PART = r"(?i)\bpart|部分|一部"
_SUBJECT = r"(?i)^\W*this \w+(?: record)? (?:is|was|has been) (?:now )?"
_DEAD = f"{words.RETIRED}|{words.DEPRECATED}"
_ANY_STATUS = "|".join([_DEAD, words.REJECTED, words.PROPOSED, words.ACCEPTED, words.FINISHED])

_OUR_LABELS = {"symptom": "symptom", "cause": "cause", "tried": "tried", FIX: "change"}
_BOOKKEEPING = ("status", "date", "people", "links", "path", "tag")
_MERE_LABEL = r"(?i)\W*(?:(?:project )?(?:note|misc|memory|decision|task|rule|guide)s?|\S+\.md)\W*"
_FAILED = (
    r"(?i)^\W*(?:at )?first,? (?:we|I) tried|\b(?:that|this|it) did(?: not|n['’]t) (?:help|work)"
    r"|^(?:起初|最初|一开始).*(?:没有?[用效]|无效|失败|効果がな|解決しな)"
)
_TURN = r"(?i)\W*(?:however|but|instead|nevertheless)\b|但|然而|不过|しかし"
_OPTION = r"(?i)(?:option|方案|選択肢|案) ?[A-Z\d一二三](?![A-Za-z\d])"
_HEADING_CHARS = 200


def own_states(lines: Sequence[Line]) -> list[str]:
    """Return what a note says of its present status, with any line that names its successor."""
    states = []
    for line in lines:
        is_status = line.labels and words.role_of(line.labels[0]) == "status"
        successor = re.match(_SUCCESSOR, line.text)
        if successor and re.fullmatch(f"{words.NOTHING}|", successor[1].strip("*_:：-— ")):
            continue
        if is_status or (successor and not line.labels):
            states.append(re.sub(rf"~~[^~]*~~|^\[ \].*|^{BOX}", "", line.text))
    history = [words.dated(state) for state in states]
    if len(history) > 1 and all(date for date, _ in history):
        history = sorted(history, key=lambda step: step[0] or "")[-1:]
    return [_latest(text) for _, text in history if text]


def _latest(state: str) -> str:
    """Return the last step of a status such as `Proposed → Accepted`."""
    last = re.split("→|->|⇒", state)[-1]
    return re.sub(_SUBJECT, "", last if says(_ANY_STATUS, [last]) else state)


def standing_of(
    states: list[str], title: str, topics: Sequence[str], kind: str, is_decision: bool
) -> tuple[str, str, str]:
    """Return the words that must go before the conclusion, and the note's kind and status."""
    found = re.findall(r"^\W*\[([^\]]*)\]|[(\[（]([^()\[\]（）]*)[)\]）]\W*$", title[-200:])
    remarks = ["".join(each) for each in found]
    if is_decision:
        states = states + [remark for remark in remarks if _is_only_a_status(remark)]
        states += [topic for topic in topics if words.word_count(topic) <= 2]
    is_replaced = any(re.search(_REPLACED_BY, s) and not re.search(_IN_PART, s) for s in states)
    # A bare `Deprecated` may head warnings that still hold.
    is_headed_so = any(re.fullmatch(_RETIRING_HEADING, topic) for topic in topics)
    is_struck = re.fullmatch(r"~~[^~]+~~\W*(?:[(（].*[)）])?", title)
    if says(words.REJECTED, states):
        return "Rejected: ", kind, "superseded"
    if is_replaced or is_headed_so or is_struck or says(_DEAD, states):
        return "", kind, "superseded"
    if says(words.PROPOSED, states[:1]) and kind in ("decision", "constraint"):
        return "Proposed, not decided: ", "fact", "active"
    short_topics = [topic for topic in topics if len(topic.split()) <= 2]
    is_ticked = kind == "task" and title.lstrip("*").startswith(("✅", "✔"))
    if is_ticked or says(words.FINISHED, [*states, *remarks, *short_topics]):
        return "", kind, {"bug": "resolved", "task": "done", "fact": "done"}.get(kind, "active")
    return "", kind, "active"


def _is_only_a_status(remark: str) -> bool:
    """Tell `(replaced by 7)` in a title from `(replaced local disk)`."""
    rest = r"(?:\W*$|\W*\d|\s+(?:by|in|on|since|see)\b|\s*[,:;，：—–]|済)"
    return bool(
        re.match(rf"(?i)\W*(?:{_ANY_STATUS}){rest}", remark) or re.search(_REPLACED_BY, remark)
    )


def says(pattern: str, states: Sequence[str]) -> bool:
    """Whether one of the statuses starts with a word of the pattern.

    Only the first word counts: `Accepted (replaces the deprecated API)` is in force.
    """
    return any(re.match(rf"(?i)[\W_]*(?:{pattern})", state) for state in states)


def is_unknown(states: Sequence[str]) -> bool:
    return bool(states) and not says(_ANY_STATUS, states)


def lists_choices(state: str) -> bool:
    """Whether a status is still a template's, such as `proposed | accepted | rejected`."""
    return sum(says(_ANY_STATUS, [part]) for part in state.split("|")) > 2


class Context(NamedTuple):
    """What a note takes from the file and the headings above it."""

    kind: str
    date: str | None = None
    topics: tuple[str, ...] = ()
    title: str = ""  # of the file, where it governs the note
    globs: tuple[str, ...] = ()

    def under(self, heading: str, *, is_topic: bool) -> "Context":
        date, text = dated(heading)
        if is_topic and text:
            topics = (*self.topics, text)
        else:
            topics = self.topics
        kind = words.kind_under(text) or self.kind
        return self._replace(kind=kind, date=date or self.date, topics=topics)

    @property
    def prefix(self) -> str:
        """The scope and the headings that go before a conclusion.

        Any heading may turn a line's sense, as `Out of scope` does, so all of them stay.
        """
        headings = (bare(each)[:_HEADING_CHARS] for each in (self.title, *self.topics))
        text = " / ".join(each for each in headings if each and not re.fullmatch(_MERE_LABEL, each))
        scope = f"For {', '.join(f'`{glob}`' for glob in self.globs)}" if self.globs else ""
        return "".join(f"{part}: " for part in (scope, text) if part)


class Note(NamedTuple):
    title: str  # a record's heading, or a bullet's own text
    lines: Sequence[Line]
    is_record: bool = False
    is_whole_file: bool = False


def note_entry(note: Note, context: Context) -> tuple[Entry, str]:
    """The entry, and why it may need a second look. Its conclusion is empty if it has only code."""
    box = re.match(BOX, note.title)
    date, title = dated(note.title[box.end() :] if box else note.title)
    role, answer = _answer(note)
    kind = "task" if box else _kind(note, context, title, role, answer)
    statement = _statement(note, title, answer, kind)
    if not role and words.is_order(statement.split("; ")[0]) and kind in ("fact", "bug"):
        kind = "constraint"
    states = own_states(note.lines)
    is_decision = note.is_record and kind == "decision"
    standing, kind, status = standing_of(states, title, context.topics, kind, is_decision)
    is_solved = kind == "bug" and role and not says(words.UNSOLVED, states)
    if (box and box[1] != " ") or (is_solved and status == "active"):
        status = "done" if box else "resolved"

    details = list(_details(note, statement, role))
    details += [f"path: {glob}" for glob in context.globs]
    details += [f"tag: {bare(topic)}" for topic in context.topics]
    date = date or next(filter(None, map(_date_in, note.lines)), context.date or today())
    opening = title or statement or "".join(context.topics[-1:])
    entry_id = stable_id(opening, f"{context.date} {context.prefix}{opening}")
    text = statement and standing + context.prefix + statement
    doubt = _doubt(note, statement, role)
    if is_decision and status == "active" and not standing and is_unknown(states):
        doubt = "its status was not understood, so it is taken to be in force"
    return made_entry(entry_id, date, status, kind, text, details), doubt


def _answer(note: Note) -> tuple[str, str]:
    """Find the note's decision, fix or rule.

    Return its role and its text. A short lesson prefers its rule, and a whole file its fix.
    """
    others = (FIX, RULE) if note.is_whole_file else (RULE, FIX)
    for role in (DECISION, *others, PREVENTION):
        lines = [line.without_its_role() for line in note.lines if line.role == role]
        if answer := _answer_in(lines):
            return role, _with_option_named(answer, note)
    return "", ""


def _answer_in(lines: list[Line]) -> str:
    """Make a statement of a decision, fix or rule, which need not be in its first paragraph."""
    lines = [line for line in lines if not re.search(_FAILED, line.text)] or lines
    answer = statement_of(lines)
    turn = next((line.text for line in lines[1:2] if re.match(_TURN, line.text)), "")
    if answer and turn and turn.rstrip(".。") not in answer:
        return f"{answer} {turn}"
    return answer


def _with_option_named(answer: str, note: Note) -> str:
    """Add the option's description to an answer such as `We take option B`."""
    option = re.search(_OPTION, answer)
    if option is None or words.word_count(answer) > 8:
        return answer
    names = (text for line in note.lines for text in (*line.labels, line.text) if text != answer)
    named = next((text for text in names if option[0].lower() in text[:20].lower()), None)
    if named:
        return f"{answer.rstrip('.。')} ({named[:_HEADING_CHARS]})"
    return answer


def _statement(note: Note, title: str, answer: str, kind: str) -> str:
    body = [line for line in note.lines if not _is_bookkeeping(line)]
    if answer and not title and kind != "decision" and body and body[0].role not in words.ANSWERS:
        title = first_sentence(statement_of(body[:1]))  # what went wrong
    says_it = words.is_order(title) or (kind == "decision" and words.word_count(title) > 2)
    if not answer and (not title or (note.is_record and not says_it)):
        findings = [line for line in body if line.role not in ("symptom", "tried")]
        answer = statement_of(findings or body)
    if answer:
        return ": ".join(filter(None, (title.rstrip(":：.。 "), answer)))
    is_mere_name = note.is_record and words.word_count(title) < 3 and not says_it
    return "" if is_mere_name else title


def _is_bookkeeping(line: Line) -> bool:
    date, rest = dated(words.split_label(line.text)[1])
    return line.role in _BOOKKEEPING or bool(date and not rest)


def _kind(note: Note, context: Context, title: str, role: str, answer: str) -> str:
    roles = {line.role for line in note.lines}
    is_numbered = note.is_record and words.NUMBERED.match(title)
    if role == DECISION or (note.is_record and {"status", "why"} <= roles):
        return "decision"
    if role == RULE:
        is_order = words.is_order(title) or words.is_order(answer)
        if is_order and not note.is_whole_file:
            return "constraint"
        return "fact"
    if role and roles & {"problem", "symptom", "cause"}:
        return "bug"
    return (is_numbered and words.kind_under(title.split()[0])) or context.kind


def _details(note: Note, statement: str, role: str) -> Iterator[str]:
    for line in note.lines:
        text = flat(line.piece, line.text)
        is_said = line.role == role and text.rstrip(".。:： ") in statement
        if is_said or _date_in(line):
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


def _doubt(note: Note, statement: str, role: str) -> str:
    if note.is_whole_file and not role:
        return "no decision, fix or rule was found in it"
    if statement.endswith(AND_MORE):
        return "its conclusion has only the start of a list"
    if re.match(REFERS_BACK, statement) or words.word_count(statement) < 3:
        return "its conclusion may not make sense alone"
    return ""
