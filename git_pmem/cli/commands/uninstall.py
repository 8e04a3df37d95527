from git_pmem.cli import options, output
from git_pmem.operations.git_hooks import uninstall_hooks
from git_pmem.store.workspace import Workspace


@options.command("git pmem uninstall")
@options.json_option
def run(as_json: bool) -> None:
    """Take out what install put in. The memory stays."""
    changes = uninstall_hooks(Workspace())
    if as_json:
        output.say_json({"changes": changes})
    else:
        output.say("\n".join(changes) or "nothing is installed")
