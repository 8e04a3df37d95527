"""How entries, their changes and the results of writes are shown."""

import re
from collections.abc import Iterable, Iterator

from git_pmem.check.code import RelatedEntries
from git_pmem.cli import output
from git_pmem.edit.remarks import Remark, side_effects
from git_pmem.edit.write import WriteReport
from git_pmem.entry.collection import Difference
from git_pmem.entry.text import count_entries, some_of, visible
from git_pmem.history.log import Comparison, partial_history
from git_pmem.recall.read import Found
from git_pmem.rules.credentials import redact
from git_pmem.store.gate import Outcome, library_count
from git_pmem.store.workspace import Workspace

_COLOURS = {"added": "green", "changed": "yellow", "retired": "dim", "removed": "red"}


def say_entries(entries: Iterable[Found]) -> None:
    file = None
    for found in entries:
        if found.file != file:
            output.say(f"{chr(10) if file else ''}# {found.file}", "dim")
            file = found.file
        output.say(found.entry.text.removesuffix("\n"))


def say_written(report: WriteReport, as_json: bool) -> None:
    if as_json:
        output.say_json(written_json(report))
    else:
        for found, action, _ in report.written:
            output.say(f"{action} {found.entry.id} in {found.file}")
    say_remarks(report.remarks())
    output.report_skipped(report.outcome.after.skipped())


def written_json(report: WriteReport) -> dict[str, object]:
    entries = []
    for found, action, old in report.written:
        if old and old.conclusion != found.entry.conclusion:
            replaced = old.conclusion
        else:
            replaced = None
        entries.append({**found.as_json(), "action": action, "replaced": replaced})
    return {"entries": entries, **outcome_json(report.outcome)}


def note_effects(outcome: Outcome, is_applied: bool = True) -> None:
    say_remarks(side_effects(outcome, is_applied=is_applied))
    output.report_skipped(outcome.after.skipped())
    if outcome.texts and not is_applied:
        note_preview()


def say_remarks(remarks: Iterable[Remark]) -> None:
    for remark in remarks:
        output.message(*remark)


def outcome_json(outcome: Outcome) -> dict[str, object]:
    return {
        "files": [outcome.after.layer.display(name) for name in outcome.texts],
        "thinned": list(outcome.coarsened),
        "moved": outcome.moved_out(),
        "chars_before": outcome.before.core.size.chars,
        "chars": outcome.after.core.size.chars,
    }


def size_change(outcome: Outcome) -> str:
    before, after = outcome.before, outcome.after
    text = f"{before.core.size.chars:,} → {after.core.size.chars:,} characters"
    if before.has_library and after.has_library:
        text += f" in the core, {library_count(before):,} → "
        text += f"{count_entries(library_count(after))} in the library"
    return text


def note_preview() -> None:
    output.message("hint", "this is a preview; add --apply to do it")


def say_difference(difference: Difference, indent: str = "") -> None:
    entry, change = difference.latest.entry, difference.change
    output.say(f"{indent}{change:8}{entry.id} [{entry.kind}]: {entry.conclusion}", _COLOURS[change])
    for line in difference.particulars:
        output.say(f"{indent}          {line}")


def note_partial_history(workspace: Workspace) -> None:
    if advice := partial_history(workspace):
        output.message("note", advice)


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
            yield from (f"  - {code(line)}" for line in difference.particulars)
    if comparison.pages:
        yield "\n### Pages\n"
    yield from (f"- {code(name)} ({change})" for name, change in comparison.pages.items())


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
