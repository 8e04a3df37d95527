"""What templates can call. Users' text reaches a page only as text."""

import os
import re
import secrets

from flask import url_for
from jinja2 import Environment
from markupsafe import Markup, escape

from git_pmem.memory.entry import KINDS, STATUSES
from git_pmem.memory.labels import label_of
from git_pmem.memory.pages import outline, page_name
from git_pmem.memory.rules.credentials import redact
from git_pmem.memory.text import count, visible
from git_pmem.operations.editing.remarks import side_effects
from git_pmem.store.layer import LAYER_NAMES
from git_pmem.web.changes import changed_lines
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
from git_pmem.web.markdown import inline, markdown, plain
from git_pmem.web.wording import for_a_form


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
    parts = re.split(r"(`[^`]+`|(?<!\w)'[^\s\]]+'(?!\w))", visible(redact(for_a_form(text))))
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
