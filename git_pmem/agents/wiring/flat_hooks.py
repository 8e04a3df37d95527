"""Hook files that list each event's commands directly, without groups."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from git_pmem.agents.wiring.edits import HOOK_COMMAND, Edit, edited_json, keep_only, member

_BARE = {"version": 1}


def flat_hooks(root: Path | None, hooks: Mapping[str, dict[str, Any]]) -> Edit:
    """Return the edit for a file that lists hooks directly under each event."""

    def add(settings: dict[str, Any]) -> None:
        settings.update(_BARE | settings)
        for event, hook in hooks.items():
            present = member(member(settings, "hooks", {}), event, [])
            if list(filter(_is_ours, present)) != [hook]:
                present[:] = [*_others(present), hook]

    def remove(settings: dict[str, Any]) -> None:
        had_hooks = "hooks" in settings
        for event in hooks:
            keep_only(settings, "hooks", event, _others)
        if had_hooks and settings == _BARE:
            settings.clear()

    return Edit(
        lambda text: edited_json(text, add, root), lambda text: edited_json(text, remove, root)
    )


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and HOOK_COMMAND in str(hook.get("command"))


def _others(hooks: Any) -> Any:
    if isinstance(hooks, list):
        return [hook for hook in hooks if not _is_ours(hook)]
    return hooks
