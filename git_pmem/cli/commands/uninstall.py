from git_pmem.cli import options
from git_pmem.cli.setup import say_setup
from git_pmem.operations.install import uninstall_git
from git_pmem.store.workspace import Workspace


@options.command("git pmem uninstall")
@options.json_option
def run(as_json: bool) -> None:
    """Take out what install put in. The memory stays."""
    say_setup(uninstall_git(Workspace()), as_json)
