"""The files and identifiers that text names. They tie an entry to code without a link."""

import re

from git_pmem.entry.entry import Entry, is_link

MAX_SCANNED_CHARS = 20_000
_TRAP_LABELS = ("symptom: ", "tried: ", "ruled-out: ", "cause: ")

_FILE = r"(?a)(?<![\w./@-])(?:[\w.@\[\]-]{1,80}/){0,12}[\w.-]{0,80}\.[A-Za-z]\w{0,9}(?![\w(/-])"
_WELL_KNOWN_FILE = r"(?a)\b(?:[\w.-]{1,80}/){0,12}(?:Make|Docker|Just|Gem|Proc|Jenkins)file\b"
_WORD = r"(?a)\b[A-Za-z_]\w{4,79}\b"
# Names such as getUser, pool_size, E1101 and ECONNRESET, and no word of prose.
_IDENTIFIER = r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^_]_+[^_]|^[A-Z]{1,3}\d{3}|^E[A-Z]{6}"
# These stand in any project's code and errors, and so say nothing of this one.
_EVERYWHERE = frozenset(
    """
    AssertionError AttributeError Exception FileNotFoundError GitHub GitLab ImportError IndexError
    JavaScript KeyError ModuleNotFoundError NameError NullPointerException OSError PostgreSQL
    RangeError ReferenceError RuntimeError RuntimeException SQLite SyntaxError TypeError TypeScript
    ValueError macOS node_modules site_packages toBe toContain toEqual
    """.split()
)


def prose_of(entry: Entry) -> str:
    return "\n".join([entry.conclusion, *(d for d in entry.details if not is_link(d))])


def named_files(text: str) -> set[str]:
    """Find what looks like a path or a file's name in the text. Much of it will match no file."""
    found = re.findall(_FILE, text[:MAX_SCANNED_CHARS])
    found += re.findall(_WELL_KNOWN_FILE, text[:MAX_SCANNED_CHARS]) if "file" in text else []
    return {name.removeprefix("./").lstrip("[") for name in found}


def identifiers(text: str) -> set[str]:
    words = set(re.findall(_WORD, text[:MAX_SCANNED_CHARS])) - _EVERYWHERE
    return set(filter(re.compile(_IDENTIFIER).search, words))


def endings(path: str) -> list[str]:
    """The names by which text can mean this file, the longest first."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def mentions(entry: Entry) -> set[str]:
    """Return the files and identifiers that an entry's text names.

    An identifier never has a dot or a slash, so one set holds both.
    """
    text = prose_of(entry)
    return named_files(text) | identifiers(text)


def is_trap(entry: Entry) -> bool:
    """Whether it warns of a mistake, which the code itself would not teach."""
    return entry.kind == "bug" or any(detail.startswith(_TRAP_LABELS) for detail in entry.details)


def quoted_phrases(entry: Entry) -> list[str]:
    """What a bug or a symptom puts in quotes, which is often an error message."""
    if entry.kind == "bug":
        text = prose_of(entry)
    else:
        text = "\n".join(entry.values("symptom"))
    quotes = re.findall(r"""`([^`\n]+)`|"([^"\n]+)"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'(?!\w)""", text)
    phrases = []
    for groups in quotes:
        phrases += [quote for quote in groups if _is_phrase(quote)]
    return phrases


def _is_phrase(text: str) -> bool:
    return text.count(" ") >= 2 or (len(text) >= 6 and not text.isascii())
