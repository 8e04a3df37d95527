"""Some hosts run the project's hooks, the user's and another host's. The first of those answers."""

from git_pmem.agents.hosts import all_hosts
from git_pmem.agents.hosts.host import Host, Json
from git_pmem.repo.discovery import find_root


def answering_host(named: Host, payload: Json, part: int, scope: str) -> Host | None:
    """The host that ran this hook, or None if another hook will answer it."""
    sender = next((host for host in all_hosts() if host.has_sent(payload)), None)
    if sender is None:
        return named
    root = find_root(sender.event(payload).directory)
    is_home = root and sender.hook_file(root) == sender.hook_file(None)  # dotfiles in git
    if part > 1 or (root and not is_home and _has_hooks(sender, root)):
        return None
    if scope != "user" and _has_hooks(sender, None):
        return None
    return sender


def _has_hooks(host: Host, root: str | None) -> bool:
    try:
        with open(host.hook_file(root), "rb") as file:
            return f"pmem hook --host {host.name}".encode() in file.read(1_000_000)
    except OSError:
        return False
