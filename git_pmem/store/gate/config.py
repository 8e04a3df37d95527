"""Changing the text of a layer's `config`."""

from collections.abc import Mapping

from git_pmem.memory.layout import CONFIG, FORMAT
from git_pmem.memory.rules.findings import ERROR
from git_pmem.repo.config import edited_config
from git_pmem.store.settings import FORMAT_VERSION, HAS_LIBRARY
from git_pmem.store.snapshot import Snapshot


def with_settings(now: Snapshot, values: Mapping[str, str | None]) -> str:
    """The text of the layer's config, with team settings changed."""
    if not now.config.texts:  # git cannot edit what it cannot parse
        now.refuse(now.config.findings)
    changes, text = dict(values), now.text(CONFIG)
    if changes.get(HAS_LIBRARY.key) == "true" and now.config[FORMAT_VERSION] < FORMAT:
        changes[FORMAT_VERSION.key] = str(FORMAT)
    for key, value in changes.items():
        if now.config.texts.get(key.lower()) != value:
            text = edited_config(now.layer.git, text, key, value)
    return text


def may_start_library(now: Snapshot) -> bool:
    """Whether a write may turn the library on: in a new memory, or in one without commits."""
    is_sound = all(finding.severity != ERROR for finding in now.config.findings)
    if now.config.is_set(HAS_LIBRARY) or not is_sound:
        return False
    return now.layer.is_personal or not now.is_started


def with_library(now: Snapshot) -> Snapshot:
    return now.with_changes({CONFIG: with_settings(now, {HAS_LIBRARY.key: "true"})})
