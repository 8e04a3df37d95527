"""Adding our part to a host's files, and taking it out again.

Each works on text with LF endings and no BOM, and raises ValueError if it cannot read the file.
"""

import json
import os
import re
from collections.abc import Callable, Mapping
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from git_pmem.agents.json_edit import plain, spliced
from git_pmem.entry.edit import with_block, without_block

SERVER = "pmem"
HOOK_COMMAND = "git pmem hook"

Hooks = Mapping[str, list[dict[str, Any]]]  # groups, by event
_Change = Callable[[dict[str, Any]], None]  # of settings, in place

# A shell reads the target as /dev/null, and PowerShell as an unset variable, which discards too.
# With `:-`, hosts that expand variables in their settings would put the path in for both.
_QUIET = "2>${null-/dev/null}"

# What a file of flat hooks has when it has none.
_BARE = {"version": 1}

# Hosts that share a server's entry each set an option that the others ignore, to show their use.
_OPTIONS = {"alwaysLoad": True, "tools": ["*"]}


class Edit(NamedTuple):
    add: Callable[[str], str]
    remove: Callable[[str], str]

    def then(self, other: "Edit") -> "Edit":
        return Edit(
            lambda text: other.add(self.add(text)), lambda text: self.remove(other.remove(text))
        )


class Wiring(NamedTuple):
    """The edits that set up one host: its hooks and its tool.

    Each part can be installed without the other. A file may have an edit in both.
    """

    hooks: dict[Path, Edit]
    tool: dict[Path, Edit]
    to_approve: str = ""

    @property
    def files(self) -> dict[Path, Edit]:
        """Return the files with their edits, in the order of adding.

        They are removed in the reverse order.
        """
        shared = self.hooks.keys() & self.tool.keys()
        both = {path: self.hooks[path].then(self.tool[path]) for path in shared}
        return self.hooks | self.tool | both

    @property
    def parts(self) -> dict[str, dict[Path, Edit]]:
        """Return the parts that the host has, by name."""
        parts = {"hooks": self.hooks, "tool": self.tool}
        return {name: edits for name, edits in parts.items() if edits}

    def without(self, part: str) -> "Wiring":
        """Return a wiring that installs the other part, and takes this one out."""
        edits = reversed(self.parts.get(part, {}).items())
        removals = {path: Edit(edit.remove, edit.remove) for path, edit in edits}
        if part == "hooks":
            return self._replace(hooks=removals)
        return self._replace(tool=removals)


def hook(host: str, *options: str, timeout: int = 10, **more: Any) -> dict[str, Any]:
    """Return a hook's settings.

    The command is guarded in sh and PowerShell, so that a teammate without git-pmem is not
    disturbed.
    """
    command = " ".join([HOOK_COMMAND, "--host", host, *options, f"{_QUIET}; exit 0"])
    return {"type": "command", "command": command, "timeout": timeout, **more}


def at_start(hook: dict[str, Any], key: str = "systemMessage") -> dict[str, Any]:
    """The hook, which also says so if git-pmem is broken. `key` is where the host reads that.

    Only `install` sets the alias `pmem-failed`, so a teammate without git-pmem hears nothing.
    """
    command = hook["command"].replace("; exit 0", f"; git pmem-failed {key} $? {_QUIET}; exit 0")
    command = command.replace("|| true", f"|| git pmem-failed {key} 2>/dev/null || true")
    return hook | {"command": command}


def unix_command(host: str) -> str:
    """Return the hook's command for a host that runs it in the login shell, which may be fish."""
    return f"{HOOK_COMMAND} --host {host} 2>/dev/null || true"


def windows_command(host: str) -> str:
    """Return the hook's command for Windows.

    For cmd and PowerShell, which passes on all after `--%`. Hosts mangle quotes for cmd.
    """
    return f"cmd --% /d /c {HOOK_COMMAND} --host {host} 2>nul & exit 0"


def server(*options: str, **more: Any) -> dict[str, Any]:
    return {"command": "git", "args": ["pmem", "mcp", *options], **more}


def home(variable: str = "", default: str = "") -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser().absolute()


def shipped(name: str) -> str:
    return (resources.files("git_pmem.agents.hosts") / name).read_text(encoding="utf-8")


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
        _add_hooks(settings, hooks)
        if server:  # what the user added to our entry stays
            _member(_member(settings, servers, {}), SERVER, {}).update(server)
        if permission:
            allowed = _member(_member(settings, "permissions", {}), "allow", [])
            if permission not in allowed:
                allowed.append(permission)

    def other_permissions(allowed: Any) -> list[Any]:
        return [each for each in allowed if each != permission]

    def remove(settings: dict[str, Any]) -> None:
        for event in hooks:
            _keep_only(settings, "hooks", event, _without_our_hooks)
        if server:
            _keep_only(settings, servers, SERVER, lambda _: None)
        if permission:
            _keep_only(settings, "permissions", "allow", other_permissions)

    return _json_edit(add, remove, root, is_strict=is_strict)


def flat_hooks(root: Path | None, hooks: Mapping[str, dict[str, Any]]) -> Edit:
    """Return the edit for a file that lists hooks directly under each event."""

    def add(settings: dict[str, Any]) -> None:
        settings.update(_BARE | settings)
        for event, hook in hooks.items():
            present = _member(_member(settings, "hooks", {}), event, [])
            if list(filter(_is_ours, present)) != [hook]:
                present[:] = [*_others(present), hook]

    def remove(settings: dict[str, Any]) -> None:
        had_hooks = "hooks" in settings
        for event in hooks:
            _keep_only(settings, "hooks", event, _others)
        if had_hooks and settings == _BARE:
            settings.clear()

    return _json_edit(add, remove, root)


def shared_server(root: Path | None, option: str) -> Edit:
    def add(settings: dict[str, Any]) -> None:
        entry = _member(_member(settings, "mcpServers", {}), SERVER, {})
        entry.update(server())
        entry.setdefault(option, _OPTIONS[option])

    def rest(entry: Any) -> Any:
        if not isinstance(entry, dict) or option not in entry:
            return entry
        kept = {key: value for key, value in entry.items() if key != option}
        return kept if kept.keys() & _OPTIONS.keys() else None

    def remove(settings: dict[str, Any]) -> None:
        _keep_only(settings, "mcpServers", SERVER, rest)

    return _json_edit(add, remove, root, is_strict=True)


def toml_server(server: Mapping[str, Any]) -> Edit:
    def add(text: str) -> str:
        document = tomlkit.parse(text)
        servers = _member(document, "mcp_servers", tomlkit.table(is_super_table=True))
        ours = _member(servers, SERVER, {})
        ours.update({key: value for key, value in server.items() if ours.get(key) != value})
        return document.as_string()

    def remove(text: str) -> str:
        document = tomlkit.parse(text)
        if SERVER not in _member(document.unwrap(), "mcp_servers", {}):
            return text
        del _member(document, "mcp_servers", {})[SERVER]
        return re.sub(r"\n+\Z", "\n", document.as_string()).lstrip("\n")

    return Edit(add, remove)


def _json_edit(
    add: _Change, remove: _Change, root: Path | None, *, is_strict: bool = False
) -> Edit:
    return Edit(
        lambda text: _edited_json(text, add, root, is_strict),
        lambda text: _edited_json(text, remove, root, is_strict),
    )


def _edited_json(text: str, change: _Change, root: Path | None, is_strict: bool) -> str:
    bare = text if is_strict else plain(text)
    source = bare.rstrip() or "{}"
    settings = json.loads(source)
    if not isinstance(settings, dict):
        raise ValueError("it is not a JSON object")
    change(settings)
    if settings == json.loads(source):
        return text
    if not settings and bare == text:  # not even a comment is left
        return ""
    return spliced(text, settings, root)


def _member(parent: Any, key: str, empty: Any) -> Any:
    if key not in parent:
        parent[key] = empty
    if not isinstance(parent[key], list if isinstance(empty, list) else Mapping):
        raise ValueError(f"its `{key}` has an unexpected type")
    return parent[key]


def _keep_only(
    settings: dict[str, Any], section: str, key: str, rest: Callable[[Any], Any]
) -> None:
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


def _add_hooks(settings: dict[str, Any], hooks: Hooks) -> None:
    for event, groups in hooks.items():
        present = _member(_member(settings, "hooks", {}), event, [])
        if [group for group in present if _our_hooks(group)] != groups:
            present[:] = _without_our_hooks(present) + groups


def _our_hooks(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    if not isinstance(hooks, list):
        return []
    ours = []
    for hook in hooks:
        if isinstance(hook, dict) and str(hook.get("command")).startswith(HOOK_COMMAND):
            ours.append(hook)
    return ours


def _without_our_hooks(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        ours = _our_hooks(group)
        if not ours:
            kept.append(group)
            continue
        others = [hook for hook in group["hooks"] if hook not in ours]
        if others:
            kept.append(group | {"hooks": others})
    return kept


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and HOOK_COMMAND in str(hook.get("command"))


def _others(hooks: Any) -> Any:
    if isinstance(hooks, list):
        return [hook for hook in hooks if not _is_ours(hook)]
    return hooks
