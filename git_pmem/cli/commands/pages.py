"""The commands for pages and shared notes."""

import sys

import click

from git_pmem.agents.hosts import current_conversation
from git_pmem.cli import options, output
from git_pmem.edit import pages
from git_pmem.entry.pages import outline, page_name
from git_pmem.extras.notes import notes_of, share_note
from git_pmem.store.snapshot import Snapshot
from git_pmem.store.workspace import Workspace


def _complete_name(context: click.Context, _: click.Parameter, prefix: str) -> list[str]:
    files = Snapshot(Workspace().layer(context.params.get("layer_name"))).page_files
    return [name for name in map(page_name, files) if name.startswith(prefix)]


_name = click.argument("name", shell_complete=_complete_name, help="The page, such as ops/release.")
_if_hash = click.option("--if-hash", metavar="HASH", help="The hash from `page read --json`.")
_force = click.option("--force", is_flag=True, help="Change the page without giving its hash.")


@options.command("git pmem page list")
@options.readable_layer_option
@options.json_option
def list_(layer_name: str | None, as_json: bool) -> None:
    """List the pages with their titles."""
    snapshot = Snapshot(Workspace().layer(layer_name))
    found = pages.list_pages(snapshot)
    if as_json:
        output.say_json([page.as_json() for page in found])
    else:
        lines = []
        for page in found:
            about = " — ".join(filter(None, outline(page.text)))
            lines.append(f"{page.name}: {about}")
        output.say("\n".join(lines) or "there are no pages")
    options.finish(output.report_skipped(snapshot.placed(snapshot.unreadable.values())))


@options.command("echo '# Release steps' | git pmem page write release")
@_name
@_if_hash
@_force
@options.layer_option
@options.json_option
def write(
    name: str, if_hash: str | None, force: bool, layer_name: str | None, as_json: bool
) -> None:
    """Create or replace a page with the text on stdin.

    Replacing needs the page's hash, so that nobody overwrites what they have not read.
    """
    if sys.stdin.isatty():
        output.message("note", "reading the page from the terminal; end it with Ctrl-D")
    layer, text = Workspace().layer(layer_name), options.read_stdin()
    _say_saved(pages.write_page(layer, name, text, pages.FORCE if force else if_hash), as_json)


@options.command("git pmem page read release --json")
@_name
@options.rev_option
@options.readable_layer_option
@options.json_option
def read(name: str, rev: str | None, layer_name: str | None, as_json: bool) -> None:
    """Print a page."""
    with options.chosen_snapshot(Workspace(), rev, layer_name) as snapshot:
        page = pages.read_page(snapshot if rev else pages.owner_of_page(snapshot, name), name)
    if as_json:
        output.say_json({**page.as_json(), "text": page.text})
    else:
        output.say(page.text.replace("\r\n", "\n").removesuffix("\n"))


@options.command("git pmem page patch release --old steps --new checklist --force")
@_name
@click.option("--old", metavar="TEXT", required=True, help="Text that is there exactly once.")
@click.option("--new", metavar="TEXT", required=True, help="What takes its place.")
@_if_hash
@_force
@options.layer_option
@options.json_option
def patch(
    name: str,
    old: str,
    new: str,
    if_hash: str | None,
    force: bool,
    layer_name: str | None,
    as_json: bool,
) -> None:
    """Replace one passage of a page."""
    layer = Workspace().layer(layer_name)
    _say_saved(pages.patch_page(layer, name, old, new, pages.FORCE if force else if_hash), as_json)


@options.command("git pmem page log release")
@_name
@options.json_option
def log(name: str, as_json: bool) -> None:
    """List the commits that changed a page, the newest first."""
    workspace = Workspace()
    commits = pages.page_log(workspace, name)
    if as_json:
        output.say_json([{"commit": c.id, "author": c.author, "date": c.date} for c in commits])
    else:
        lines = [f"{commit.id[:10]} {commit.date[:10]} {commit.author}" for commit in commits]
        output.say("\n".join(lines) or "the page is not committed yet")
    output.note_partial_history(workspace)


@options.command("git pmem page remove release --apply")
@_name
@options.apply_option
@options.layer_option
@options.json_option
def remove(name: str, apply: bool, layer_name: str | None, as_json: bool) -> None:
    """Delete a page that is not a fixed one."""
    page, _ = pages.remove_page(Workspace().layer(layer_name), name, apply=apply)
    if as_json:
        output.say_json({**page.as_json(), "applied": apply})
    else:
        output.say(f"{'removed' if apply else 'would remove'} {page.layer.display(page.file)}")
    if not apply:
        output.note_preview()


def _say_saved(page: pages.Page, as_json: bool) -> None:
    if as_json:
        output.say_json(page.as_json())
    else:
        output.say(f"wrote {page.layer.display(page.file)}; hash {page.hash}")


page_command = click.Group(
    commands={
        "list": list_,
        "write": write,
        "read": read,
        "patch": patch,
        "log": log,
        "remove": remove,
    },
    help="Keep what does not fit in a line, in .ai/pages/.",
    no_args_is_help=False,
    epilog="Example: git pmem page list",
)


@options.command('git pmem note "Rewriting src/pool.py; please leave it alone"', "git pmem note")
@click.argument("text", required=False, help="Your note. Without one, all are listed.")
@click.option("--session", metavar="ID", help="The conversation, if the host does not say.")
@options.layer_option
@options.json_option
def note_command(
    text: str | None, session: str | None, layer_name: str | None, as_json: bool
) -> None:
    """Tell parallel agents what you are doing, or list their notes.

    Each conversation has one note, which the next replaces and an empty one removes. Notes stay on
    this machine, and all worktrees of a repository share them. With --global, all your projects do.
    """
    workspace = Workspace()
    layer = workspace.layer(layer_name)
    if text is not None:
        share_note(layer, session or current_conversation() or workspace.root, text)
    notes = notes_of(layer)
    if as_json:
        output.say_json([note._asdict() for note in notes])
    elif text is not None:
        output.say("shared" if text.strip() else "removed")
    else:
        output.say("\n".join(f"{note.time} {note.text}" for note in notes) or "there are no notes")
