"""A page as HTML. Raw HTML stays text, an image becomes a link, and `javascript:` is no link."""

import posixpath
import re
from collections.abc import Iterable
from itertools import pairwise
from urllib.parse import unquote

from flask import url_for
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough
from markdown_it.token import Token
from markupsafe import Markup

from git_pmem.memory.layout import FOLDER, PAGES, holds_entries
from git_pmem.memory.pages import page_name, split_front_matter
from git_pmem.memory.text import visible

_WIDE_FROM = "\u2e80"


def _delimiters(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space in `**重要：** 请注意`, which Chinese and Japanese do not write."""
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


def _follow_links(tokens: Iterable[Token], file: str, layer: str) -> None:
    """A link to a file of the code leads nowhere here, and so is only shown."""
    for link in (token for token in tokens if token.type == "link_open"):
        path, _, anchor = str(link.attrs["href"]).partition("#")
        if not path or re.match(r"[\w+.-]+:|//", path):
            continue
        path = unquote(path)
        is_from_root = path.startswith(("/", f"{FOLDER}/"))
        whole = path.lstrip("/") if is_from_root else f"{FOLDER}/{posixpath.dirname(file)}/{path}"
        name = posixpath.relpath(f"/{whole}", f"/{FOLDER}")
        if name.startswith(f"{PAGES}/"):
            place = url_for("pages.show", name=page_name(name), layer=layer)
            link.attrs["href"] = f"{place}#{anchor}" if anchor else place
        elif holds_entries(name):
            link.attrs["href"] = url_for("entries.index", place=name, layer=layer)
        else:
            link.attrs = {"title": path}
