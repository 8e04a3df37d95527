"""What a note says of its own status."""

import re
from collections.abc import Sequence

from git_pmem.importers.markdown import words
from git_pmem.importers.markdown.statement import Line
from git_pmem.importers.markdown.words import BOX

_NOTES = r"\s*(?:decisions?|adrs?|rules?|notes?|entries|ideas?|的?(?:决策|规则|方案))"
_RETIRING_HEADING = (
    rf"(?i)\W*(?:(?:{words.RETIRED}|{words.REJECTED})(?:{_NOTES})?|{words.DEPRECATED}{_NOTES})\W*"
)
_REPLACED_BY = r"(?i)super[sc]eded by|に(?:より|よって)?.{0,6}(?:置き?換|廃止)|被.{0,30}[取替]代"
_SUCCESSOR = r"(?i)[\W_]*super[sc]eded[ _-]by\b(.*)"
_IN_PART = r"(?i)\bpart|部分|一部"
_SUBJECT = r"(?i)^\W*this \w+(?: record)? (?:is|was|has been) (?:now )?"
_FINISHED_LABEL = rf"(?i)\W*{words.FINISHED}(?: ?(?:tasks|bugs|issues|任务|问题))?[\W\d]*"
_DEAD = f"{words.RETIRED}|{words.DEPRECATED}"
_ANY_STATUS = "|".join([_DEAD, words.REJECTED, words.PROPOSED, words.ACCEPTED, words.FINISHED])


def own_states(lines: Sequence[Line]) -> list[str]:
    """Return what a note says of its present status, with any line that names its successor."""
    states = []
    for line in lines:
        is_status = line.labels and words.role_of(line.labels[0]) == "status"
        successor = re.match(_SUCCESSOR, line.text)
        if successor and re.fullmatch(f"(?i){words.NOTHING}|", successor[1].strip("*_:：-— ")):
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
    states: list[str], title: str, topics: Sequence[str], kind: str, is_record: bool
) -> tuple[str, str, str]:
    """Return the words that must go before the conclusion, and the note's kind and status."""
    found = re.findall(r"^\W*\[([^\]]*)\]|[(\[（]([^()\[\]（）]*)[)\]）]\W*$", title[-200:])
    remarks = ["".join(each) for each in found]
    if is_record and kind == "decision":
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
    is_ticked = kind == "task" and title.lstrip("*").startswith(("✅", "✔"))
    labels = [each for each in (*remarks, *topics) if re.fullmatch(_FINISHED_LABEL, each)]
    # A lesson still holds when the work that taught it is finished.
    if is_ticked or labels or (says(words.FINISHED, states) and kind != "fact"):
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


def is_known(states: Sequence[str]) -> bool:
    return says(f"{_ANY_STATUS}|{words.UNSOLVED}", states)


def lists_choices(state: str) -> bool:
    """Whether a status is still a template's, such as `proposed | accepted | rejected`."""
    return sum(says(_ANY_STATUS, [part]) for part in state.split("|")) > 2
