"""The ids under which releases up to 0.2 may have stored a part of a file.

They made a note of a section or of a paragraph or bullet, by rules that no longer hold. So every
choice is tried here: an id that was never given matches no entry.
"""

import re
from collections.abc import Iterable, Iterator

from git_pmem.entry.draft import stable_id
from git_pmem.importers.markdown.note import Context
from git_pmem.importers.markdown.outline import Piece, Section
from git_pmem.importers.markdown.shapes import BOX
from git_pmem.importers.markdown.words import DECISION, dated, role_of, split_label


def ids_of_pieces(pieces: Iterable[Piece], heading: str, context: Context) -> Iterator[str]:
    for piece in (each for top in pieces for each in top.walk()):
        led = (f"{piece.text} {child.text}" for child in piece.children)
        for opening in (piece.text, heading, *led):
            yield from _ids(opening, context)
            yield from _ids(split_label(opening)[1], context)


def ids_of_heading(section: Section, outer: Context) -> Iterator[str]:
    """Yield the ids that the whole section may have had as one note."""
    context, title = outer.under(section.title, is_topic=False), dated(section.title)[1]
    yield from _ids(title, context)
    texts = []
    for part in section.walk():
        own = [each.text for piece in part.pieces for each in piece.walk()]
        texts += [*own[:1], f"{part.title}: {''.join(own[:1])}", *own[1:]]
    decided = [text for text in texts if role_of(split_label(text)[0]) == DECISION]
    for text in (*decided[:2], *texts[:8]):  # the id had the decision, or the first plain text
        yield from _ids(f"{title}: {split_label(text)[1]}", context)
        yield from _ids(f"{title}: {text}", context)


def ids_within(section: Section, outer: Context) -> Iterator[str]:
    context = outer.under(section.title, is_topic=section.level > 1)
    yield from ids_of_heading(section, outer)
    yield from ids_of_pieces(section.pieces, section.title, context)
    for child in section.children:
        yield from ids_within(child, context)


def _ids(opening: str, context: Context) -> Iterator[str]:
    words = dated(re.sub(f"^{BOX}", "", opening))[1]
    for globs in {context.globs, ()}:
        yield stable_id(words, "\n".join([context.date or "", *globs, *context.topics, opening]))
