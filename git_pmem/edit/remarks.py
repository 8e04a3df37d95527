"""What a write has to say beyond its result, worded once for people and agents."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from git_pmem.entry.claims import SYMBOL, digests_of, subjects
from git_pmem.entry.collection import Card, Located, card_of
from git_pmem.entry.draft import Draft
from git_pmem.entry.entry import BAN_LABELS, Entry, canonical_detail, is_link, label_of
from git_pmem.entry.hints import command
from git_pmem.entry.layout import FOLDER, is_library_file
from git_pmem.entry.paths import leaves_repository, plain_path, tied_paths
from git_pmem.entry.text import clipped, count, one_line, some_of
from git_pmem.freshness.disk import missing_path_finder
from git_pmem.git.discover import find_root, ignore_rules
from git_pmem.recall.read import hidden_entries_notice, hidden_private_ids
from git_pmem.rules.credentials import redact
from git_pmem.store.gate import Outcome, library_count
from git_pmem.store.layers import PRIVATE, Layer
from git_pmem.store.snapshot import Snapshot, shared_memories
from git_pmem.store.workspace import Workspace, related_memory

_DID = (
    r"(?i)^(?:(?:I|we)(?: have|['’]ve)? )?(?:successfully )?"
    r"(?:added|implemented|fixed|updated|created|refactored|removed|renamed|wrote|finished"
    r"|completed|bumped|merged) "
    r"|^我?们?(?:已经?(?:添加|新增|实现|修复|完成|更新|重构|删除)"
    r"|(?:添加|新增|实现|修复|完成|更新|重构|删除)了)"
)
_TESTS_PASS = (
    r"(?i)\b(?:tests|checks|suite|CI) (?:(?:now|still|all|are|is) )*"
    r"(?:pass(?:e[sd]|ing)?|green)\W*$"
    r"|测试(?:全部|均|都|已)*通过\W*$"
)
_TEACHES = (
    r"(?i)\b(?:because|since|so|must|never|always|should|only|unless|if|when|until|instead"
    r"|cannot|sure|ensure)\b|因为|所以|必须|不要|不能|禁止|否则|确保|才"
)
_STATES = r"(?i)\b(?:is|are|has|have|needs?|can|do|does)\b"  # as in "Removed rows are kept"

NOTE, WARNING = "note", "warning"
_CLOSEST = 20  # library entries that each new one is compared with
_MAX_SEARCHES = 200  # for more new entries, reading the whole library costs less
_MAX_SHOWN = 20
_BANS_PREVIEWED = 5  # each costs a search of the code


class Remark(NamedTuple):
    severity: str
    text: str  # complete in itself, for a reader with no shell
    hint: str = ""  # for one with a shell


class Advice(NamedTuple):
    """A remark on something that was left behind, with the tool's calls that mend it."""

    remark: Remark
    calls: Sequence[Mapping[str, object]] = ()


def is_work_report(entry: Entry) -> bool:
    """Whether an entry only says what was done or that the tests pass, with no rule, reason or
    cause.
    """
    if not entry.is_live or entry.kind == "constraint":
        return False
    text = entry.conclusion
    if entry.values("cause") or entry.values("tried") or re.search(_TEACHES, text):
        return False
    if re.search(_TESTS_PASS, text):
        return True
    return bool(re.search(_DID, text)) and not re.search(_STATES, text)


def entry_remarks(outcome: Outcome, pairs: Sequence[tuple[Entry | None, Entry]]) -> list[Remark]:
    """Return the remarks on a write, given each entry as it was and as it is."""
    layer, missing_path = outcome.after.layer, missing_path_finder(outcome.after)
    remarks = [*_hiding(outcome.after, [new.id for _, new in pairs]), *_repeats(outcome, pairs)]
    remarks += _new_bans(layer, pairs)
    for old, new in pairs:
        if old:
            remarks += _on_update(old, new, layer)
        if is_work_report(new) and (old is None or old.conclusion != new.conclusion):
            text = (
                f"'{new.id}' reads as a report of finished work, which is no lesson: git has "
                "that. Rewrite it as the rule, cause or decision that will matter later, "
                "or retire it as invalidated"
            )
            remarks.append(Remark(WARNING, text))
        if new.bans_lines and not layer.is_committed:
            text = f"'{new.id}' refuses no line here: only the project's constraints are enforced"
            remarks.append(Remark(WARNING, text))
        if layer.is_about_this_code:
            remarks += _unwatched_symbols(old, new)
        if new.is_live and layer.is_committed:
            remarks += _paths_outside(old, new)
        for path in tied_paths(new):
            if new.is_live and missing_path([path]):
                text = f"'{new.id}' is tied to {path}, which is not there"
                removal = command("write", new.id, layer=layer, remove_detail=path)
                remarks.append(Remark(WARNING, text, f"if it is mistyped, run `{removal}`"))
    rest = remarks[_MAX_SHOWN:]
    if rest:
        hint = f"`{command('check', layer=layer)}` shows those that matter"
        remarks[_MAX_SHOWN:] = [Remark(NOTE, f"there are {len(rest):,} more such remarks", hint)]
    return remarks


def side_effects(outcome: Outcome, *, is_applied: bool = True) -> list[Remark]:
    remarks, layer = [], outcome.after.layer
    if outcome.coarsened:
        text = f"to make room, older entries {'lost' if is_applied else 'would lose'} details: "
        text += f"{coarsened_text(outcome.coarsened)}; {library_advice(layer)}"
        hint = f"`{command('restore', 'ID', layer=layer)}` brings them back" if is_applied else ""
        remarks.append(Remark(NOTE, text, hint))
    moved = outcome.moved_out()
    if moved:
        if outcome.starts_library():
            remarks.append(Remark(NOTE, "the five files were full, so the library is now on"))
        verb = "moved" if is_applied else "would move"
        remarks.append(Remark(NOTE, f"{verb} to the library: {some_of(moved)}"))
    if not outcome.before.is_started and outcome.texts:
        remarks += second_memory_warnings(outcome.after.layer)
    return [*remarks, *_retired_overrides(outcome), *ignored_files(outcome)]


def second_memory_warnings(layer: Layer) -> list[Remark]:
    """Warn, when a layer is started, if a related checkout already has a memory."""
    root = layer.git.directory
    other = related_memory(root) if layer.is_committed else None
    if not other:
        return []
    text = (
        f"this starts a second memory, in {root}, which does not have the entries of {other} "
        "(its superproject, or another checkout)"
    )
    return [Remark(WARNING, text, f"to use that one, delete the new {FOLDER}/ and work from there")]


def ignored_files(outcome: Outcome) -> list[Remark]:
    layer = outcome.after.layer
    new = [name for name in outcome.texts if outcome.before.texts[name] is None]
    paths = [f"{FOLDER}/{name}" for name in new if is_library_file(name)]
    if not layer.is_committed or not paths or find_root(layer.git.directory) is None:
        return []
    rules = ignore_rules(layer.git, paths)
    text = f"no commit will have {some_of(list(rules), 3)}, which git ignores"
    if rules:
        return [Remark(WARNING, f"{text} by the rule at {min(rules.values())}")]
    return []


def library_advice(layer: Layer) -> str:
    init = command("init", layer=layer, library=True)
    return f"`{init}` makes room for every entry with all its details"


def coarsened_text(coarsened: Mapping[str, int]) -> str:
    return some_of([f"{name} ({count(lost, 'detail')})" for name, lost in coarsened.items()], 50)


def on_reused_id(layer: Layer, old: Entry, new: Entry, draft: Draft) -> Advice | None:
    """Warn if an update keeps details that belonged to another conclusion.

    Details that the draft gives again are meant, and are not named.
    """
    if old.conclusion == new.conclusion:
        return None
    given = {canonical_detail(one_line(d)) for d in (*(draft.details or ()), *draft.add_details)}
    old = old.without_digests
    kept = [detail for detail in old.details if detail in new.details and detail not in given]
    groups = {
        "the symptom": [detail for detail in kept if label_of(detail) == "symptom"],
        "the links": [detail for detail in kept if is_link(detail)],
        "the forbids": [detail for detail in kept if label_of(detail) in BAN_LABELS],
    }
    named = [f"{what} that it had: {some_of(each)}" for what, each in groups.items() if each]
    if not named:
        return None
    from git_pmem.words.similar import is_rewording  # most updates need no stemmer

    text = f"'{new.id}' keeps {'; and keeps '.join(named)}"
    removal = command("write", new.id, layer=layer, remove_detail=kept)
    remove = {"action": "write", "id": new.id, "remove_details": kept}
    if is_rewording(old.conclusion, new.conclusion):
        return Advice(Remark(NOTE, text, f"if they no longer fit, run `{removal}`"), [remove])
    text += (
        ". These now bring up the new conclusion. If that is on another subject, "
        "take them out, and write the earlier entry again if it still holds"
    )
    rewrite = {
        "action": "write",
        "conclusion": old.conclusion,
        "kind": old.kind,
        "status": old.status,
        "details": list(old.details),
    }
    undo = command("undo", layer=layer)
    hint = f"run `{undo}` and use a new id; or only take them out: `{removal}`"
    return Advice(Remark(WARNING, text, hint), [remove, rewrite])


def _unwatched_symbols(old: Entry | None, new: Entry) -> Iterator[Remark]:
    known = {*digests_of(new), *(subjects(old) if old else ())}
    for name, kind in subjects(new).items():
        if kind == SYMBOL and name not in known:
            text = f"the code has no one definition of {clipped(name, 80)}, so a change will not "
            yield Remark(NOTE, f"{text}flag '{new.id}'; name it as Class.method, or add its path")


def _paths_outside(old: Entry | None, new: Entry) -> Iterator[Remark]:
    for path in new.values("path"):
        if leaves_repository(plain_path(path)) and not (old and path in old.values("path")):
            text = f"'{new.id}' has the path {clipped(path, 200)}, which is outside the repository"
            yield Remark(WARNING, f"{text}, and so ties it to no file")


def _retired_overrides(outcome: Outcome) -> Iterator[Remark]:
    """Warn that retiring an entry does not bring back the shared one that it hides."""
    now = outcome.after
    if not now.layer.is_committed:
        return
    for shared in shared_memories(now):
        for entry_id in sorted(set(shared.catalogue.ids).intersection(now.catalogue.ids)):
            old, new = outcome.before.catalogue.find(entry_id), now.catalogue.require(entry_id)
            if not new.entry.is_live and (old is None or old.entry.is_live):
                text = f"'{entry_id}' still hides the entry of that id in {shared.layer.name}"
                hint = f"run `{command('forget', entry_id, apply=True)}`"
                yield Remark(WARNING, f"{text}; forget it to use that one again", hint)


def _hiding(written: Snapshot, ids: Sequence[str]) -> list[Remark]:
    if written.layer.is_everywhere:
        return []
    workspace = Workspace(written.layer.git.directory)
    if written.layer.is_committed:
        other = workspace.layer(PRIVATE.name)
    else:
        other = workspace.project
    hidden = sorted(set(ids).intersection(hidden_private_ids([written, Snapshot(other)])))
    if hidden:
        return [Remark(WARNING, hidden_entries_notice(hidden))]
    return []


def _details_only_in(entry: Entry, other: Entry, prefixes: tuple[str, ...]) -> list[str]:
    details = []
    for detail in entry.details:
        if detail.startswith(prefixes) and detail not in other.details:
            details.append(detail)
    return details


def _on_update(old: Entry, new: Entry, layer: Layer) -> Iterator[Remark]:
    activate, undo = (
        command("write", new.id, layer=layer, status="active"),
        command("undo", layer=layer),
    )
    if old.conclusion != new.conclusion:
        text = f"this replaced the {old.kind} '{old.id}', which said: {old.conclusion}"
        yield Remark(NOTE, text, f"if that was another matter, run `{undo}`")
        if old.values("verified") == new.values("verified") != []:
            yield Remark(NOTE, f"'{new.id}' keeps the evidence for its earlier conclusion")
    if not set(new.values("verified")) <= set(old.values("verified")):  # confirming mends links
        lost = _details_only_in(old, new, ("path: ", "symbol: "))
        added = _details_only_in(new, old, ("path: ",))
        if lost:
            text = f"'{new.id}' no longer has {some_of(lost)}"
            if old.values("path") and not new.values("path"):
                hint = f"if its code lives on elsewhere, give it that path; or run `{undo}`"
                yield Remark(WARNING, f"{text}, and is left with no path", hint)
            else:
                yield Remark(NOTE, f"{text}, and now has {some_of(added)}" if added else text)
    if new.is_live and not old.is_live:
        yield Remark(NOTE, f"'{new.id}' was retired, and is {new.status} again")
    elif new.status == "active" and old.status != "active":
        yield Remark(NOTE, f"'{new.id}' was {old.status}, and is active again")
    elif new.is_live and new.status == old.status != "active" and _says_more(old, new):
        text = f"'{new.id}' stays {new.status}; if it is open again, give it the status active"
        yield Remark(NOTE, text, f"run `{activate}`")
    elif not new.is_live and not old.is_live:
        text = f"'{new.id}' stays retired, so no agent gets it until its status is active"
        yield Remark(NOTE, text, f"run `{activate}`")


def _says_more(old: Entry, new: Entry) -> bool:
    return old.conclusion != new.conclusion or old.values("symptom") != new.values("symptom")


def _new_bans(layer: Layer, pairs: Sequence[tuple[Entry | None, Entry]]) -> Iterator[Remark]:
    """Show what each new ban would match today.

    A ban is shown again when its paths change, since it then covers other code.
    """
    bans = []
    for old, new in pairs:
        known = old.details if old and old.values("path") == new.values("path") else ()
        for detail in new.details:
            if label_of(detail) in BAN_LABELS and detail not in known and new.is_enforced:
                bans.append((new, detail))
    yield from _command_bans(layer, bans)
    bans = [(entry, ban) for entry, ban in bans if label_of(ban) != "forbid-command"]
    if not bans or not layer.is_committed or find_root(layer.git.directory) is None:
        return
    from git_pmem.edit.ban_preview import matches_today, misreads_letters

    for entry, ban in bans[:_BANS_PREVIEWED]:
        matches, shown = matches_today(layer.git, entry, ban), clipped(ban, 80)
        where = (
            "the part of today's code that was searched" if matches.is_partial else "today's code"
        )
        text = f"'{shown}' matches {count(matches.lines, 'line')} of {where}"
        if matches.lines:
            examples = []
            for line in matches.examples:
                quoted = clipped(redact(line.text.strip()), 100)
                examples.append(f"{line.file}:{line.number}: {quoted}")
            text += f", which may stay; new ones like these are refused: {' | '.join(examples)}"
        text += f". It acts on lines added to files {_where(layer, entry)}; "
        text += "to stop a command, use forbid-command"
        yield Remark(NOTE, text)
        if misreads_letters(ban, matches):
            text = f"in '{shown}', \\b and \\w take only ASCII for letters, so it misreads others"
            yield Remark(
                WARNING, f"{text}; write \\pL for a letter, and (?:^|\\PL) for a word's start"
            )


def _command_bans(layer: Layer, bans: Sequence[tuple[Entry, str]]) -> Iterator[Remark]:
    for entry, ban in bans:
        if label_of(ban) == "forbid-command":
            text = f"'{clipped(ban, 80)}' stops an agent's shell command that runs this program "
            text += f"with these words in order, {_where(layer, entry)}; it does not look at files"
            yield Remark(NOTE, text)


def _where(layer: Layer, entry: Entry) -> str:
    paths = entry.values("path")
    if paths:
        return f"in {clipped(', '.join(paths), 200)}"
    if layer.is_everywhere:
        return "in every project"
    return "everywhere in the repository (a path narrows it)"


def _repeats(outcome: Outcome, pairs: Sequence[tuple[Entry | None, Entry]]) -> Iterator[Remark]:
    added, layer = [new for old, new in pairs if old is None], outcome.after.layer
    if not added:
        return
    from git_pmem.words.similar import find_similar  # an update never needs the stemmer

    retired = {new.id for _, new in pairs if not new.is_live}
    known = [card for card in _worded_like(outcome.before, added) if card.id not in retired]
    cards = [card_of(Located(entry, "", 0)) for entry in added]
    for new, similarity in find_similar(cards, known).items():
        update = command("write", similarity.other, layer=layer)
        forget = command("forget", layer=layer, id=new, apply=True)
        hint = f'to keep one, update it with `{update} "…"` and run `{forget}`'
        yield Remark(NOTE, similarity.about(new), hint)


def _worded_like(snapshot: Snapshot, entries: Sequence[Entry]) -> list[Card]:
    """The entries worth comparing with these: all of the core, and the closest in the library."""
    if not library_count(snapshot) or len(entries) > _MAX_SEARCHES:
        return snapshot.catalogue.cards
    from git_pmem.recall.ties import Scorer

    scorer, closest = Scorer([snapshot]), set[int]()
    for entry in entries:
        scores = scorer.rank(entry.conclusion).scores
        closest.update(islice(scorer.corpus.best_first(scores), _CLOSEST))
    return [*map(card_of, snapshot.core.located), *map(scorer.corpus.card, closest)]
