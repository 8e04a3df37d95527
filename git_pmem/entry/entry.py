"""An entry, the labels of its details, and its canonical text."""

import re
from typing import NamedTuple

STATUSES = ("active", "done", "resolved", "superseded")
KINDS = ("constraint", "decision", "task", "bug", "fact", "history")
PROTECTED_KINDS = ("constraint", "task", "bug")
MAX_CONCLUSION_CHARS = 1000
MAX_ID_CHARS = 200


class Label(NamedTuple):
    name: str
    meaning: str = ""  # with one, `write` and the tool have an argument for it
    worth: int | None = None  # coarsening drops the lowest first, and never one with none
    urgency: int = 0  # recall shows the highest first
    is_link: bool = False  # kept through every rewrite, and never taken for lost text
    names_code: bool = False  # stored so that a formatter cannot change it
    is_heading: bool = False  # search counts its value as it does the conclusion
    is_bare: bool = False  # search leaves out the label's own word


PLAIN = Label("", worth=0)
LESSON = 3  # from this worth up, a detail goes only when no aside is left
_ALL_LABELS = (
    Label("symptom", "What went wrong, as it showed.", worth=3),
    Label("observed", "Something that you saw for yourself.", worth=2),
    Label("hypothesis", "A guess that is not yet tested.", worth=1),
    Label("ruled-out", "A guess that proved wrong.", worth=5, urgency=3),
    Label("tried", "An attempt that failed, and why.", worth=6, urgency=5),
    Label("cause", "The root cause.", worth=7, urgency=4),
    Label("change", "What was changed.", worth=4, urgency=2),
    Label("verified", "The evidence that the conclusion holds.", urgency=1, is_link=True),
    Label(
        "path",
        "A file, folder or glob that it is tied to.",
        urgency=-1,
        is_link=True,
        names_code=True,
        is_bare=True,
    ),
    Label(
        "symbol",
        "A name in the code that it is tied to.",
        urgency=-1,
        is_link=True,
        names_code=True,
        is_heading=True,
    ),
    Label("tag", "A word to find it by.", urgency=-1, is_link=True, is_heading=True, is_bare=True),
    Label("forbid", "Text that no added line may hold.", urgency=6, names_code=True),
    Label("forbid-regex", "A pattern that no added line may match.", urgency=6, names_code=True),
    Label("forbid-command", "A shell command that agents may not run.", urgency=6),
    Label("superseded-by", is_link=True),
    Label("digest", is_link=True, names_code=True),
)
LABELS = {label.name: label for label in _ALL_LABELS}
BAN_LABELS = ("forbid", "forbid-regex", "forbid-command")
_BANNING = tuple(f"{label}: " for label in BAN_LABELS)
WRITABLE_LABELS = {name: label.meaning for name, label in LABELS.items() if label.meaning}

_LABELLED = r"([A-Za-z][A-Za-z_-]*) *[:：] *(.+)"
_NAMING = tuple(f"{name}: " for name, label in LABELS.items() if label.names_code)
_MARKUP = r"\b_|_\b|~|\\"


def label_of(detail: str) -> str | None:
    """Return a detail's label, whether we know it or not."""
    label, separator, _ = detail.partition(": ")
    is_word = label.isascii() and label[:1].isalpha() and label.replace("-", "").isalpha()
    return label if separator and is_word else None


def known_label(detail: str) -> Label:
    """Return how a detail's label is treated.

    An unknown label may be a later release's, so coarsening keeps it.
    """
    name, separator, _ = detail.partition(": ")
    if not separator or not name.isascii() or not name.replace("-", "_").isidentifier():
        return PLAIN
    return LABELS.get(name) or Label(name)


def is_link(detail: str) -> bool:
    return known_label(detail).is_link


def canonical_detail(detail: str) -> str:
    """`Path：x` and `path:x` as `path: x`. Labels that we don't know are left as typed."""
    label, _, value = detail.partition(": ")
    if (label in LABELS and value == value.strip()) or not (":" in detail or "：" in detail):
        return _as_meant(detail)
    if match := re.fullmatch(_LABELLED, detail):
        label, value = match[1].lower().replace("_", "-"), match[2].strip()
        # `path::join` is code, not a label.
        if label in LABELS and not detail.startswith("::", match.end(1)):
            return _as_meant(f"{label}: {value}")
    return detail


def as_stored(detail: str) -> str:
    """Return a detail as it is written to a file.

    A name that Markdown would take for markup goes in backticks, which formatters respect.
    """
    if not detail.startswith(_NAMING):
        return detail
    label, _, name = detail.partition(": ")
    is_markup = "`" not in name and ("*" in name or "<" in name or re.search(_MARKUP, name))
    return f"{label}: `{name}`" if is_markup else detail


def _as_meant(detail: str) -> str:
    if not detail.endswith("`"):
        return detail
    plain = detail.replace(": `", ": ", 1)[:-1]
    if as_stored(plain) == detail and plain == plain.strip():
        return plain
    return detail


class Entry(NamedTuple):
    id: str
    date: str  # ISO 8601, so that dates sort as text
    status: str
    kind: str
    conclusion: str
    details: tuple[str, ...] = ()

    @property
    def is_live(self) -> bool:
        return self.status != "superseded"

    @property
    def is_active_constraint(self) -> bool:
        return (self.status, self.kind) == ("active", "constraint")

    @property
    def is_protected(self) -> bool:
        return self.status == "active" and self.kind in PROTECTED_KINDS

    @property
    def is_verified(self) -> bool:
        return bool(self.values("verified"))

    @property
    def has_bans(self) -> bool:
        return any(detail.startswith(_BANNING) for detail in self.details)

    @property
    def bans_lines(self) -> bool:
        return bool(self.values("forbid") or self.values("forbid-regex"))

    @property
    def is_enforced(self) -> bool:
        return self.is_active_constraint and self.has_bans

    @property
    def without_digests(self) -> "Entry":
        """What people and agents are told. Digests are for us alone."""
        details = tuple(detail for detail in self.details if not detail.startswith("digest: "))
        return self._replace(details=details)

    @property
    def lines(self) -> list[str]:
        fields = f"[id={self.id}] [status={self.status}] [kind={self.kind}]"
        head = f"- {self.date} {fields}: {self.conclusion}"
        return [head, *(f"  - {as_stored(detail)}" for detail in self.details)]

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    @property
    def plain_text(self) -> str:
        """The entry's text with no link in backticks, as format 1 wrote it."""
        return "".join([f"{self.lines[0]}\n", *(f"  - {detail}\n" for detail in self.details)])

    @property
    def hash(self) -> str:
        return blob_id(self.plain_text.encode())

    def says_same_as(self, other: "Entry") -> bool:
        """Whether two entries are equal apart from their dates and details."""
        return self._replace(date=other.date, details=other.details) == other

    def values(self, label: str) -> list[str]:
        """The values of the details that carry `label`."""
        prefix = f"{label}: "
        return [detail[len(prefix) :] for detail in self.details if detail.startswith(prefix)]


def blob_id(content: bytes) -> str:
    """What `git hash-object` prints in a SHA-1 repository."""
    import hashlib  # loads OpenSSL, which a summary can do without

    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
