"""What one layer sets for itself, and what comes before or after that."""

import os
from typing import NamedTuple

from git_pmem.operations.setup.configure import effective, git_scope
from git_pmem.repo.config import user_config
from git_pmem.store.layer import PRIVATE
from git_pmem.store.settings import GLOBAL_DIR, SETTINGS, TEAM, Setting, spelled
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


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


def own_settings(workspace: Workspace, snapshot: Snapshot) -> list[OwnSetting]:
    """Return the settings that have an effect in a layer.

    Only those that have an effect there. The private layer has no git config of its own.
    """
    layer, rows = snapshot.layer, []
    has_personal = layer.kind is not PRIVATE and (workspace.is_checkout or layer.is_everywhere)
    personal = user_config(layer.git, git_scope(layer)) if has_personal else {}
    for key, setting in SETTINGS.items():
        if setting.scope == TEAM and setting.only_in in (None, layer.name):
            text = snapshot.config.texts.get(key, "")
            rows.append(OwnSetting(setting, text, _instead(snapshot, setting, text)))
        elif setting.scope != TEAM and has_personal:
            text, project = personal.get(key, ""), Snapshot(workspace.project)
            rows.append(OwnSetting(setting, text, _instead(project, setting, text)))
    return rows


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
