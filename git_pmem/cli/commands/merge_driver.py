import os

import click

from git_pmem.cli import options, output
from git_pmem.operations.merge import merge_files
from git_pmem.repo.program import Git


@options.command("git-pmem merge-driver %O %A %B %L")
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("marker_size", type=click.IntRange(1, 90), default=7)
def run(base: str, ours: str, theirs: str, marker_size: int) -> None:
    """Merge three versions of a memory file into OURS. Git calls this."""
    is_clean = merge_files(Git("."), base, os.path.abspath(ours), theirs, marker_size)
    output.say("merged" if is_clean else "conflict")
    options.finish(0 if is_clean else 1)
