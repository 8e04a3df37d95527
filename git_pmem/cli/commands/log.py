from git_pmem.cli import options, output
from git_pmem.cli.differences import note_partial_history, say_difference
from git_pmem.operations.history.log import log
from git_pmem.store.workspace import Workspace


@options.command("git pmem log", "git pmem log pool-dry --json")
@options.id_parameter("The entry. Without one, all are shown.", required=False)
@options.json_option
def run(entry_id: str | None, as_json: bool) -> None:
    """Show how an entry, or the whole memory, changed in git.

    The newest commit is first. An entry is followed from file to file.
    """
    workspace = Workspace()
    events = log(workspace, entry_id)
    if as_json:
        output.say_json([event.as_json() for event in events])
    else:
        shown = None
        for commit, difference in events:
            if commit is not shown:
                output.say(f"{commit.id[:10]} {commit.date[:10]} {commit.author}", "dim")
                shown = commit
            say_difference(difference, "  ")
    if not events:
        output.message("note", "nothing of this is committed yet")
    note_partial_history(workspace)
