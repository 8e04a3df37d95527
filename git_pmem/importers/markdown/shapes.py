"""Where one note ends and the next begins. Unless the source parts it, a section stays together."""

import re
from collections.abc import Iterator
from dataclasses import replace

from git_pmem.importers.items import first_sentence
from git_pmem.importers.markdown import words
from git_pmem.importers.markdown.note import Context
from git_pmem.importers.markdown.outline import BULLET, TEXT, Piece, Section
from git_pmem.importers.markdown.statement import is_open
from git_pmem.importers.markdown.words import ANSWERS, BOX, DECISION, RULE, dated, role_of


def is_record(section: Section) -> bool:
    """Whether the section is one decision, problem or lesson, whose parts belong together."""
    found = _roles(section)
    roles = set(found) - {"", *words.METADATA}
    if any(found.count(role) > 1 for role in ANSWERS) and "status" not in found:
        return False
    # A guide may well have a part on its background and one on its rules, among many others.
    is_a_guide = sum(not role_of(child.title) for child in section.children) > 2 * len(roles)
    is_a_guide |= section.level < 2 and roles <= {RULE, "why"} and bool(section.children)
    has_parts = ("status" in found and roles) or (len(roles) > 1 and roles.intersection(ANSWERS))
    if {DECISION, "status"}.issubset(found) or (has_parts and not is_a_guide):
        return True
    if any(is_own_note(each) for child in section.children for each in child.walk()):
        return False
    if any(re.match(BOX, piece.text) for piece in section.pieces):
        return False
    date, title = dated(section.title)
    if title and (words.NUMBERED.match(title) or (date and section.level > 1)):
        return True
    return words.is_order(title) and not words.kind_under(title) and not section.children


def is_own_note(section: Section) -> bool:
    """Whether it is a record, and no part of one."""
    is_marked = words.NUMBERED.match(section.title) or dated(section.title)[0]
    has_answer = any(role in ANSWERS for role in _roles(section))
    return bool(is_marked or (has_answer and not role_of(section.title)))


def _roles(section: Section) -> list[str]:
    """Return the roles of the section's subsections and labelled lines."""
    parts = [role_of(child.title) for child in section.children]
    return parts + [piece.role for piece in section.pieces]


def notes_among(pieces: list[Piece], context: Context) -> list[tuple[list[Piece], Context]]:
    """Divide a section's pieces into the items that stand alone, and one note of all the rest."""
    pieces = list(_without_introductions(pieces))
    boxes = {box[1] for piece in pieces if (box := re.match(BOX, piece.text))}
    if boxes == {" "} and re.search(words.EVERY_TIME, context.headings):
        for piece in pieces:  # nobody ever ticks these off
            piece.text = re.sub(f"^{BOX}", "", piece.text)
        return [(pieces, context._replace(kind="constraint"))]
    rest: list[Piece] = []
    last = rest
    notes = [(rest, context._replace(kind=context.given or "fact", is_section=True))]
    for piece in pieces:
        if led := _led_by(piece, context):
            notes += led
        elif last and _continues(last, piece):
            last.append(piece)
        elif kind := _kind_alone(piece, context):
            last = [piece]
            notes.append((last, context._replace(kind=kind)))
        else:
            last = rest
            rest.append(piece)
    return sorted((note for note in notes if note[0]), key=lambda note: note[0][0].lines.start)


def _without_introductions(pieces: list[Piece]) -> Iterator[Piece]:
    """Detach each list from a paragraph above it that does not announce it."""
    for piece in pieces:
        if piece.leads_a_list and not (piece.is_label or is_open(piece.text) or piece.role):
            yield from (replace(piece, children=[]), *piece.children)
        else:
            yield piece


def _led_by(lead: Piece, context: Context) -> list[tuple[list[Piece], Context]]:
    """The notes of the list below a lead-in, unless the two are one statement."""
    if not lead.leads_a_list or lead.role or re.search(words.JOINTLY, lead.text):
        return []
    notes = notes_among(lead.children, context.under(lead.text, lead=lead))
    return [] if all(own.is_section for _, own in notes) else notes


def _kind_alone(piece: Piece, context: Context) -> str:
    """Return the kind of a piece that is a note of its own, or else an empty string."""
    if re.match(BOX, piece.text):
        return "task"
    if piece.is_named_row:
        return context.given or "fact"
    if piece.role in words.METADATA or piece.shape not in (BULLET, TEXT) or context.request:
        return ""
    if piece.number and re.search(words.STEPS, context.headings):
        return ""
    is_item = piece.shape == BULLET
    is_advice = is_item and not piece.number and context.is_among_rules
    is_work = context.kind in ("task", "bug")
    if not is_work and words.is_order(first_sentence(piece.text), is_advice):
        return "constraint"
    roles = {piece.role, *(child.role for child in piece.children)}
    is_marked = dated(piece.text)[0] or words.name_in(piece.text) or roles & {*ANSWERS, "problem"}
    if is_item and (is_marked or context.kind != "fact"):
        return context.kind
    if is_marked or not (context.headings or piece.number):
        return context.given or "fact"
    return ""


def _continues(note: list[Piece], piece: Piece) -> bool:
    """Whether a piece belongs to the note before it.

    `Why: …` stays with `Decision: …`, until a label comes a second time.
    """
    if re.match(BOX, piece.text) or re.match(BOX, note[0].text) or piece.is_named_row:
        return False
    if piece.role:
        roles = [each.role for each in note]
        is_own = piece.role == DECISION or (piece.role == "symptom" and words.is_order(piece.text))
        return piece.role not in roles and (any(roles) or not is_own)
    is_labelled = words.split_label(piece.text)[0] and note[0].role in ANSWERS
    is_announced = note[-1].shape == TEXT and not note[-1].children and is_open(note[-1].text)
    return bool(is_labelled or is_announced or re.match(words.REFERS_BACK, piece.text))
