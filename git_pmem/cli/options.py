"""What commands have in common: their shape, options and input."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from itertools import combinations
from typing import Any, NoReturn

import click

from git_pmem.entry.entry import KINDS, STATUSES
from git_pmem.entry.layout import FILES, FOLDER, LIBRARY, MAX_FILE_BYTES, SHARED, memory_file
from git_pmem.errors import PmemError
from git_pmem.store.layers import LAYER_NAMES
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
_ID_OPTION, _AS_OPTION = "id_option", "The same as the argument ID."
_EXCLUSIVE = [{"--force", "--if-hash"}]


class Command(click.Command):
    def __init__(self, *arguments: Any, examples: tuple[str, ...], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.examples = examples

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing or any(isinstance(p, _IdArgument) for p in self.params):
            given, _, order = self.make_parser(ctx).parse_args(list(args))
            ctx.meta[_ID_OPTION] = given.get(_ID_OPTION)
            refuse_contradictions(ctx, order)
        return super().parse_args(ctx, args)

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples" if len(self.examples) > 1 else "Example"):
            formatter.write("".join(f"  {example}\n" for example in self.examples))


def refuse_contradictions(context: click.Context, given: Iterable[click.Parameter]) -> None:
    """Refuse two options that set the same thing or exclude each other."""
    options = [each for each in dict.fromkeys(given) if isinstance(each, click.Option)]
    for one, other in combinations(options, 2):
        flags = one.opts[0], other.opts[0]
        if (one.name == other.name or set(flags) in _EXCLUSIVE) and not context.resilient_parsing:
            raise click.UsageError(f"{flags[0]} and {flags[1]} contradict each other", context)


class _IdArgument(click.Argument):
    """An argument that is skipped when --id gives its value."""

    def add_to_parser(self, parser: Any, ctx: click.Context) -> None:
        if ctx.meta.get(_ID_OPTION) is None:
            super().add_to_parser(parser, ctx)

    def handle_parse_result(
        self, ctx: click.Context, opts: Mapping[str, Any], args: list[str]
    ) -> tuple[Any, list[str]]:
        given = {"entry_id": opts[_ID_OPTION]} if _ID_OPTION in opts else {}
        return super().handle_parse_result(ctx, {**opts, **given}, args)


def command(*examples: str) -> Callable[[Callable[..., None]], Command]:
    return click.command(cls=Command, examples=examples)


def finish(status: int) -> NoReturn:
    raise click.exceptions.Exit(status)


def read_stdin(errors: str = "strict") -> str:
    content = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise PmemError("the input is over 8 MiB", "send less at a time")
    try:
        return content.decode("utf-8-sig", errors)
    except UnicodeDecodeError:
        raise PmemError("the input is not UTF-8", "convert it, for example with iconv") from None


@contextmanager
def chosen_snapshot(
    workspace: Workspace, rev: str | None, layer_name: str | None
) -> Iterator[Snapshot]:
    if rev is None:
        yield Snapshot(workspace.layer(layer_name))
        return
    if layer_name:
        raise click.UsageError(f"the {layer_name} layer has no revisions")
    from git_pmem.history.log import project_at

    with project_at(workspace, rev) as snapshot:
        yield snapshot


def complete_id(context: click.Context, _: click.Parameter, prefix: str) -> list[str]:
    layer = Workspace().layer(context.params.get("layer_name"))
    return sorted({known for known in Snapshot(layer).catalogue.ids if known.startswith(prefix)})


def id_parameter(description: str, *, required: bool = True) -> Decorator:
    """Add one id to a command, as an argument or with --id."""
    shared: dict[str, Any] = {"shell_complete": complete_id}
    argument = click.argument(
        "entry_id",
        cls=_IdArgument,
        metavar="ID" if required else "[ID]",
        required=required,
        help=description,
        **shared,
    )
    option = click.option(
        "--id", _ID_OPTION, metavar="ID", expose_value=False, help=_AS_OPTION, **shared
    )
    return lambda function: argument(option(function))


def ids_parameters(function: Callable[..., None]) -> Callable[..., None]:
    """Add any number of ids to a command, as the arguments `ids` and with --id as `more_ids`."""
    shared: dict[str, Any] = {"shell_complete": complete_id}
    argument = click.argument("ids", metavar="[ID]...", nargs=-1, help="With this id.", **shared)
    option = click.option(
        "--id", "more_ids", metavar="ID", multiple=True, help=_AS_OPTION, **shared
    )
    return argument(option(function))


def _files_starting_with(prefix: str) -> list[str]:
    return [name for name in (*FILES, LIBRARY) if name.startswith(prefix)]


def file_option(description: str) -> Decorator:
    return click.option(
        "--in",
        "file",
        metavar="FILE",
        callback=lambda _, __, value: None if value is None else memory_file(value),
        shell_complete=lambda _, __, prefix: _files_starting_with(prefix),
        help=description,
    )


def limit_option(default: int) -> Decorator:
    return click.option(
        "--limit",
        type=click.IntRange(min=1),
        default=default,
        metavar="N",
        help=f"Show this many instead of {default}.",
    )


def layer_option(function: Callable[..., None], *, hidden: bool = False) -> Callable[..., None]:
    """Add a flag for each layer but the project's."""
    for name in LAYER_NAMES[:0:-1]:
        text = f"Use the {name} layer."
        function = click.option(
            f"--{name}", "layer_name", flag_value=name, help=text, hidden=hidden
        )(function)
    return function


def readable_layer_option(function: Callable[..., None]) -> Callable[..., None]:
    """Add the layers' flags and --shared, to a command that only reads."""

    @wraps(function)
    def with_layer(*, shared: str | None, layer_name: str | None, **others: object) -> None:
        if shared is not None and layer_name:
            raise click.UsageError(f"--shared and --{layer_name} name two layers; give one")
        if shared is not None:
            layer_name = f"{SHARED}/{shared.rstrip('/').rpartition('/')[2]}"
        function(layer_name=layer_name, **others)

    text = f"Use the memory in {FOLDER}/{SHARED}/NAME."
    return layer_option(click.option("--shared", metavar="NAME", help=text)(with_layer))


KIND = click.Choice(KINDS, case_sensitive=False)
STATUS = click.Choice(STATUSES, case_sensitive=False)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
apply_option = click.option("--apply", is_flag=True, help="Do it. Without this, only preview.")
kinds_option = click.option("--kind", "kinds", type=KIND, multiple=True, help="Of this kind.")
statuses_option = click.option(
    "--status", "statuses", type=STATUS, multiple=True, help="With this status."
)
query_option = click.option(
    "--query", metavar="TEXT", help="With this text in the id, conclusion or details, in any case."
)
rev_option = click.option("--rev", metavar="REV", help="As this commit has it.")
