import sys
import threading
import webbrowser
from importlib.util import find_spec

import click

from git_pmem.cli import options, output
from git_pmem.errors import missing_extra
from git_pmem.store.workspace import Workspace


@options.command("git pmem web --port 8765 --no-open")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="Instead of the repository's usual one.",
)
@click.option("--no-open", is_flag=True, help="Only print the address.")
def run(port: int, no_open: bool) -> None:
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
