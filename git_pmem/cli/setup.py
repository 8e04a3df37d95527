"""How `install` and `uninstall` report."""

from git_pmem.cli import output
from git_pmem.operations.install import Setup


def say_setup(setup: Setup, as_json: bool) -> None:
    if as_json:
        output.say_json(setup._asdict())
    else:
        output.say("\n".join([*setup.changes, *setup.to_do]) or "nothing to change")
