"""One free-form note as an entry: what its words say of its date, kind and status."""

import re
from contextlib import suppress
from typing import NamedTuple

from git_pmem.importers.items import made_entry
from git_pmem.memory.draft import stable_id
from git_pmem.memory.entry import Entry
from git_pmem.memory.syntax.dates import DATE_PATTERN, iso_date
from git_pmem.store.clock import today

NUMBERED = re.compile(r"(?i)\[?(?:[a-z]{1,8}[- ]?|#|决策 ?)\d+\]?(?: *[:：.、—–-]|\] )|adr[- ]?\d")
_DATE = re.compile(rf"[(\[（*]{{0,2}}(?<!\d)({DATE_PATTERN})[)\]）*]{{0,2}}")
_LABEL = re.compile(r"[*_]{0,2}([^\W\d][\w ]{0,20}?)[*_]{0,2} ?[:：][*_]{0,2} *(.+)")
_ROLES = {
    "decision": "decision|decision outcome|decided|决定|决策|结论|決定|décision|решение",
    "date": "date|日期|时间|日付|datum|fecha|дата",
    "status": "status|状态|状態|статус",
    "path": "files?|paths?|文件|路径",
    "tag": "tags?|标签",
    "why": "why|reason|rationale|context|consequences|原因|理由|背景|影响",
}
_KINDS = {
    "constraint": r"\b(constraint|rule|convention|guideline)s?\b|约束|规则|规范|约定",
    "task": r"\b(to-?do|tasks|backlog|next step)s?\b|\btask\W*$|任务(列表|清单)?$|待办",
    "bug": r"\b(bug|known issue|gotcha|pitfall)s?\b|缺陷|已知问题|踩坑",
    "decision": r"\b(decision|adr)s?\b|^d\d|决策|决定",
}
ORDER = r"(?i)[*_]*(never|always|do not|don't|must)\b|禁止|必须|不要|不得"
_NEGATION = r"(?i)\b(never|not|don'?ts?|avoid|forbidden|anti-?patterns?)\b|禁止|不要|不得|避免"
_RETIRED = (
    r"(?:super[sc]eded|replaced|deprecated|obsolete|withdrawn"
    r"|已?废弃|已?作废|[已被].{0,30}[取替]代)"
)
_REJECTED = r"(?:rejected|declined|已?否决|已?拒绝)"
_PROPOSED = (
    r"(?:propos(?:ed|al)|draft|pending|on hold|under (?:review|discussion)|提议|草案|待[定评])"
)
_OF_NOTES = r"(?i)\s*(?:decisions?|adrs?|rules?|notes?|entries|ideas?|的?(?:决策|规则|方案))?\W*$"
_MERE_LABEL = r"(?i)\W*(?:(?:project )?(?:note|misc|memory|decision|task|rule|guide)s?|\S+\.md)\W*"
_IS_PROPOSED = "Proposed, not decided: "
_BOX = r"\[([ xX])\] +"
_HEADING_CHARS = 200
_FINISHED = r"(?:done|fixed|resolved|closed|completed?|已完成|已修复|已解决)"


class Context(NamedTuple):
    """What a note takes from the file and the headings above it."""

    kind: str
    date: str | None = None
    topics: tuple[str, ...] = ()
    title: str = ""  # of the file, where it governs the note
    globs: tuple[str, ...] = ()
    has_boxes: bool = False  # whether the file ticks off its tasks

    def under(self, title: str, *, is_topic: bool) -> "Context":
        date, words = dated(title)
        kind = next((k for k, cue in _KINDS.items() if re.search(cue, words.lower())), self.kind)
        topics = (*self.topics, words) if is_topic and words else self.topics
        return self._replace(kind=kind, date=date or self.date, topics=topics)

    @property
    def prefix(self) -> str:
        """Any heading may turn a line's sense, as `Out of scope` does, so all of them stay."""
        headings = (each.rstrip(":： ")[:_HEADING_CHARS] for each in (self.title, *self.topics))
        text = " / ".join(each for each in headings if each and not re.fullmatch(_MERE_LABEL, each))
        scope = f"For {', '.join(f'`{glob}`' for glob in self.globs)}" if self.globs else ""
        return "".join(f"{part}: " for part in (scope, text) if part)


class Note(NamedTuple):
    openings: list[str]  # of the pieces that it is made of, as they stand in the source
    statement: str
    lines: list[str]
    is_headed: bool = False


def dated(text: str) -> tuple[str | None, str]:
    """A date at either end of `text`, and the rest. An ambiguous one stays in the text."""
    matches = list(_DATE.finditer(text))
    for match in matches[:1] + matches[-1:]:
        before, after = text[: match.start()], text[match.end() :]
        with suppress(ValueError):
            if not before.strip("*_ ") or not after.strip("*_ "):
                return iso_date(match[1]), (before + after).strip(" :：—–-|·")
    return None, text


def split_label(text: str) -> tuple[str, str]:
    """The role of the text's label and its value, or else no role and the text."""
    if match := _LABEL.fullmatch(text):
        for role, spellings in _ROLES.items():
            if re.fullmatch(spellings, match[1].lower()):
                return role, match[2]
    return "", text


def without_decision(text: str) -> str:
    role, value = split_label(text)
    return value if role == "decision" else text


def note_ids(note: Note, context: Context) -> list[str]:
    """The first is its own. They ignore the details, so that an edited note is known again."""
    ids = []
    for scope, opening in [(context.globs, note.openings[0]), *(((), o) for o in note.openings)]:
        key = "\n".join([context.date or "", *scope, *context.topics, opening])
        ids.append(stable_id(dated(re.sub(f"^{_BOX}", "", opening))[1], key))
    return list(dict.fromkeys(ids))


def note_entry(note: Note, context: Context) -> Entry:
    box = re.match(_BOX, note.statement)
    date, statement = dated(note.statement[box.end() :] if box else note.statement)
    is_order = re.match(ORDER, statement) or re.search(_NEGATION, " ".join(context.topics))
    kind = "task" if box else "constraint" if is_order else context.kind
    if kind == "task" and not box and not _lists_tasks(context):
        kind = "fact"
    details, states = [], list[str]()
    for line in note.lines:
        role, value = split_label(line)
        if role == "date" and dated(value)[0] and not dated(value)[1]:
            date = dated(value)[0]
        elif role in ("path", "tag"):
            details += [f"{role}: {each.strip('` ')}" for each in re.split("[,，、]", value)]
        else:
            details.append(line)
        states += [value] * (role == "status")
    remarks = re.findall(r"[(\[（]([^()\[\]（）]*)[)\]）]\W*$", note.openings[0][-80:])
    states += remarks if note.is_headed and kind == "decision" else []
    remarks += ["done"] * (kind == "task" and statement.lstrip("*").startswith(("✅", "✔")))
    standing = _standing(statement, states, context)
    if _says(_FINISHED + "(?![a-z])", [*states, *remarks, *_short(context.topics)]) or (
        box and box[1] != " "
    ):
        status = {"bug": "resolved", "task": "done", "fact": "done"}.get(kind, "active")
    else:
        status = "active"
    if standing == _IS_PROPOSED and kind in ("decision", "constraint"):
        kind = "fact"
    elif standing == _IS_PROPOSED:
        standing = None
    elif standing is not None:
        status = "superseded"
    details += [f"path: {glob}" for glob in context.globs]
    details += [f"tag: {topic}" for topic in context.topics]
    fields = (date or context.date or today(), status, kind)
    text = (standing or "") + context.prefix + statement
    return made_entry(note_ids(note, context)[0], *fields, text, details)


def _lists_tasks(context: Context) -> bool:
    """Where tasks have boxes, a line without one only describes, unless its heading says more."""
    return not context.has_boxes or bool(
        re.search(_KINDS["task"], "".join(context.topics[-1:]).lower())
    )


def _standing(statement: str, states: list[str], context: Context) -> str | None:
    """None for what is in force, and otherwise the words that must go before it.

    `Deprecated APIs` heads warnings that hold, and `~~old~~ new` has a part that does.
    """
    heads = (re.match(rf"(?i)\W*(?:{_RETIRED}|{_REJECTED})(.*)", topic) for topic in context.topics)
    is_headed_so = any(head and re.match(_OF_NOTES, head[1]) for head in heads)
    is_struck = re.fullmatch(r"~~[^~]+~~\W*(?:[(（].*[)）])?", statement)
    if is_headed_so or is_struck or _says(_RETIRED, states):
        return ""
    if _says(_REJECTED, states):
        return "Rejected: "
    return _IS_PROPOSED if _says(_PROPOSED, states[:1]) else None


def _says(pattern: str, states: list[str]) -> bool:
    """Only the first word counts: `Accepted (replaces the deprecated API)` is in force."""
    return any(re.match(rf"(?i)[\W_]*{pattern}", state) for state in states)


def _short(topics: tuple[str, ...]) -> list[str]:
    return [topic for topic in topics if len(topic.split()) <= 2]
