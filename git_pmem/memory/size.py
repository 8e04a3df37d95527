"""How large a memory is, and how large it may be."""

from typing import NamedTuple

from git_pmem.memory.syntax.document import BOM


class Size(NamedTuple):
    chars: int
    bytes: int

    def fits(self, limit: "Size") -> bool:
        return self.chars <= limit.chars and self.bytes <= limit.bytes

    def minus(self, other: "Size") -> "Size":
        return Size(self.chars - other.chars, self.bytes - other.bytes)

    def at_least(self, other: "Size") -> "Size":
        return Size(max(self.chars, other.chars), max(self.bytes, other.bytes))

    def excess_over(self, limit: "Size") -> str:
        """Say how far this size is over a limit.

        For example `24,310 characters, 310 over the ceiling of 24,000`.
        """
        return "; ".join(
            f"{used:,} {unit}, {used - allowed:,} over the ceiling of {allowed:,}"
            for used, allowed, unit in zip(self, limit, ("characters", "bytes"), strict=True)
            if used > allowed
        )


class Limits(NamedTuple):
    ceiling: Size
    target_chars: int
    entry_chars: int  # of a library file
    has_library: bool

    @property
    def target(self) -> Size:
        return Size(self.target_chars, self.ceiling.bytes * self.target_chars // self.ceiling.chars)


def measure(text: str) -> Size:
    """Measure a text in characters and bytes.

    CRLF counts as LF and a BOM as nothing, so that every checkout reaches one verdict.
    """
    text = text.removeprefix(BOM).replace("\r\n", "\n")
    return Size(len(text), len(text.encode(errors="replace")))
