"""How the results of writes are shown."""

from collections.abc import Iterable

from git_pmem.cli import output
from git_pmem.edit.remarks import Remark, side_effects
from git_pmem.edit.write import WriteReport
from git_pmem.entry.text import count_entries
from git_pmem.store.gate import Outcome, library_count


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
        output.note_preview()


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
