"""The files that a prompt attaches with `@`. A host reads them without a tool call."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from git_pmem.git.files import index_stamp, tracked_files
from git_pmem.git.run import true_path
from git_pmem.store.cache import Memo
from git_pmem.store.workspace import Workspace

_MAX_MENTIONS, _MAX_FILES = 100, 20

# Not after a word, as in an e-mail address. Scripts without spaces may stand right before it.
_MENTION = (
    r"(?<![A-Za-z0-9_/\\@+-])@"
    r"""(?:["'“](?P<quoted>[^"”\n]{1,300}?)["'”](?![A-Za-z])|(?P<bare>(?:\\ |/@|[^\s@]){1,300}))"""
)
# Where a name may end: at punctuation, at a line's number, or at a script without spaces.
_END = r"""[#:,;!?)\]}>"'`*]|\.(?![A-Za-z0-9_/])|[^\x00-\u0dff]|$"""
_DEFINITION = r"(?:(?:async|export|public|private|protected) )*(?:def|class) \w"


def attached_files(workspace: Workspace, prompt: str) -> list[str]:
    """Return the absolute paths of the files and folders that the prompt mentions."""
    if "@" not in prompt:
        return []
    from git_pmem.words.ranking import MAX_QUERY_CHARS

    tracked, files = _TrackedNames(workspace), []
    mentions = re.finditer(_MENTION, _without_decorators(prompt[:MAX_QUERY_CHARS]))
    for mention in islice(mentions, _MAX_MENTIONS):
        for name in _readings(mention["quoted"] or mention["bare"].replace("\\ ", " ")):
            file = _on_disk(workspace, name) or tracked.only_one(name)
            if file:
                files.append(true_path(file))
                break
    return list(dict.fromkeys(files))[:_MAX_FILES]


def attached_paths(workspace: Workspace, prompt: str) -> list[str]:
    """Return those that are in this project, from its root."""
    paths = map(workspace.path_from_root, attached_files(workspace, prompt))
    return [path for path in paths if not os.path.isabs(path)]


def _without_decorators(prompt: str) -> str:
    kept, is_above_definition = [], False
    for line in reversed(prompt.splitlines()):
        if not (is_above_definition and line.lstrip().startswith("@")):
            is_above_definition = bool(re.match(_DEFINITION, line.lstrip()))
            kept.append(line)
    return "\n".join(reversed(kept))


def _readings(text: str) -> Iterator[str]:
    """Yield the names that the text may start with, the longest first."""
    text = text.replace("\\", "/")
    for end in reversed(list(re.finditer(_END, text))):
        name = text[: end.start()]
        # `//host` would have Windows ask the network.
        if name.strip("./~") and name.isprintable() and not name.startswith("//"):
            yield name


def _on_disk(workspace: Workspace, name: str) -> str:
    if name.startswith("~/"):
        name = os.path.expanduser(name)
    for folder in (workspace.directory, workspace.root):
        path = os.path.join(folder, name)
        if os.path.exists(path):
            return path
    return ""


class _TrackedNames:
    """Finds a file by the end of its path. Git is asked only if some file has that extension."""

    def __init__(self, workspace: Workspace) -> None:
        self._git = workspace.project.git

    def only_one(self, name: str) -> str:
        extension = os.path.splitext(name)[1]
        if not re.fullmatch(r"\.[A-Za-z0-9]+", extension) or not self._stamp:
            return ""
        if extension not in self._extensions:  # as in `@app.route`
            return ""
        paths = {path for path in self._files if path.endswith(f"/{name}")}
        return os.path.join(self._git.directory, paths.pop()) if len(paths) == 1 else ""

    @cached_property
    def _extensions(self) -> list[str]:
        extensions: list[str] | None = self._memo.get("extensions")
        if extensions is None:
            extensions = sorted({os.path.splitext(path)[1] for path in self._files})
            self._memo.put("extensions", extensions)
            self._memo.save()
        return extensions

    @cached_property
    def _stamp(self) -> str:
        return index_stamp(self._git.directory)

    @cached_property
    def _memo(self) -> Memo:
        return Memo(self._git.directory, "attached", self._stamp)

    @cached_property
    def _files(self) -> list[str]:
        return tracked_files(self._git)
