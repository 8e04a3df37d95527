"""The commands that start a server, or that other programs call."""

import os
import sys
import threading
import webbrowser
from importlib import resources
from importlib.util import find_spec

import click
from click.shell_completion import ShellComplete

from git_pmem.agents.hosts import host_named
from git_pmem.agents.transport.client import run_hook
from git_pmem.agents.transport.relay import Relay
from git_pmem.cli import options, output
from git_pmem.errors import missing_extra
from git_pmem.git.run import Git
from git_pmem.install.driver import run_driver, stop_merge
from git_pmem.store.workspace import Workspace


@options.command("""echo '{"hook_event_name": "SessionStart"}' | git pmem hook""")
@click.option("--host", metavar="HOST", help="Fit the output to a host that `install` names.")
@click.option("--part", metavar="N", help="Print this part of a start text that needs two hooks.")
def hook_command(**_: str | None) -> None:
    """Answer an agent host's event, given as JSON on stdin.

    It always exits with 0, and prints nothing where there is no memory.
    """
    run_hook(Relay(sys.argv[2:]))  # as `dispatch` does, without waiting for click


@options.command("git pmem mcp")
@click.option("--host", metavar="HOST", help="Fit the server to a host that `install` names.")
def mcp_command(host: str | None) -> None:
    """Serve the project_memory tool over stdio."""
    if not find_spec("mcp"):
        raise missing_extra("mcp")
    from git_pmem.agents.transport.server import serve

    serve(host_named(host), _first_page_of_learn)


def _first_page_of_learn() -> str:
    from git_pmem.learn.brief import page_of_brief  # few servers are ever asked for it

    return page_of_brief(Workspace()).text


@options.command("git pmem web --port 8765 --no-open")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="Instead of the repository's usual one.",
)
@click.option("--no-open", is_flag=True, help="Only print the address.")
def web_command(port: int, no_open: bool) -> None:
    """See and tend the memory in a browser.

    It serves on 127.0.0.1 until Ctrl-C. The address holds a random token; keep it to yourself.
    """
    if not find_spec("flask"):
        raise missing_extra("web")
    from git_pmem.web.app import open_server

    server, address = open_server(Workspace().root, port)
    output.say(address)
    output.message("hint", "press Ctrl-C to stop")
    sys.stdout.flush()
    if not no_open:  # a text browser would not return until it had its page
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.serve_forever()


@options.command("git pmem complete -- read po")
@click.argument("words", nargs=-1)
@click.pass_context
def complete_command(context: click.Context, words: tuple[str, ...]) -> None:
    """Print what can complete the last word.

    Click's own scripts cannot complete a subcommand of git, so ours call this.
    """
    completer = ShellComplete(context.find_root().command, {}, "git-pmem", "")
    *typed, incomplete = words or [""]
    for item in completer.get_completions(typed, incomplete):
        output.say(item.value)


@options.command("git pmem completion bash")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]), help="Your shell.")
def completion_command(shell: str) -> None:
    """Print the script that completes commands, options and ids.

    In bash or zsh, add `eval "$(git pmem completion SHELL)"` to your start-up file. In fish, add
    `git pmem completion fish | source`.
    """
    script = resources.files("git_pmem.cli") / "completions" / f"git-pmem.{shell}"
    print(script.read_text(encoding="utf-8"), end="")


@options.command("git-pmem merge-driver %O %A %B %L")
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("marker_size", type=click.IntRange(1, 90), default=7)
def merge_driver_command(base: str, ours: str, theirs: str, marker_size: int) -> None:
    """Merge three versions of a memory file into OURS. Git calls this."""
    try:
        is_clean = run_driver(Git("."), base, os.path.abspath(ours), theirs, marker_size)
    except OSError as error:
        if not stop_merge(ours):
            raise
        message = f"the merged memory could not be saved: {error.strerror}"
        output.message("error", message, "free some disk space, and merge again")
        is_clean = False
    output.say("merged" if is_clean else "conflict")
    options.finish(0 if is_clean else 1)
