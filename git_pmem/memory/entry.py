"""An entry, and its canonical text."""

from typing import NamedTuple

from git_pmem.memory.labels import as_stored

STATUSES = ("active", "done", "resolved", "superseded")
KINDS = ("constraint", "decision", "task", "bug", "fact", "history")
PROTECTED_KINDS = ("constraint", "task", "bug")
MAX_CONCLUSION_CHARS = 1000
MAX_ID_CHARS = 200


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
    def is_protected(self) -> bool:
        return self.status == "active" and self.kind in PROTECTED_KINDS

    @property
    def is_verified(self) -> bool:
        return bool(self.values("verified"))

    @property
    def has_bans(self) -> bool:
        return any(detail.startswith(("forbid: ", "forbid-regex: ")) for detail in self.details)

    @property
    def is_enforced(self) -> bool:
        return (self.status, self.kind) == ("active", "constraint") and self.has_bans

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
