"""The `git pmem` command, which loads only the subcommand that is run."""

import importlib
from functools import partial
from itertools import chain

import click

from git_pmem import __version__
from git_pmem.cli.options import layer_option, refuse_contradictions
from git_pmem.errors import UsageError

PROGRAM = "git pmem"
SECTIONS = {
    "Set up": ("init", "import", "learn", "doctor"),
    "Write": ("write", "correct", "forget", "undo"),
    "See what agents are told": ("summary", "recall", "search", "read", "usage"),
    "Review": ("web", "stale", "status", "log", "diff", "restore"),
    "Check in CI, and reach review bots": ("check", "export"),
    "Less often": ("page", "promote", "compact", "fmt", "audit", "config", "install", "uninstall"),
    "Extras": ("note", "env", "completion"),
    "Run by agent hosts": ("hook", "mcp"),
}
COMMANDS = list(chain.from_iterable(SECTIONS.values()))
_MODULES = {  # of `commands`
    "writing": ("write", "correct"),
    "tidying": ("forget", "compact", "fmt", "promote"),
    "pages": ("page", "note"),
    "reading": ("read", "search", "recall", "summary"),
    "reviewing": ("usage", "audit", "stale"),
    "history": ("log", "diff", "restore", "undo"),
    "checking": ("check",),
    "setup": ("init", "install", "uninstall", "doctor"),
    "status": ("status", "config", "env"),
    "exchange": ("import", "export"),
    "learning": ("learn",),
    "plumbing": ("hook", "mcp", "web", "complete", "completion", "merge-driver"),
}
_PLUMBING = ("complete", "merge-driver")  # called by our own scripts
_ALSO_CALLED = {  # in other tools
    "write": ("add", "new", "edit", "update", "record", "remember"),
    "read": ("list", "ls", "show", "get", "cat"),
    "forget": ("rm", "remove", "delete"),
    "search": ("find", "grep", "query"),
}


class LazyGroup(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        refuse_contradictions(ctx, self.make_parser(ctx).parse_args(list(args))[2])
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS or cmd_name in _PLUMBING:
            return load_command(cmd_name)
        if ctx.resilient_parsing:
            return None
        import difflib  # only a mistake pays for it

        close = [name for name, others in _ALSO_CALLED.items() if cmd_name.lower() in others]
        close += difflib.get_close_matches(cmd_name.lower(), COMMANDS, n=1)
        guess = f"did you mean `{PROGRAM} {close[0]}`? " if close else ""
        raise UsageError(f"'{cmd_name}' is not a command", f"{guess}`{PROGRAM} -h` lists them")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                rows = [(f"{name:10}", load_command(name).get_short_help_str(99)) for name in names]
                formatter.write_dl(rows)


def load_command(name: str) -> click.Command:
    module = next(module for module, names in _MODULES.items() if name in names)
    commands = importlib.import_module(f"git_pmem.cli.commands.{module}")
    command: click.Command = getattr(commands, f"{name.replace('-', '_')}_command")
    command.name = name
    return command


@click.group(
    cls=LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=f"`{PROGRAM} COMMAND -h` explains a command. Without one, `{PROGRAM}` shows the status.",
)
@click.version_option(__version__, prog_name="git-pmem")
@click.option("--json", "as_json", is_flag=True, hidden=True)
@partial(layer_option, hidden=True)
@click.pass_context
def pmem(context: click.Context, as_json: bool, layer_name: str | None) -> None:
    """Long-term project memory for coding agents, kept as Markdown in .ai/."""
    if context.invoked_subcommand is None:
        context.invoke(load_command("status"), as_json=as_json, layer_name=layer_name)
    elif as_json or layer_name:
        raise click.UsageError("options go after the command")


def run_command(arguments: list[str]) -> int:
    try:
        status = pmem.main(
            arguments, prog_name=PROGRAM, standalone_mode=False, windows_expand_args=False
        )
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else PROGRAM
        raise UsageError(error.format_message(), f"run `{command} -h`") from None
    except click.Abort:
        raise KeyboardInterrupt from None
    return int(status or 0)
