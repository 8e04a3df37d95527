from importlib import resources

import click

from git_pmem.cli import options


@options.command("git pmem completion bash")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]), help="Your shell.")
def run(shell: str) -> None:
    """Print the script that completes commands, options and ids.

    In bash or zsh, add `eval "$(git pmem completion SHELL)"` to your start-up file. In fish, add
    `git pmem completion fish | source`.
    """
    script = resources.files("git_pmem.cli") / "completions" / f"git-pmem.{shell}"
    print(script.read_text(encoding="utf-8"), end="")
