"""The first line of an entry: its date, three fields and conclusion."""

import re

from git_pmem.entry.entry import KINDS, STATUSES, Entry

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?i:(?:{'|'.join(_MONTHS)})[a-z]{{0,6}})\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"

_YEAR_FIRST = r"\d{4} ?[-/.年] ?\d{1,2} ?[-/.月] ?\d{1,2}(?: ?日)?|\d{8}"
_MONTH_NAMED = rf"{_MONTH} {_DAY},? \d{{4}}|{_DAY}[ -]{_MONTH},?[ -]\d{{4}}"
_YEAR_LAST = r"\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}"

# Those that every year has. Readers seldom meet another, and so are spared loading `datetime`.
SURE_DATE = (
    r"[12][0-9]{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
    r"|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)"
)
DATE_PATTERN = rf"(?:{_YEAR_FIRST}|{_MONTH_NAMED}|{_YEAR_LAST})(?!\d)"

_CANONICAL = re.compile(
    rf"({SURE_DATE}) \[id=([^\s\]]+)\] \[status=([a-z]+)\] \[kind=([a-z]+)\]: (\S.*)"
)

# Patterns for hand-typed lines stay uncompiled until one is met: start-up is most of our cost.
_FIELD = r"\s*[\[［【]\s*(\w+)\s*[=＝:：]([^\]］】]*)[\]］】]"
_DATE = rf"\s*[*\[(（]{{0,2}}({DATE_PATTERN})[*\])）]{{0,2}}"
_FIELD_OPENING = r"(?i)[\[［【]\s*(?:id|status|kind)\s*[=＝]"
_ID = r"(?i)[\[［【]\s*id\s*[=＝]\s*([^\s\]］】\\]+)"
_QUOTED = r"`[^`]*`|<!--(?:(?!<!--).)*?-->"
_CHOICES = {"status": STATUSES, "kind": KINDS}


def iso_date(spelling: str) -> str:
    """Return a typed date as YYYY-MM-DD. Raises ValueError with the cause."""
    import datetime

    spelling = spelling.strip()
    if not re.fullmatch(DATE_PATTERN, spelling):
        raise ValueError("the date is not of the form 2026-10-04")
    if re.fullmatch(_YEAR_LAST, spelling):
        raise ValueError(f"the date {spelling} is ambiguous: put the four-digit year first")
    try:
        return datetime.date(*_year_month_day(spelling)).isoformat()
    except ValueError:
        raise ValueError(f"there is no such date as {spelling}") from None


def _year_month_day(spelling: str) -> list[int]:
    if spelling.isdigit():
        return [int(spelling[:4]), int(spelling[4:6]), int(spelling[6:])]
    numbers = [int(digits) for digits in re.findall(r"\d+", spelling)]
    if month := re.search(_MONTH, spelling):
        day, year = numbers
        return [year, _MONTHS.index(month[0][:3].lower()) + 1, day]
    return numbers


def days_between(earlier: str, later: str) -> int:
    import datetime

    return (datetime.date.fromisoformat(later) - datetime.date.fromisoformat(earlier)).days


class NearMissError(Exception):
    """A line that was meant as an entry and does not read as one."""


def read_head(text: str) -> Entry | None:
    """The entry, without details, in a bullet's text; None if the bullet is prose."""
    if match := _CANONICAL.fullmatch(text):
        date, entry_id, status, kind, conclusion = match.groups()
        if status in STATUSES and kind in KINDS:
            return Entry(entry_id, date, status, kind, conclusion)
    if not any(bracket in text for bracket in "[［【"):
        return None
    try:
        return _read_hand_typed(unescape(text) if is_escaped(text) else text)
    except ValueError as cause:
        if re.search(_FIELD_OPENING, re.sub(_QUOTED, "", text)):
            raise NearMissError(str(cause)) from None
        return None


def reads_as_entry(text: str) -> bool:
    try:
        return read_head(text) is not None
    except NearMissError:
        return False


def is_meant_as_entry(text: str) -> bool:
    """Whether a line that is no bullet was meant as an entry.

    Merely mentioning a field is not enough.
    """
    try:
        return read_head(text) is not None
    except NearMissError:
        return re.match(_DATE + _FIELD, text) is not None


def mentioned_ids(text: str) -> list[str]:
    """The ids in text that could not be read."""
    return re.findall(_ID, text)


def is_escaped(head: str) -> bool:
    """Whether a Markdown formatter has escaped the fields, and so the text after them too."""
    return head.partition("[")[0].endswith("\\")


def unescape(text: str) -> str:
    if "\\" in text:
        return re.sub(r"\\([\[\]_*<>#`\\])", r"\1", text)
    return text


def _read_hand_typed(text: str) -> Entry:
    fields, conclusion = _split_fields(text)
    for name in ("id", "status", "kind", "date"):
        if not fields.get(name):
            raise ValueError(_why_missing(name, fields, conclusion))
    if len(fields["id"].split()) > 1:
        raise ValueError("the id has a space in it")
    if not conclusion:
        raise ValueError("it has no conclusion")
    status, kind = _choice("status", fields["status"]), _choice("kind", fields["kind"])
    return Entry(fields["id"], iso_date(fields["date"]), status, kind, conclusion)


def _split_fields(text: str) -> tuple[dict[str, str], str]:
    """The leading date and fields, in whatever order, and the text after them."""
    fields: dict[str, str] = {}
    while True:
        if match := re.match(_FIELD, text):
            name, value = match[1].lower(), match[2].strip()
        elif "date" not in fields and (match := re.match(_DATE, text)):
            name, value = "date", match[1]
        else:
            return fields, re.sub(r"^\s*[:：]", "", text).strip()
        if name not in ("id", "status", "kind", "date"):
            raise ValueError(f"it has the unknown field{_quoted(name)}: make that a detail line")
        if name in fields:
            raise ValueError(f"it has two {name} fields")
        fields[name] = value
        text = text[match.end() :]


def _why_missing(name: str, fields: dict[str, str], rest: str) -> str:
    if not fields:
        return "it does not start with a date of the form 2026-10-04"
    if name == "date":
        return "it has no date"
    if re.match(_FIELD_OPENING, rest):
        return "a field has no closing bracket"
    if re.search(_FIELD_OPENING, rest) and name not in fields:
        return f"other text stands before its [{name}=…] field"
    return f"it has no [{name}=…] field"


def _choice(name: str, value: str) -> str:
    if value.lower() not in _CHOICES[name]:
        raise ValueError(f"the {name}{_quoted(value)} is not one of {', '.join(_CHOICES[name])}")
    return value.lower()


def _quoted(word: str) -> str:
    # Anything longer is no typo of a field, and may be a secret.
    return f" '{word}'" if len(word) <= 16 else ""
