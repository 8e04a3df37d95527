"""What stays in a memory file whose notes are converted in place."""

from git_pmem.entry.parse import BOM, bom_of, split_lines
from git_pmem.errors import StaleWriteError
from git_pmem.importers.items import InPlace, Record, SourceContent
from git_pmem.store.snapshot import Snapshot


def without_converted(now: Snapshot, source: SourceContent, records: list[Record]) -> Snapshot:
    """Return the layer without the notes that are converted in place."""
    changes = {}
    for place in source.in_place:
        if now.text(place.file) != place.text:
            message = f"{place.file} was edited during the import"
            raise StaleWriteError(message, "import it again")
        changes[place.file] = _remainder(place, records)
    return now.with_changes(changes) if changes else now


def file_of(record: Record) -> str:
    return record.source.rpartition(":")[0]


def _remainder(place: InPlace, records: list[Record]) -> str:
    """Return a memory file's text without the notes that were converted.

    A heading goes too, once all that it headed has gone.
    """
    lines = split_lines(place.text.removeprefix(BOM))
    gone: set[int] = set()
    for record in records:
        if file_of(record) == place.file:
            gone.update(record.lines)
    for heading, body in reversed(place.sections):
        if gone.intersection(body) and all(n in gone or lines[n].isspace() for n in body):
            gone.update(heading)
    for number, line in enumerate(lines):
        if line.isspace() and number - 1 in gone:
            gone.add(number)
    kept = "".join(line for number, line in enumerate(lines) if number not in gone)
    return bom_of(place.text) + kept
