from git_pmem.agents.machine.probes import probe
from git_pmem.cli import options, output
from git_pmem.cli.present import note_preview
from git_pmem.operations.lookup.machine import described
from git_pmem.store.state.machine import save_tools
from git_pmem.store.workspace import Workspace


@options.command("git pmem env --apply")
@options.apply_option
@options.json_option
def run(apply: bool, as_json: bool) -> None:
    """Record which tools are installed here, for the start of each conversation.

    It asks the runtimes and package managers that the repository's manifests call for, and runs
    nothing that the repository holds or names. The record stays outside the working tree.
    """
    root = Workspace().root
    tools = probe(root)
    if apply:
        save_tools(root, tools)
    if as_json:
        rows = [{k: v for k, v in tool._asdict().items() if k != "stamp"} for tool in tools]
        output.say_json({"tools": rows, "applied": apply})
        return
    output.say("\n".join(f"{described(tool):24} {tool.path}".rstrip() for tool in tools))
    if not apply:
        note_preview()
