"""How changes to entries are shown, at a terminal and in a pull request."""

import re
from collections.abc import Iterator

from git_pmem.check.touched import RelatedEntries
from git_pmem.cli import output
from git_pmem.entry.collection import Difference
from git_pmem.entry.text import some_of, visible
from git_pmem.history.log import Comparison
from git_pmem.rules.credentials import redact

_COLOURS = {"added": "green", "changed": "yellow", "retired": "dim", "removed": "red"}


def say_difference(difference: Difference, indent: str = "") -> None:
    entry, change = difference.latest.entry, difference.change
    output.say(f"{indent}{change:8}{entry.id} [{entry.kind}]: {entry.conclusion}", _COLOURS[change])
    for line in difference.particulars:
        output.say(f"{indent}          {line}")


def capacity_change(comparison: Comparison) -> str:
    before, after = comparison.before, comparison.after
    ceiling = f"{before.max_chars:,} → " if before.max_chars != after.max_chars else ""
    return f"{before.chars:,} → {after.chars:,} of {ceiling}{after.max_chars:,} characters"


def as_markdown(comparison: Comparison) -> Iterator[str]:
    yield f"## Project memory\n\nCapacity: {capacity_change(comparison)}."
    if not any(comparison.entries.values()):
        yield "\nNo entry changes."
    for change, found in comparison.entries.items():
        if found:
            yield f"\n### {change.capitalize()}\n"
        for difference in found:
            entry = difference.latest.entry
            yield f"- {code(entry.id)} ({entry.kind}): {code(entry.conclusion)}"
            for line in difference.particulars:
                yield f"  - {code(line)}"
    if comparison.pages:
        yield "\n### Pages\n"
    for name, change in comparison.pages.items():
        yield f"- {code(name)} ({change})"


def related_as_markdown(touched: RelatedEntries) -> Iterator[str]:
    if touched.related:
        yield "\n### Entries that the changed code touches\n"
    for found, files in touched.related:
        entry = found.entry
        if entry.status == "active":
            kind = entry.kind
        else:
            kind = f"{entry.kind}, {entry.status}"
        yield f"- {code(entry.id)} ({kind}): {code(entry.conclusion)}"
        yield f"  - {some_of(list(map(code, files)), 3)}"
    if touched.left_out:
        yield f"\n{touched.left_out:,} more are tied less closely."


def code(text: str) -> str:
    """Put text in a code span, where a forge makes no link, mention or markup of it."""
    text = visible(redact(text)).replace("\n", " ")
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"
