"""The agent hosts. Each has a module, whose `HOST` says where it differs from most."""

import os
from importlib import import_module

from git_pmem.agents.hosts.host import Host

NAMES = ("dsh", "claude", "codex", "gemini", "qwen", "copilot", "opencode", "cursor", "agents-md")


def host_named(name: str | None) -> Host:
    """Return the host of that name, or for any other name one that does what most hosts do."""
    if name not in NAMES:
        return Host()
    host: Host = import_module(f"{__name__}.{name.replace('-', '_')}").HOST
    return host


def all_hosts() -> list[Host]:
    return list(map(host_named, NAMES))


def current_conversation() -> str | None:
    """Return the id of the conversation that runs this command, if the environment has it."""
    variables = ["PMEM_SESSION", *(host.session_variable for host in all_hosts())]
    return next(filter(None, map(os.environ.get, variables)), None)
