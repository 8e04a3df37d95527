"""What the tool's actions do. They call the same operations as the command line."""

import glob
import json
import os
from collections.abc import Iterable, Mapping, Sequence

from git_pmem.agents.arguments import Arguments
from git_pmem.agents.hosts import all_hosts, current_conversation
from git_pmem.agents.schema import ACTIONS, SCHEMA
from git_pmem.edit import pages
from git_pmem.edit.correct import correct
from git_pmem.edit.drafts import draft_from_fields
from git_pmem.edit.tidy import forget
from git_pmem.edit.write import WriteReport, write
from git_pmem.entry.briefing import headline, in_full, line_marks
from git_pmem.entry.collection import Card, Selection, by_priority, card_of
from git_pmem.entry.draft import Draft, choose
from git_pmem.entry.entry import KINDS, STATUSES, canonical_detail, label_of
from git_pmem.entry.hints import for_layer
from git_pmem.entry.layout import SHARED, memory_file
from git_pmem.entry.pages import outline
from git_pmem.entry.text import count, escape, visible
from git_pmem.errors import PmemError, UnknownIdError, UsageError, collected_warnings, warn
from git_pmem.extras.notes import notes_of, share_note
from git_pmem.freshness.assess import assess_cards
from git_pmem.history.versions import explain_unknown_id
from git_pmem.recall.read import Found, Passage, checked, read, select_cards
from git_pmem.recall.search import Query, search
from git_pmem.rules.credentials import redact
from git_pmem.store.crashes import explained
from git_pmem.store.events import READ, note_use, trail
from git_pmem.store.layers import LAYER_NAMES, PROJECT
from git_pmem.store.snapshot import Snapshot, searched_layers, with_lower_layers
from git_pmem.store.workspace import Workspace

_HUMAN_ACTIONS = ("promote", "compact")
_SEARCH_RESULTS, _MAX_NAMED = 10, 10
MAX_RESULT_CHARS = 8_000
ROOM = MAX_RESULT_CHARS - 600  # the rest is for saying what was left out


def call_tool(arguments: Mapping[str, object]) -> tuple[str, bool]:
    """Run one call of the tool. Return its text, and whether that is an error."""
    try:
        with collected_warnings() as warnings:
            request = Request(arguments)
            text, is_error = _answer(request), False
    except PmemError as error:
        text, is_error = visible(redact(f"error: {error.message}\nhint: {error.hint}")), True
    except OSError as error:
        text, is_error = f"error: {error.strerror}\nhint: tell the user", True
    except Exception as error:
        failure = explained("the tool", error)
        text, is_error = visible(f"error: {failure.message}\nhint: {failure.hint}"), True
    text = "".join(escape(f"warning: {w.message}; {w.hint}") + "\n" for w in warnings) + text
    if len(text) > MAX_RESULT_CHARS:
        text = f"{text[:ROOM]}\n({len(text) - ROOM:,} more characters are left out.)"
    return text, is_error


class Request(Arguments):
    """A call that the tool may go on with, and the layer that it is about."""

    def __init__(self, arguments: Mapping[str, object]) -> None:
        super().__init__(_without_host_arguments(arguments))
        unknown = [key for key in self.fields if key not in SCHEMA["properties"]]
        if unknown:
            raise UsageError(
                f"there is no argument {', '.join(unknown)}, so nothing was done",
                "leave that out, or for a write put its text in conclusion or details; "
                f"the arguments are {', '.join(SCHEMA['properties'])}",
            )
        self.take("action")
        if self.action in _HUMAN_ACTIONS:
            hint = "ask the user to run that `git pmem` command"
            raise UsageError(f"{self.action} is for people to do", hint)
        self.action = choose("known action", self.action, ACTIONS)

        given = self.take("cwd")
        directory = os.path.expanduser(given or ".")
        if not os.path.isdir(directory):
            raise UsageError("cwd is not a folder", "give the project's absolute path")
        self.workspace = Workspace(directory)
        self._check_access()
        scope = self.take("scope") or PROJECT.name
        if not scope.startswith(f"{SHARED}/"):  # a model may give the name that it was told
            scope = choose("scope", scope, LAYER_NAMES)
        self.layer = self.workspace.layer(scope)
        self.place: dict[str, str] = {}  # the arguments that take another call to this layer
        if scope != PROJECT.name:
            self.place["scope"] = scope
        if given:
            self.place["cwd"] = given
        if self.action in ("write", "page_write") and self.layer.is_committed:
            _check_new_memory_outside_git(self.workspace, is_chosen=given is not None)
        offset = self.take("offset") or "0"
        if not offset.isdecimal() or len(offset) > 9:
            raise UsageError("offset is not a whole number", "give the one from the last result")
        self.offset = int(offset)

    def _check_access(self) -> None:
        """The user's setting holds where the server runs, and also where `cwd` leads."""
        for workspace in (self.workspace, Workspace()):
            access = workspace.agents
            if not (access.may_write if self.writes else access.may_read):
                hint = "go on without it, and do not reach the memory in another way"
                raise PmemError(f"nothing was done: {access.reason}", hint)


def _without_host_arguments(arguments: Mapping[str, object]) -> dict[str, object]:
    own = dict(arguments)
    for host in all_hosts():
        for name in host.added_arguments:
            own.pop(name, None)
    return own


def _check_new_memory_outside_git(workspace: Workspace, *, is_chosen: bool) -> None:
    """Guard against starting a memory in a folder that is no repository.

    A host that was started above the repositories starts the server there too.
    """
    if workspace.is_checkout or Snapshot(workspace.project).is_started:
        return
    below = glob.iglob(os.path.join(glob.escape(workspace.root), "*", ".git"))
    repositories = sorted(map(os.path.dirname, below))[:_MAX_NAMED]
    message = f"{workspace.root} is not in a git repository"
    choices = f" ({', '.join(repositories)})" if repositories else ""
    hint = f"give a repository as cwd{choices}, or scope global for what holds in all projects"
    if repositories and not is_chosen:
        hint += "; to keep a memory here all the same, give this folder as cwd"
        raise PmemError(f"{message}, so nothing was written", hint)
    warn(f"{message}, so no commit will share a memory that is kept here", hint)


def _answer(request: Request) -> str:
    try:
        return _ACTIONS[request.action](request)
    except PmemError as error:
        error.hint = for_layer(error.hint, request.layer)
        if isinstance(error, UnknownIdError):
            raise explain_unknown_id(
                request.workspace, error, request.layer.name, lambda to: f"give scope {to.name}"
            ) from None
        raise


def _write(request: Request) -> str:
    entry_id, conclusion = request.take("id") or "", request.take("conclusion", "text")
    lines = list(map(canonical_detail, request.take_lines("details")))
    paths = [line.removeprefix("path: ") for line in lines if label_of(line) == "path"]
    labelled = [line for line in lines if label_of(line) not in (None, "path")]
    fields = {
        "id": entry_id.strip(),
        "conclusion": conclusion,
        "if_hash": request.take("hash"),
        "details": [line for line in lines if not label_of(line)] or None,
        "add_details": labelled,
        "remove_details": request.take_lines("remove_details"),
        "path": paths + request.take_lines("path"),
    }
    draft = draft_from_fields(request.workspace, request.fields | fields)
    return _reported(
        request, write(request.layer, [draft]), "removed" if draft.remove_details else "replaced"
    )


def _correct(request: Request) -> str:
    entry_id, verdict = request.need("id"), request.need("verdict", "status")
    reason, by, seen = request.need("reason", "text"), request.take("by"), request.take("hash")
    request.take("file", "kind")  # the id says which entry
    merge = request.take_flag("merge")
    request.finish()
    edit = Draft(entry_id, if_hash=seen)
    return _reported(
        request, correct(request.layer, entry_id, verdict, reason, by, edit, merge=merge)
    )


def _forget(request: Request) -> str:
    entry_id = request.need("id").strip()
    request.take("kind", "status")  # the id says which entry
    request.finish()
    finished = Selection((entry_id,), statuses=tuple(s for s in STATUSES if s != "active"))
    found, _ = forget(request.layer, finished, apply=True)
    if not found:
        hint = "retire it with correct, or write it as done or resolved; or ask the user"
        raise PmemError(f"'{entry_id}' is active, and only people forget an active entry", hint)
    return escape(f"forgot {entry_id}, which said: {found[0].entry.conclusion}")


def _reported(request: Request, report: WriteReport, verb: str = "replaced") -> str:
    lines = []
    for found, action, old in report.written:
        lines.append(f"{action} {found.entry.id} in {found.file}; hash {found.entry.hash}")
        for detail in old.without_digests.details if old else ():
            if detail not in found.entry.details:
                lines.append(f"This {verb} the detail: {detail}")
    calls = {advice.remark: advice.calls for advice in report.advice}
    for remark in report.remarks():
        lines.append(f"{remark.severity}: {remark.text}")
        for call in calls.get(remark, ()):
            arguments = json.dumps({**call, **request.place}, ensure_ascii=False)
            lines.append(f"  If that needs mending, call: {arguments}")
    return "\n".join(map(escape, lines))


def _read(request: Request) -> str:
    selection, snapshot = _selection(request), Snapshot(request.layer)
    if request.action == "list" and not selection.ids:
        cards, marks = select_cards(snapshot, selection), {}
        ordered = _in_order(cards)
        # Checking is slow. Marks only lengthen a line, so no entry after these can be shown.
        end = request.offset + len(_fitting(map(headline, ordered[request.offset :])))
        shown = {card.id for card in ordered[request.offset : end]}
        live = [card for card in cards if card.is_live and card.id in shown]
        for entry_id, each in assess_cards(snapshot, live).items():
            marks[entry_id] = each.marks + request.layer.marks
    else:
        found = read(with_lower_layers(request.workspace, snapshot), selection)
        if request.action == "read":
            note_use(request.layer, READ, selection.ids)
            return _paged(_whole(found), request.offset) + _skipped([snapshot])
        ordered = _in_order([card_of(each.located) for each in found])
        end = len(ordered)
        marks = {item.entry.id: line_marks(item.doubts, item.notes) for item in checked(found)}
    lines = [headline(card, marks.get(card.id, request.layer.marks)) for card in ordered[:end]]
    return _paged(lines, request.offset, beyond=len(ordered) - len(lines)) + _skipped([snapshot])


def _in_order(cards: Sequence[Card]) -> list[Card]:
    return by_priority(cards) + [card for card in cards if not card.is_live]


def _search(request: Request) -> str:
    text, paths = request.need("query", "text", "id"), request.take_lines("path")
    query = Query(text, _selection(request), request.workspace.paths_asked_for(paths))
    snapshots = searched_layers(request.workspace, request.layer)
    hits, total = search(snapshots, query, request.offset + _SEARCH_RESULTS)
    blocks = _whole([hit.found for hit in hits])
    return _paged(blocks, request.offset, _SEARCH_RESULTS, total - len(hits)) + _skipped(snapshots)


def _note(request: Request) -> str:
    text = request.take("text", "conclusion")
    request.finish()
    if text is None:
        notes = reversed(notes_of(request.layer))
        return _paged(
            [escape(f"{note.time}: {note.text}") + "\n" for note in notes], request.offset
        )
    share_note(request.layer, current_conversation() or f"tool-{os.getpid()}", text)
    return "shared"


def _audit(request: Request) -> str:
    events = trail(request.workspace.project, request.take("query"))
    request.finish()
    lines = [escape(json.dumps(event, ensure_ascii=False)) + "\n" for event in events]
    return _paged(lines, request.offset)


def _selection(request: Request) -> Selection:
    kinds = tuple(choose("kind", kind, KINDS) for kind in request.take_lines("kind"))
    statuses = tuple(choose("status", each, STATUSES) for each in request.take_lines("status"))
    ids, file, query = tuple(request.take_lines("id")), request.take("file"), request.take("query")
    request.take("limit")  # a result has its own
    request.finish()
    return Selection(ids, kinds, statuses, file and memory_file(file), query)


def _whole(found: Sequence[Found | Passage]) -> list[str]:
    """A block for each entry, or several for one that is longer than a result."""
    entries = [each for each in found if isinstance(each, Found)]
    items, blocks = iter(checked(entries)), []
    for each in found:
        if isinstance(each, Found):
            item = next(items)
            text = in_full(each.entry, line_marks(item.doubts, item.notes))
        else:
            text = each.in_full()
        text += escape(f"  (in {each.file}; hash {each.hash})") + "\n"
        blocks += [text[start : start + ROOM] for start in range(0, len(text), ROOM)]
    return blocks


def _skipped(snapshots: Sequence[Snapshot]) -> str:
    places = sum(len(snapshot.skipped()) for snapshot in snapshots)
    if not places:
        return ""
    return f"({count(places, 'place')} could not be read: run `git pmem check`.)\n"


def _read_page(request: Request) -> str:
    name, snapshot = request.take("id"), Snapshot(request.layer)
    request.finish()
    if name is None:
        lines = []
        for page in pages.list_pages(snapshot):
            lines.append(escape(f"{page.name}: {outline(page.text).title}") + "\n")
        return _paged(lines, request.offset)
    page = pages.read_page(pages.owner_of_page(snapshot, name), name)
    text, end = visible(page.text.replace("\r\n", "\n")), request.offset + ROOM
    more = f"\n({len(text) - end:,} more characters left out: call again with offset {end}.)"
    heading = escape(f"Page {' of '.join([page.name, *page.layer.marks])}; hash {page.hash}")
    return f"{heading}\n\n{text[request.offset : end]}" + (more if end < len(text) else "")


def _write_page(request: Request) -> str:
    name, seen, old = request.need("id"), request.take("hash"), request.take("old")
    is_deletion = old is not None and "text" in request.blank
    text = request.take("text")
    is_addition = request.take_flag("append")
    request.finish()
    if (text is None and not is_deletion) or (is_addition and old is not None):
        raise UsageError("page_write needs text, and at most one of old and append", "give those")
    if seen is not None and seen.strip().lower() == pages.FORCE:
        raise UsageError(
            "only a person may overwrite a page unread", "give the hash from page_read"
        )
    if old is not None:
        page = pages.patch_page(request.layer, name, old, text or "", seen)
    else:
        save = pages.append_to_page if is_addition else pages.write_page
        page = save(request.layer, name, text or "", seen)
    return escape(f"wrote the page {page.name}; hash {page.hash}")


def _paged(blocks: Sequence[str], offset: int, at_most: int | None = None, beyond: int = 0) -> str:
    """Join as many blocks as fit, from `offset` on, and say how many are left.

    `beyond` counts further blocks that were never made.
    """
    page = _fitting(blocks[offset:][:at_most])
    text, end = "".join(page), offset + len(page)
    if (rest := len(blocks) + beyond - end) > 0:
        text += f"({rest:,} more left out: call again with offset {end}.)\n"
    return text or "Nothing matches.\n"


def _fitting(blocks: Iterable[str]) -> list[str]:
    """The first blocks that a result has room for, and at least one."""
    page: list[str] = []
    size = 0
    for block in blocks:
        size += len(block)
        if page and size > ROOM:
            break
        page.append(block)
    return page


_ACTIONS = {
    "write": _write,
    "read": _read,
    "list": _read,
    "search": _search,
    "correct": _correct,
    "forget": _forget,
    "note": _note,
    "audit": _audit,
    "page_read": _read_page,
    "page_write": _write_page,
}
