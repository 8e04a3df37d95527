"""Dates as people spell them."""

import re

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
