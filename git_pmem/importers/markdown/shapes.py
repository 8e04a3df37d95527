"""Where one note ends and the next begins. When in doubt, text stays together."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from git_pmem.importers.items import CONCLUSION_CHARS
from git_pmem.importers.markdown.outline import BULLET, CODE, TEXT, Piece, Section
from git_pmem.importers.markdown.statement import flat, is_open
from git_pmem.importers.markdown.words import (
    ANSWERS,
    DECISION,
    NUMBERED,
    RULE,
    dated,
    is_banning,
    is_order,
    kind_under,
    role_of,
    split_label,
    word_count,
)

BOX = r"\[([ xX])\] +"
REFERS_BACK = (
    r"(?i)\W*(?:(?:it|they|these|those|that|otherwise|however|then|but|both|also|instead|except"
    r"|exceptions?(?=\W*:)|so|therefore|unless|if so|if not"
    r"|this(?! (?:project|repo\w*|file|document|app\w*|service)))\b"
    r"|例外|因此|所以|否则|但|然后|这样|上述|以上|ただし|そのため|これ|それ|また)"
)
_STEPS = r"(?i)\b(?:steps?|order|workflow|process|procedure|priorit\w+)\b"
_STEPS += "|步骤|流程|顺序|优先级|手順"
_JOINTLY = r"(?i)\b(?:all|any|both|either|only|if|when|unless)\b|同时|任一|全部|只|仅|場合"
_CHECKLIST = r"(?i)check ?list|criteria|definition of done|\b(?:before|every|each)\b"
_CHECKLIST += "|检查清单|提交前|チェックリスト"
_ADVICE = r"(?i)\W*(?:use|prefer|keep|run|write|add|put|name|follow|check|test|no|only)\b|使用|优先"
_BOOKKEEPING = {"", "date", "people", "links", "path", "tag"}
_SENTENCE_WORDS = 5


def is_record(section: Section) -> bool:
    """Whether the section is a decision, a solved problem or a lesson, whose
    parts belong together.
    """
    counts = Counter(_roles(section))
    roles = counts.keys() - _BOOKKEEPING
    if any(counts[role] > 1 for role in ANSWERS) and "status" not in roles and not section.children:
        return False
    # A guide may well have a part on its background and one on its rules, among many others.
    is_a_guide = sum(not role_of(child.title) for child in section.children) > 2 * len(roles)
    is_a_guide |= section.level < 2 and roles <= {RULE, "why"} and bool(section.children)
    has_parts = len(roles) > 1 and (roles.intersection(ANSWERS) or {"status", "why"} <= roles)
    if {DECISION, "status"} <= roles or (has_parts and not is_a_guide):
        return True
    date, title = dated(section.title)
    if any(is_own_note(each) for child in section.children for each in child.walk()):
        return False
    if title and (NUMBERED.match(title) or (date and section.level > 1)):
        return not any(re.match(BOX, piece.text) for piece in section.pieces)
    if section.children or any(re.match(BOX, piece.text) for piece in section.pieces):
        return False
    # A heading that states something, with prose that explains it.
    has_prose = not any(piece.shape == BULLET for top in section.pieces[:1] for piece in top.walk())
    is_statement = section.level > 1 and word_count(title) > _SENTENCE_WORDS
    is_statement &= not any(piece.shape == CODE for piece in section.pieces[:1])
    return (is_order(title) or is_statement) and has_prose


def is_own_note(section: Section) -> bool:
    """Whether it is a record, and no part of one."""
    is_marked = NUMBERED.match(section.title) or dated(section.title)[0]
    has_answer = any(role in ANSWERS for role in _roles(section))
    return bool(is_marked or (has_answer and not role_of(section.title)))


def _roles(section: Section) -> list[str]:
    """Return the roles of the section's subsections and labelled lines."""
    return [*(role_of(child.title) for child in section.children), *map(_role, section.pieces)]


class Group(NamedTuple):
    """The pieces of one note."""

    pieces: list[Piece]
    lead: Piece | None = None  # such as `Do not:`, which goes with each rule of its list
    is_checklist: bool = False


def notes_among(pieces: list[Piece], heading: str, kind: str) -> list[Group]:
    """Divide a section's pieces into notes.

    Rules that stand alone are a note each. All else under one heading is one note.
    """
    pieces = list(_without_introductions(pieces))
    if _is_checklist(pieces, heading):
        return [Group(pieces, is_checklist=True)]
    bullets = [piece for piece in pieces if piece.shape == BULLET]
    is_split = not heading or _is_list_of_rules(bullets, heading, kind)
    rest = last = Group([])
    groups = [rest]
    for piece in pieces:
        if led := _led_by(piece, heading, kind):
            groups += led
        elif last.pieces and _continues(last.pieces, piece):
            last.pieces.append(piece)
        elif _role(piece) not in _BOOKKEEPING or _stands_alone(piece, heading, is_split):
            groups.append(last := Group([piece]))
        else:
            (last := rest).pieces.append(piece)
    groups = [group for group in groups if group.pieces]
    return sorted(groups, key=lambda group: group.pieces[0].lines.start)


def _without_introductions(pieces: list[Piece]) -> Iterator[Piece]:
    """Detach each list from a paragraph above it that does not announce it."""
    for piece in pieces:
        has_list = piece.shape == TEXT and any(each.shape == BULLET for each in piece.children)
        if has_list and not (piece.is_label or is_open(piece.text) or _role(piece)):
            yield from (replace(piece, children=[]), *piece.children)
        else:
            yield piece


def _led_by(lead: Piece, heading: str, kind: str) -> list[Group]:
    """The notes of the list below a lead-in, if that list is not one statement."""
    bullets = [each for each in lead.children if each.shape == BULLET]
    if lead.shape != TEXT or not bullets or _role(lead):
        return []
    is_one_sentence = re.search(_JOINTLY, lead.text) and not all(map(_is_marked, bullets))
    heading, kind = f"{heading} {lead.text}", kind_under(lead.text) or kind
    if is_one_sentence or not _is_list_of_rules(bullets, heading, kind):
        return []
    return [group._replace(lead=lead) for group in notes_among(lead.children, heading, kind)]


def _is_checklist(pieces: list[Piece], heading: str) -> bool:
    """Whether the boxes are a standing checklist, which nobody ever ticks off."""
    boxes = [box[1] for piece in pieces if (box := re.match(BOX, piece.text))]
    is_named_so = re.search(_CHECKLIST, heading) and kind_under(heading) != "task"
    return bool(is_named_so and boxes and set(boxes) == {" "})


def _is_list_of_rules(bullets: list[Piece], heading: str, kind: str) -> bool:
    """Whether the bullets should be separate notes.

    Steps stay together, as does a short list of facts.
    """
    if any(re.match(BOX, each.text) for each in bullets) or kind == "task" or is_banning(heading):
        return True
    marked = [each for each in bullets if _is_marked(each)]
    is_numbered = any(each.number for each in bullets)
    if is_numbered and (re.search(_STEPS, heading) or (kind == "fact" and not marked)):
        return False
    if kind == "fact" and sum(len(flat(each)) for each in bullets) <= CONCLUSION_CHARS:
        return 2 * len(marked) > len(bullets)
    sentences = [each for each in bullets if _is_marked(each) or _is_sentence(each.text, kind)]
    return 2 * len(sentences) > len(bullets)


def _is_marked(piece: Piece) -> bool:
    """Whether it shows that it is a note: as an order or a task, or by a date or a fix."""
    if is_order(piece.text) or re.match(BOX, piece.text) or dated(piece.text)[0]:
        return True
    return any(_role(child) in ANSWERS for child in piece.children)


def _is_sentence(text: str, kind: str) -> bool:
    label, colon, value = text.replace("：", ": ").partition(": ")
    text = value if colon and word_count(label) <= 3 else text
    has_full_stop = text.endswith((".", "。"))
    if kind == "fact":
        return word_count(text) >= (_SENTENCE_WORDS if has_full_stop else _SENTENCE_WORDS + 3)
    return has_full_stop or word_count(text) > _SENTENCE_WORDS or bool(re.match(_ADVICE, text))


def _stands_alone(piece: Piece, heading: str, is_split: bool) -> bool:
    if piece.shape == BULLET:
        is_step = piece.number and re.search(_STEPS, heading)
        return is_split or (is_order(piece.text) and not is_step)
    return piece.shape == TEXT and (not heading or is_order(piece.text[:12]))


def _continues(note: list[Piece], piece: Piece) -> bool:
    """Whether a piece belongs to the note before it.

    `Why: …` stays with `Decision: …`, until a label comes a second time.
    """
    if re.match(BOX, piece.text) or re.match(BOX, note[0].text):
        return False
    if role := _role(piece):
        roles = list(map(_role, note))
        return role not in roles and (role != DECISION or any(roles))
    is_labelled = split_label(piece.text)[0] and _role(note[0]) in ANSWERS
    is_announced = note[-1].shape == TEXT and not note[-1].children and is_open(note[-1].text)
    return bool(is_labelled or is_announced or re.match(REFERS_BACK, piece.text))


def _role(piece: Piece) -> str:
    return role_of(piece.text if piece.is_label else split_label(piece.text)[0])
