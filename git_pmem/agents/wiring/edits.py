"""Ways to add our part to someone else's file, and to take it out again.

Each works on text with LF endings and no BOM, and raises ValueError if it cannot read the file.
"""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from git_pmem.agents.wiring.json_comments import plain, spliced
from git_pmem.agents.wiring.json_layout import rewritten
from git_pmem.memory.syntax.block import with_block, without_block

SERVER = "pmem"
HOOK_COMMAND = "git pmem hook"

Hooks = Mapping[str, list[dict[str, Any]]]  # groups, by event


class Edit(NamedTuple):
    add: Callable[[str], str]
    remove: Callable[[str], str]

    def then(self, other: "Edit") -> "Edit":
        return Edit(
            lambda text: other.add(self.add(text)), lambda text: self.remove(other.remove(text))
        )


def whole_file(content: str) -> Edit:
    return Edit(lambda _: content, lambda _: "")


def marked_block(start: str, body: str, end: str) -> Edit:
    return Edit(
        lambda text: with_block(text, (start, end), body),
        lambda text: without_block(text, (start, end)),
    )


def json_settings(
    root: Path | None,
    hooks: Hooks,
    server: Mapping[str, Any] | None = None,
    permission: str | None = None,
    *,
    servers: str = "mcpServers",
    is_strict: bool = False,
) -> Edit:
    """Return the edit that adds our hooks, server and permission to a JSON file.

    The file may have comments and trailing commas, unless its host `is_strict`.
    """

    def add(settings: dict[str, Any]) -> None:
        for event, groups in hooks.items():
            present = member(member(settings, "hooks", {}), event, [])
            if [group for group in present if _our_hooks(group)] != groups:
                present[:] = _without_our_hooks(present) + groups
        if server:  # what the user added to our entry stays
            member(member(settings, servers, {}), SERVER, {}).update(server)
        if permission:
            allowed = member(member(settings, "permissions", {}), "allow", [])
            allowed += [] if permission in allowed else [permission]

    def remove(settings: dict[str, Any]) -> None:
        for event in hooks:
            keep_only(settings, "hooks", event, _without_our_hooks)
        if server:
            keep_only(settings, servers, SERVER, lambda _: None)
        if permission:
            keep_only(
                settings, "permissions", "allow", lambda all: [p for p in all if p != permission]
            )

    return Edit(
        lambda text: edited_json(text, add, root, is_strict=is_strict),
        lambda text: edited_json(text, remove, root, is_strict=is_strict),
    )


def toml_server(server: Mapping[str, Any]) -> Edit:
    def add(text: str) -> str:
        document = tomlkit.parse(text)
        servers = member(document, "mcp_servers", tomlkit.table(is_super_table=True))
        ours = member(servers, SERVER, {})
        ours.update({key: value for key, value in server.items() if ours.get(key) != value})
        return document.as_string()

    def remove(text: str) -> str:
        document = tomlkit.parse(text)
        if SERVER not in member(document.unwrap(), "mcp_servers", {}):
            return text
        del member(document, "mcp_servers", {})[SERVER]
        return re.sub(r"\n+\Z", "\n", document.as_string()).lstrip("\n")

    return Edit(add, remove)


def edited_json(
    text: str,
    change: Callable[[dict[str, Any]], None],
    root: Path | None,
    *,
    is_strict: bool = False,
) -> str:
    bare = text if is_strict else plain(text)
    before, settings = (json.loads(bare.rstrip() or "{}") for _ in range(2))
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    change(settings)
    if settings == before:
        return text
    if bare != text:
        return spliced(text, settings)
    return rewritten(text, settings, root) if settings else ""


def member(parent: Any, key: str, empty: Any) -> Any:
    if key not in parent:
        parent[key] = empty
    if not isinstance(parent[key], list if isinstance(empty, list) else Mapping):
        raise ValueError(f"its `{key}` has an unexpected type")
    return parent[key]


def keep_only(settings: dict[str, Any], section: str, key: str, rest: Callable[[Any], Any]) -> None:
    """Keep only `rest` of a value, and no container that this leaves empty."""
    members = settings.get(section)
    if not isinstance(members, dict) or not isinstance(members.get(key), list | dict):
        return
    kept = rest(members[key])
    if kept:
        members[key] = kept
    elif members[key]:
        del members[key]
        if not members:
            del settings[section]


def _our_hooks(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return [
        hook
        for hook in (hooks if isinstance(hooks, list) else [])
        if isinstance(hook, dict) and str(hook.get("command")).startswith(HOOK_COMMAND)
    ]


def _without_our_hooks(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        if not (ours := _our_hooks(group)):
            kept.append(group)
        elif others := [hook for hook in group["hooks"] if hook not in ours]:
            kept.append(group | {"hooks": others})
    return kept
