from git_pmem.cli import options, output
from git_pmem.operations.git_hooks import FRAMEWORK_LINES, framework_lacks_us, install_hooks
from git_pmem.store.workspace import Workspace


@options.command("git pmem install")
@options.json_option
def run(as_json: bool) -> None:
    """Install the git hooks that guard every commit and merge.

    An existing hook keeps running. Where the pre-commit framework owns the hooks, it prints the
    lines to add to .pre-commit-config.yaml instead.
    """
    workspace = Workspace()
    changes = install_hooks(workspace)
    to_do = []
    if framework_lacks_us(workspace):
        to_do.append(
            "The pre-commit framework owns the hooks. "
            f"Add this under `repos:` in .pre-commit-config.yaml:\n\n{FRAMEWORK_LINES}"
        )
    if as_json:
        output.say_json({"changes": changes, "to_do": to_do})
    else:
        output.say("\n".join([*changes, *to_do]) or "already installed")
