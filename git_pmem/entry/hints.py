"""The commands that we suggest, and text that is worded for whoever reads it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from git_pmem.entry.text import shell_word

_READING = ("check", "read", "search", "page list", "page read")  # all that a shared memory takes


class Target(Protocol):
    """A layer, as far as a command needs to know it."""

    @property
    def flag(self) -> str: ...

    @property
    def is_read_only(self) -> bool: ...


class Command(NamedTuple):
    """A `git pmem` command. As a string it runs as printed."""

    name: str
    arguments: Sequence[str]
    options: Sequence[str]
    layer: Target | None  # None is the layer that the reader asked about

    def __str__(self) -> str:
        start = f"git pmem {self.name}"
        if self.layer and (self.name in _READING or not self.layer.is_read_only):
            start += self.layer.flag
        words = [*self.arguments, *self.options]
        for argument in self.arguments:
            if argument.startswith("-"):  # or it would be taken for an option
                words = [*self.options, "--", *self.arguments]
        return " ".join([start, *map(shell_word, words)])


def command(
    name: str, *arguments: str, layer: Target | None = None, **options: bool | str | Sequence[str]
) -> Command:
    """Build a command. `apply=True` is `--apply`, `in_=X` is `--in X`, and a list repeats."""
    words = []
    for key, value in options.items():
        option = "--" + key.rstrip("_").replace("_", "-")
        if isinstance(value, bool):
            words += [option] if value else []
        elif isinstance(value, str):
            words += [option, value]
        else:
            for each in value:
                words += [option, each]
    return Command(name, arguments, words, layer)


class Wording(str):
    """A hint or message that keeps its commands, and what to say in a browser instead.

    As a string it is the wording for a shell, so it goes wherever plain text does. To add to one,
    make it a part of another: formatting it leaves only that string.
    """

    parts: Sequence[str | Command]
    in_browser: str

    def __new__(cls, *parts: str | Command, in_browser: str = "") -> "Wording":
        for_shell, for_browser = "", ""
        for part in parts:
            text = f"`{part}`" if isinstance(part, Command) else part
            for_shell += text
            for_browser += browser_text(text)
        wording = super().__new__(cls, for_shell)
        wording.parts, wording.in_browser = parts, in_browser or for_browser
        return wording


def browser_text(text: str) -> str:
    return text.in_browser if isinstance(text, Wording) else text


def for_layer(text: str, layer: Target) -> str:
    """Return a hint in which each command that has no layer reaches this one."""
    if not isinstance(text, Wording) or not layer.flag:
        return text
    parts: list[str | Command] = []
    for part in text.parts:
        if isinstance(part, Command):
            parts.append(part._replace(layer=part.layer or layer))
        else:
            parts.append(for_layer(part, layer))
    return Wording(*parts, in_browser=text.in_browser)


def turn_library_on(layer: Target | None = None) -> Wording:
    init = command("init", layer=layer, library=True)
    return Wording("run ", init, " to turn it on", in_browser="turn on pmem.library under Settings")


SEE_THE_LOG = Wording("run `git pmem log`", in_browser="look under Entries")
SINCE_IT_WAS_READ = Wording("since that hash was read", in_browser="since this form was opened")
