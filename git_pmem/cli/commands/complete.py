import click
from click.shell_completion import ShellComplete

from git_pmem.cli import options, output


@options.command("git pmem complete -- read po")
@click.argument("words", nargs=-1)
@click.pass_context
def run(context: click.Context, words: tuple[str, ...]) -> None:
    """Print what can complete the last word.

    Click's own scripts cannot complete a subcommand of git, so ours call this.
    """
    completer = ShellComplete(context.find_root().command, {}, "git-pmem", "")
    *typed, incomplete = words or [""]
    for item in completer.get_completions(typed, incomplete):
        output.say(item.value)
