"""A page as HTML. Raw HTML stays text, an image becomes a link, and `javascript:` is no link."""

import re
from collections.abc import Iterable
from itertools import pairwise
from urllib.parse import unquote

from flask import url_for
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough
from markdown_it.token import Token
from markupsafe import Markup, escape

from git_pmem.memory.layout import FOLDER, PAGES, SHARED, holds_entries
from git_pmem.memory.links import link_target
from git_pmem.memory.pages import page_name, split_front_matter
from git_pmem.memory.text import visible
from git_pmem.store.layer import PROJECT
from git_pmem.store.shared import shared_layers
from git_pmem.web.context import workspace

_WIDE_FROM = "\u2e80"
_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`{1,3})(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
    r"|(?<![A-Za-z0-9/*])\*\*(?P<strong>[\w`][^*]*)(?<![\s/])\*\*"
    r"|(?<![\w\]])\[(?P<link>[^\[\]]+)\]\([^\s()]+\)"
)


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
