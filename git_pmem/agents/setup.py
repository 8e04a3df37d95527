"""Installing, uninstalling and checking hosts. No file is written unless all can be."""

import re
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from git_pmem.agents.hosts import all_hosts, host_named
from git_pmem.agents.hosts.host import Host
from git_pmem.agents.json_edit import style_of
from git_pmem.agents.wire import Edit, Wiring
from git_pmem.entry.parse import BOM, bom_of
from git_pmem.errors import PmemError, UsageError, missing_extra
from git_pmem.git.run import find_program
from git_pmem.install.aliases import install_aliases, uninstall_aliases
from git_pmem.install.doctor import Diagnosis
from git_pmem.install.install import Setup, init, install_git, is_in_git, replacing
from git_pmem.store.layers import Layer
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.state import last_hook_run
from git_pmem.store.workspace import Workspace

_APPROVAL = (
    "This pre-approves the project_memory tool in {hosts}. Through its cwd argument, the tool can "
    "write to the memory of any repository on this machine; "
    "`git pmem install HOST --no-tool` leaves it out."
)


def install_hosts(
    workspace: Workspace, hosts: Sequence[str], *, user: bool, apply: bool, without: str = ""
) -> Setup:
    """Add our hooks and server to the hosts' settings.

    The part named by `without`, "hooks" or "tool", is taken out if it was installed.
    """
    wirings = [_wiring(workspace, host, user, without) for host in hosts]
    root = None if user else Path(workspace.root)
    edits = _together(wirings)
    texts = {path: _edited(path, edit.add, root) for path, edit in edits}
    to_do = [wiring.to_approve for wiring in wirings if wiring.to_approve]
    approving = [name for name in dict.fromkeys(hosts) if host_named(name).approves_tool]
    if approving and without != "tool":
        to_do.append(_APPROVAL.format(hosts=", ".join(approving)))
    needs_server = without != "tool" and any(host_named(name).needs_server for name in hosts)
    if needs_server and not find_spec("mcp"):
        to_do.append("{0.message}: {0.hint}".format(missing_extra("mcp")))
    if not user and not Snapshot(workspace.project).is_started:
        to_do.append("Run `git pmem init`: hooks say nothing where there is no memory.")
    changes = _save(texts, apply)
    for scope, names in _by_config_scope(workspace, hosts, user).items():
        changes += install_aliases(workspace.git, scope, names, apply=apply)
    return Setup(changes, to_do)


def uninstall_hosts(
    workspace: Workspace, hosts: Sequence[str], *, user: bool, apply: bool
) -> Setup:
    edits = _together([_wiring(workspace, host, user) for host in hosts])
    changes = _save({path: _edited(path, edit.remove) for path, edit in edits[::-1]}, apply)
    for scope, names in _by_config_scope(workspace, hosts, user).items():
        changes += uninstall_aliases(workspace.git, scope, names, apply=apply)
    return Setup(changes, [])


def diagnose_hosts(workspace: Workspace) -> Iterator[Diagnosis]:
    for host in all_hosts():
        own, shared = host.wiring(None), host.wiring(Path(workspace.root))
        found = [_diagnose(host, host.name, shared)]
        if shared.files.keys() != own.files.keys():
            found.append(_diagnose(host, f"{host.name} --user", own))
        if host.has_plugin(Path(workspace.root)):
            found.append(_diagnose_plugin(host))
        set_up = [each for each in found if each]
        yield from set_up or [Diagnosis(host.name, "not set up")]
        if last_run := last_hook_run(workspace.root, host.name):
            yield Diagnosis(f"{host.name} hook", f"last ran here at {last_run}")
        elif host.needs_server and any("without the hooks" not in each.message for each in set_up):
            yield Diagnosis(f"{host.name} hook", "has not run here yet", is_warning=True)


def hosts_to_offer(workspace: Workspace) -> list[str]:
    """The hosts whose program is on PATH, and that are not set up yet."""
    names = []
    for host in all_hosts():
        if find_program(host.name) and not is_connected(workspace, host):
            names.append(host.name)
    return names


def is_connected(workspace: Workspace, host: Host) -> bool:
    """Whether the project's settings of this host, or the user's own, name git pmem."""
    for root in (Path(workspace.root), None):
        if _diagnose(host, host.name, host.wiring(root)):
            return True
    return host.has_plugin(Path(workspace.root))


def host_files(workspace: Workspace, host: str) -> list[Path]:
    return list(_wiring(workspace, host, user=False).files)


def _by_config_scope(
    workspace: Workspace, hosts: Sequence[str], user: bool
) -> dict[str, list[str]]:
    """The hosts that run git-pmem, by the git config that reaches as far as their settings."""
    scopes: dict[str, list[str]] = {}
    for host in map(host_named, hosts):
        if not host.needs_server:
            continue
        is_everywhere = (
            host.wiring(Path(workspace.root)).files.keys() == host.wiring(None).files.keys()
        )
        if user or is_everywhere:
            scopes.setdefault("--global", []).append(host.name)
        elif workspace.is_checkout:
            scopes.setdefault("--local", []).append(host.name)
    return scopes


def _together(wirings: list[Wiring]) -> list[tuple[Path, Edit]]:
    """Combine the hosts' edits by file, since several hosts may edit one."""
    edits: dict[Path, Edit] = {}
    for wiring in wirings:
        for path, edit in wiring.files.items():
            edits[path] = edits[path].then(edit) if path in edits else edit
    return list(edits.items())


def _diagnose(host: Host, target: str, wiring: Wiring) -> Diagnosis | None:
    if not any(path.is_file() and b"pmem" in path.read_bytes() for path in wiring.files):
        return None
    try:
        absent, behind = _absent_and_behind(wiring)
    except PmemError as error:
        return Diagnosis(target, error.message, error.hint)
    if len(absent) == len(wiring.parts):
        return None
    command = f"git pmem install {target}" + "".join(f" --no-{name}" for name in absent)
    for path, edit in behind:
        if not _has_any({path: edit}):
            return Diagnosis(target, f"git pmem's configuration in {path} is incomplete", command)
    if host.needs_server and "tool" not in absent and not find_spec("mcp"):
        return Diagnosis(target, missing_extra("mcp").message, missing_extra("mcp").hint)
    state = "set up" + "".join(f" without the {name}" for name in absent)
    if behind:
        state += f"; `{command}` upgrades it"
    return Diagnosis(target, state)


def _diagnose_plugin(host: Host) -> Diagnosis:
    target = f"{host.name} plugin"
    if not find_spec("mcp"):
        return Diagnosis(target, missing_extra("mcp").message, missing_extra("mcp").hint)
    return Diagnosis(target, "enabled")


def _absent_and_behind(wiring: Wiring) -> tuple[list[str], list[tuple[Path, Edit]]]:
    """Return the parts that are not installed, and the edits of the others that are due again."""
    absent, behind = [], []
    for name, edits in wiring.parts.items():
        if not _has_any(edits):
            absent.append(name)
            continue
        for path, edit in edits.items():
            if _is_behind(path, edit.add):
                behind.append((path, edit))
    return absent, behind


def _has_any(edits: dict[Path, Edit]) -> bool:
    return any(_edited(path, edit.remove) is not None for path, edit in edits.items())


def _is_behind(path: Path, add: Callable[[str], str]) -> bool:
    """Whether installing again would change the file in more than its layout."""
    new = _edited(path, add)
    if new is None:
        return False
    old = path.read_bytes().decode() if path.exists() else ""
    layout = r"\s|<!-- prettier-\S+ -->"
    return re.sub(layout, "", old) != re.sub(layout, "", new)


def _wiring(workspace: Workspace, host: str, user: bool, without: str = "") -> Wiring:
    root = Path(workspace.root)
    wiring = host_named(host).wiring(None if user else root)
    if not wiring.files:
        raise UsageError(f"{host} belongs to a project", "leave out --user")
    if list(wiring.parts) == [without]:
        raise UsageError(f"that leaves nothing of {host}", f"leave out --no-{without}")
    for path in wiring.files:  # a clone is untrusted, while the user's dotfiles may well be links
        if not user and path.is_relative_to(root) and not path.resolve().is_relative_to(root):
            raise PmemError(f"{path} leads out of the repository", "replace the symlink")
    return wiring.without(without) if without else wiring


def _edited(path: Path, change: Callable[[str], str], root: Path | None = None) -> str | None:
    """The new text, which is empty if the file is to go, or None if nothing changes."""
    try:
        stored = path.read_bytes().decode() if path.exists() else ""
        newline = "\r\n" if stored.count("\r\n") == stored.count("\n") > 0 else "\n"
        if not stored and root and path.is_relative_to(root):
            newline = style_of(root, path.name).newline
        text = stored.removeprefix(BOM).replace(newline, "\n")
        edited = change(text)
    except (ValueError, RecursionError) as cause:
        raise PmemError(f"{path} cannot be edited: {cause}", "mend it, and try again") from None
    if edited == text:
        return None
    return edited and bom_of(stored) + edited.replace("\n", newline)


def _save(texts: dict[Path, str | None], apply: bool) -> list[str]:
    changes = []
    files: dict[Path, str | None] = {}
    for path, text in texts.items():
        if text is None:
            continue
        is_kept = bool(text) or path.is_symlink()
        if not is_kept:
            changes.append(f"remove {path}")
        elif path.exists():
            changes.append(f"update {path}")
        else:
            changes.append(f"create {path}")
        files[path.resolve()] = text if is_kept else None
    with replacing(files if apply else {}):
        return changes


class Initialized(NamedTuple):
    files: list[str]
    git: Setup
    agents: Setup
    is_new: bool
    is_clone_only: bool  # no committed file was to change


def initialize(
    workspace: Workspace, layer: Layer, hosts: Sequence[str], *, form: str | None, installs: bool
) -> Initialized:
    """Do all of `init`: the memory, git and the hosts. `form` is `library`, `core` or None."""
    is_new = not Snapshot(layer).is_started
    with_library = form == "library" or (is_new and form != "core")
    clone_only = installs and not (is_new or hosts or with_library) and is_in_git(layer)
    with_git = installs and workspace.is_checkout

    # What would be refused is refused now, while nothing has changed.
    if hosts:
        install_hosts(workspace, hosts, user=False, apply=False)
    if with_git:
        install_git(workspace, apply=False, clone_only=clone_only)

    files = init(layer, with_library=with_library, keeps_files=clone_only)
    git = agents = Setup([], [])
    if with_git:
        git = install_git(workspace, clone_only=clone_only)
    if hosts:
        agents = install_hosts(workspace, hosts, user=False, apply=True)
    return Initialized(files, git, agents, is_new, clone_only)
