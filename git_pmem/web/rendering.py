"""What templates can call. Users' text reaches a page only as text."""

import os
import re
import secrets
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import chain, pairwise
from typing import NamedTuple
from urllib.parse import unquote

from flask import url_for
from jinja2 import Environment
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough
from markdown_it.token import Token
from markupsafe import Markup, escape

from git_pmem.edit.remarks import side_effects
from git_pmem.entry.entry import KINDS, STATUSES, label_of
from git_pmem.entry.hints import browser_text
from git_pmem.entry.layout import FOLDER, PAGES, SHARED, holds_entries
from git_pmem.entry.pages import link_target, outline, page_name, split_front_matter
from git_pmem.entry.text import count, visible
from git_pmem.rules.credentials import redact
from git_pmem.store.layers import LAYER_NAMES, PROJECT, shared_layers
from git_pmem.web.context import (
    back,
    here,
    here_whole,
    layer,
    layer_names,
    notices,
    snapshots,
    workspace,
)

_CONTEXT_LINES = 2
_MAX_WORDS = 1_500  # in a passage whose words are compared, since that is not linear
_WORD = r"(?as)\w+|."

_WIDE_FROM = "\u2e80"
_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<![A-Za-z0-9/*])\*\*(?P<strong>[\w`][^*]*)(?<![\s/])\*\*"
    r"|(?<![\w\]])\[(?P<link>[^\[\]]+)\]\([^\s()]+\)"
)


class Line(NamedTuple):
    change: str  # kept, removed, added, or a gap
    parts: list[tuple[str, bool]]  # each with whether it stands out


def changed_lines(old: str | None, new: str | None, context: int = _CONTEXT_LINES) -> list[Line]:
    before, after = _lines(old), _lines(new)
    lines: list[Line] = []
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(context):
        lines += [Line("gap", [])] if lines else []
        for change, start, end, new_start, new_end in group:
            if change == "equal":
                lines += [Line("kept", [(line, False)]) for line in before[start:end]]
            else:
                lines += _replaced(before[start:end], after[new_start:new_end])
    return lines


def _lines(text: str | None) -> list[str]:
    if text:
        return text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return []


def _replaced(old: list[str], new: list[str]) -> Iterator[Line]:
    words = [re.findall(_WORD, line) for line in old], [re.findall(_WORD, line) for line in new]
    flat = list(chain.from_iterable(words[0])), list(chain.from_iterable(words[1]))
    is_compared = all(0 < len(side) <= _MAX_WORDS for side in flat)
    blocks = SequenceMatcher(None, flat[0], flat[1]).get_matching_blocks() if is_compared else []
    for side, change in enumerate(("removed", "added")):
        kept: set[int] = set()
        for block in blocks:
            kept.update(range(block[side], block[side] + block.size))
        is_alike, number = len(kept) * 2 > len(flat[side]), 0
        for line in words[side]:
            runs: list[tuple[str, bool]] = []
            for index, word in enumerate(line, number):
                stands_out = is_alike and index not in kept
                if runs and runs[-1][1] == stands_out:
                    word = runs.pop()[0] + word
                runs.append((word, stands_out))
            yield Line(change, runs)
            number += len(line)


def _delimiters(state: StateInline, silent: bool) -> bool:
    """Let emphasis touch Chinese and Japanese text.

    CommonMark wants a space in `**重要：** 请注意`, which Chinese and Japanese do not write.
    """
    start, known = state.pos, len(state.delimiters)
    if not (emphasis.tokenize(state, silent) or strikethrough.tokenize(state, silent)):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start] != "_" and before.strip() and after.strip():
        for delimiter in state.delimiters[known:]:
            delimiter.open |= before.isalnum() and max(before, after) >= _WIDE_FROM
            delimiter.close |= after.isalnum() and max(before, after) >= _WIDE_FROM
    return True


_PARSER = MarkdownIt("commonmark", {"html": False, "tasklists": True})
_PARSER.enable(["table", "strikethrough"]).disable("image")
_PARSER.inline.ruler.before("strikethrough", "delimiters", _delimiters)


def markdown(text: str, file: str, layer: str) -> Markup:
    tokens = _PARSER.parse(visible(split_front_matter(text)[1]))
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrs["id"] = re.sub(r"[^\w-]", "", following.content.lower().replace(" ", "-"))
        if style := token.attrs.pop("style", None):  # which the content policy would ignore
            token.attrs["class"] = str(style).removeprefix("text-align:")
        _follow_links(token.children or (), file, layer)
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def plain(text: str) -> str:
    """The words of a piece of a page, on one line."""
    words = []
    for block in _PARSER.parse(text):
        for token in block.children or [block]:
            words.append(" " if token.type.endswith("break") else token.content)
        words.append(" ")
    return " ".join("".join(words).split())


def inline(text: str) -> Markup:
    """A conclusion with its code and bold words. `__init__` and `*.py` are no markup there."""
    text, html, end = visible(text), Markup(), 0
    for match in _INLINE.finditer(text):
        html += escape(text[end : match.start()])
        if match["code"]:
            html += Markup("<code>{}</code>").format(match["code"])
        elif match["strong"]:
            html += Markup("<strong>{}</strong>").format(inline(match["strong"]))
        else:
            html += Markup('<span title="{}">{}</span>').format(match[0], inline(match["link"]))
        end = match.end()
    return html + escape(text[end:])


def _follow_links(tokens: Iterable[Token], file: str, own_layer: str) -> None:
    """Point the links to pages and entries at their views.

    A link to a file of the code leads nowhere here, and so is only shown.
    """
    for link in (token for token in tokens if token.type == "link_open"):
        address = str(link.attrs["href"])
        if (target := link_target(address, file)) is None:
            continue
        path, _, anchor = address.partition("#")
        name, layer = _in_its_layer(target, own_layer)
        if name.startswith(f"{PAGES}/"):
            place = url_for("pages.show", name=page_name(name), layer=layer)
            link.attrs["href"] = f"{place}#{anchor}" if anchor else place
        elif holds_entries(name):
            link.attrs["href"] = url_for("entries.index", place=name, layer=layer)
        else:
            link.attrs = {"title": unquote(path)}


def _in_its_layer(name: str, layer: str) -> tuple[str, str]:
    """A link from the project into the folder of a shared memory leads into that memory."""
    if layer != PROJECT.name or not name.startswith(f"{SHARED}/"):
        return name, layer
    for shared in shared_layers(workspace().project):
        if f"{FOLDER}/{name}".startswith(shared.display("")):
            return f"{FOLDER}/{name}".removeprefix(shared.display("")), shared.name
    return name, layer


def configure_templates(templates: Environment) -> None:
    templates.finalize = _as_text
    templates.filters.update(markdown=markdown, message=_message, label=label_of, counted=count)
    templates.filters.update(number="{:,}".format, outline=outline, page_name=page_name)
    templates.filters.update(inline=inline, plain=plain)
    templates.globals.update(KINDS=KINDS, STATUSES=STATUSES, LAYERS=LAYER_NAMES)
    templates.globals.update(layer_names=layer_names, current_layer=layer)
    templates.globals.update(back=back, here=here, here_whole=here_whole)
    templates.globals.update(entry_url=_entry_url, notices=_notices)
    templates.globals.update(changed_lines=changed_lines, side_effects=side_effects)
    templates.globals.update(
        once=secrets.token_urlsafe, project_name=lambda: os.path.basename(workspace().root)
    )


def _as_text(value: object) -> object:
    """Spell out the hidden characters of a value.

    Every value passes here before it is escaped. Form fields use `|e` to stay exact.
    """
    is_plain = isinstance(value, str) and not isinstance(value, Markup)
    if is_plain:
        return visible(str(value).replace("\r\n", "\n"))
    return value


def _entry_url(entry_id: str) -> str | None:
    """Return the address of an entry, in this view's layer or else in the first that has it."""
    layers = sorted(snapshots(), key=lambda each: each.layer.name != layer().name)
    owner = next((each.layer.name for each in layers if entry_id in each.catalogue), None)
    return owner and url_for("entry.show", id=entry_id, layer=owner)


def _message(text: str) -> Markup:
    """One of our messages, with its commands as code and its ids as links."""
    parts = re.split(r"(`[^`]+`|(?<!\w)'[^\s\]]+'(?!\w))", visible(redact(browser_text(text))))
    for number in range(1, len(parts), 2):
        inner = parts[number][1:-1]
        if parts[number].startswith("`"):
            parts[number] = Markup("<code>{}</code>").format(inner)
        elif url := _entry_url(inner):
            parts[number] = Markup('<a class="id" href="{}">{}</a>').format(url, inner)
    return Markup().join(map(escape, parts))


def _notices(*, keep: bool) -> list[tuple[str, str]]:
    """Return the notices to show. A page that is about to load again leaves them for the next."""
    said = list(notices().items())
    for text, _ in () if keep else said:
        notices().pop(text, None)
    return said
