from git_pmem.cli import options
from git_pmem.cli.setup import say_setup
from git_pmem.operations.install import install_git
from git_pmem.store.workspace import Workspace


@options.command("git pmem install")
@options.json_option
def run(as_json: bool) -> None:
    """Install the git hooks and the merge driver.

    An existing hook keeps running. Where the pre-commit framework owns the hooks, it prints the
    lines to add to .pre-commit-config.yaml instead.
    """
    say_setup(install_git(Workspace()), as_json)
