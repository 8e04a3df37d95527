"""Listing and changing settings."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from git_pmem.entry.layout import CONFIG
from git_pmem.entry.pages import page_name
from git_pmem.entry.text import clipped, count_entries
from git_pmem.errors import PmemError, UsageError, warn
from git_pmem.git.discover import file_that_sets, set_config, user_config, with_comment_kept
from git_pmem.git.run import Git
from git_pmem.recall.status import unread_entries
from git_pmem.rules.credentials import redact
from git_pmem.store import disk, events
from git_pmem.store.gate import Change, library_count, with_settings
from git_pmem.store.journal import Action
from git_pmem.store.layers import Layer
from git_pmem.store.settings import (
    AGENTS,
    BRIEF_CHARS,
    ENTRY_CHARS,
    FORMAT_VERSION,
    GLOBAL_DIR,
    HAS_LIBRARY,
    MAX_BYTES,
    MAX_CHARS,
    MAX_ENTRIES,
    MAX_PAGES,
    PAGE_CHARS,
    SETTINGS,
    TARGET_CHARS,
    TEAM,
    Setting,
    agent_access,
    spelled,
)
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.transaction import transact
from git_pmem.store.workspace import Workspace


class RefusedSettingsError(PmemError):
    """`complaints` says, by key, what is wrong with each value."""

    def __init__(self, complaints: Mapping[str, str], hint: str) -> None:
        super().__init__("; ".join(dict.fromkeys(complaints.values())), hint)
        self.complaints = complaints


class MalformedSettingsError(RefusedSettingsError, UsageError):
    """The values are wrong whatever else is set."""


class Effective(NamedTuple):
    key: str
    value: object
    origin: str
    description: str


class Value(NamedTuple):
    text: str
    origin: str


class OwnSetting(NamedTuple):
    setting: Setting[object]
    text: str  # as the layer has it, good or bad; empty if it has none
    instead: Value | None  # what counts in this repository, if not that

    @property
    def complaint(self) -> str | None:
        return self.setting.complaint(self.text) if self.text else None


def list_settings(snapshot: Snapshot) -> list[Effective]:
    return [effective(snapshot, setting) for setting in SETTINGS.values()]


def effective(snapshot: Snapshot, setting: Setting[object]) -> Effective:
    values = snapshot.settings_for(setting)
    if setting.key == AGENTS.key:
        access = agent_access(values)
        if access.source != AGENTS.key or access.complaint:
            source = "git config" if access.source == AGENTS.key else access.source
            return Effective(setting.key, access.mode, source, setting.description)
    origin = snapshot.layer.display(CONFIG) if values is snapshot.config else "git config"
    is_target = setting.key == TARGET_CHARS.key
    value = snapshot.config.limits.target_chars if is_target else values[setting]
    return Effective(
        setting.key, value, origin if values.is_set(setting) else "default", setting.description
    )


def own_settings(workspace: Workspace, snapshot: Snapshot) -> list[OwnSetting]:
    """Return the settings that have an effect in a layer.

    The private layer has no git config of its own.
    """
    layer, rows = snapshot.layer, []
    has_personal = not layer.is_private and (workspace.is_checkout or layer.is_everywhere)
    personal = user_config(layer.git, git_scope(layer)) if has_personal else {}
    for key, setting in SETTINGS.items():
        if setting.scope == TEAM and setting.only_in in (None, layer.name):
            text = snapshot.config.texts.get(key, "")
            rows.append(OwnSetting(setting, text, _instead(snapshot, setting, text)))
        elif setting.scope != TEAM and has_personal:
            text, project = personal.get(key, ""), Snapshot(workspace.project)
            rows.append(OwnSetting(setting, text, _instead(project, setting, text)))
    return rows


def configure(
    workspace: Workspace, texts: Mapping[Setting[object], str | None], layer_name: str | None
) -> Snapshot:
    """Set values, or with None go back to the default. Returns the layer as it then is."""
    _refuse_malformed(texts)
    values: dict[Setting[object], str | None] = {}
    team, personal = {}, {}
    for setting, text in texts.items():
        values[setting] = None if text is None else spelled(setting.parse(text))
        if setting.scope == TEAM:
            team[setting.key] = values[setting]
        else:
            personal[setting.key] = values[setting]

    def plan(now: Snapshot) -> Change:
        text = with_settings(now, team)
        _refuse_conflicts(now, text, team)
        return Change(files={CONFIG: text or None})

    layer = workspace.layer(layer_name)
    if personal and not layer.is_everywhere:
        workspace.require_checkout()
    if team:
        transact(layer, Action("config", words=", ".join(team)), plan)
    for key, value in personal.items():
        _set_personal(workspace.git, git_scope(layer), key, value)
    after = Snapshot(Workspace(workspace.directory).layer(layer_name))
    if personal:
        events.record_write(after.layer, "config", [], list(personal))
    _warn_of_effects(after, [setting for setting, value in values.items() if value is not None])
    _warn_of_excess(after, values)
    unread = unread_entries(after) if HAS_LIBRARY in values else 0
    if unread:
        text = f"the library is off: nothing is deleted, but it has {count_entries(unread)} unread"
        warn(text, f"`git pmem init{layer.flag} --library` turns it on")
    return after


def git_scope(layer: Layer) -> str:
    """Where its personal settings are saved."""
    return "--global" if layer.is_everywhere else "--local"


def _refuse_malformed(texts: Mapping[Setting[object], str | None]) -> None:
    complaints, hints = {}, []
    for setting, text in texts.items():
        if text is None:
            continue
        complaint = setting.complaint(text)
        if complaint:
            complaints[setting.key] = f"{complaint}, not “{clipped(redact(text), 60)}”"
            hints.append(setting.description)
    if complaints:
        raise MalformedSettingsError(complaints, " ".join(hints))


def _refuse_conflicts(now: Snapshot, text: str, values: Mapping[str, str | None]) -> None:
    """Refuse values that contradict each other.

    The gate would refuse these too, but by a line of a file that is never written.
    """
    known = {finding.message for finding in now.config.findings}
    proposed, complaints = now.with_changes({CONFIG: text}, {}).config, {}
    for finding in proposed.findings:
        if finding.message in known:
            continue
        for key, value in values.items():
            is_format = finding.rule == "newer-format" and key == FORMAT_VERSION.key
            if is_format or key in finding.message:
                change = "be unset" if value is None else f"be “{value}”"
                complaints[key] = f"{key} cannot {change}, since then {finding.message}"
    if complaints:
        raise RefusedSettingsError(complaints, "nothing was saved; give another value")


def _warn_of_excess(after: Snapshot, changed: Collection[Setting[object]]) -> None:
    """Warn if a limit was set below what the layer already holds."""

    def longest_page(*, is_brief: bool) -> int:
        files = [file for file in after.page_files if (page_name(file) == "brief") == is_brief]
        return max((len(after.text(file)) for file in files), default=0)

    def longest_file() -> int:
        return max((chars for _, chars in after.catalogue.library_sizes()), default=0)

    measures: dict[Setting[int], tuple[str, Callable[[], int]]] = {
        MAX_CHARS: ("characters in the core", lambda: after.core.size.chars),
        MAX_BYTES: ("bytes in the core", lambda: after.core.size.bytes),
        MAX_ENTRIES: ("entries in the library", lambda: library_count(after)),
        ENTRY_CHARS: ("characters in the longest library file", longest_file),
        MAX_PAGES: ("pages", lambda: len(after.page_files)),
        PAGE_CHARS: ("characters in the longest page", lambda: longest_page(is_brief=False)),
        BRIEF_CHARS: ("characters in the brief", lambda: longest_page(is_brief=True)),
    }
    changed_keys = {setting.key for setting in changed}
    for setting, (what, measure) in measures.items():
        limit = after.config[setting]
        if setting.key in changed_keys and (size := measure()) > limit:
            message = f"{setting.key} is now {limit:,}, and there are already {size:,} {what}"
            warn(message, "nothing was removed; raise the limit, or make room")


def _warn_of_effects(after: Snapshot, settings: list[Setting[object]]) -> None:
    for setting in settings:
        if setting.scope == TEAM and setting.only_in not in (None, after.layer.name):
            message = f"{setting.key} has no effect in the {after.layer.name} layer"
            warn(message, f"set it in the {setting.only_in} layer")


def _set_personal(git: Git, scope: str, key: str, value: str | None) -> None:
    def text_of(path: str) -> str:
        return Path(path).read_bytes().decode(errors="surrogateescape")

    path = file_that_sets(git, scope, key)
    before = text_of(path) if path else ""
    set_config(git, scope, key, value)
    if path and (kept := with_comment_kept(before, text_of(path), key)) != text_of(path):
        disk.replace(str(Path(path).resolve()), kept)


def _instead(snapshot: Snapshot, setting: Setting[object], own: str) -> Value | None:
    if setting is GLOBAL_DIR and (folder := os.environ.get("PMEM_HOME")):
        return Value(folder, "PMEM_HOME")
    _, value, origin, _ = effective(snapshot, setting)
    if own and not setting.complaint(own) and setting.parse(own) == value:
        return None
    if origin == "git config":
        is_local = setting.key.lower() in user_config(snapshot.layer.git, "--local")
        origin = "this repository's git config" if is_local else "your git config"
    return Value(spelled(value), origin)
