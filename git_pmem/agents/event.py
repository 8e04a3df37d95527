"""What a host says has happened, in one shape for all hosts."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from git_pmem.agents import TOOL_NAME, shell
from git_pmem.entry.paths import MAX_PATH_CHARS
from git_pmem.entry.text import one_line
from git_pmem.git.run import true_path

if TYPE_CHECKING:
    from git_pmem.agents.arguments import Arguments

START, PROMPT, BEFORE_TOOL, AFTER_TOOL, STOP, COMPACTING = range(6)
_EDITORS = ("edit", "write", "multiedit", "notebookedit", "replace", "write_file", "apply_patch")
_WRITTEN_ARGUMENTS = ("new_string", "new_str", "newString", "new_source", "content", "file_text")
_CODE_ARGUMENTS = ("pattern", "query", "command", "cmd", "old_string", "old_str", "oldString")
_FOLDER_ARGUMENTS = ("workdir", "dir_path", "directory", "working_directory")
# What the tools of other servers call these arguments, in lower case and without underscores.
_SPELLINGS = {
    "file_path": ("filepath", "path", "file", "filename", "relativepath", "pathinproject"),
    "content": ("contents", "filecontent", "newcontent"),
    "old_string": ("oldtext", "needle"),
    "new_string": ("newtext", "replacement", "repl"),
    "edits": ("files",),
}
_VAGUE_SPELLINGS = ("text", "body", "code")  # new text only if the tool's name says that it writes
_WRITING_TOOL = "write|create|edit|insert|append|replace"
_REMOVING_TOOL = "delete|move|rename"
_OUTPUT_FIELDS = ("output", "stdout", "stderr", "error")
_OUTPUT_END = 40_000
_MAX_TEXT = 100_000
_MAX_PATHS = 20

# Most events need none of these, so they are compiled on first use.
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Update|Add|Delete) File|Move to): (.+)$"
_NOT_PATCHED_IN = r"(?m)^(?:-|@@|\*\*\* ).*$"
_FAILED_COMMAND = r"(?im)^\[?(?:process exited with code|exit code:?) [1-9]"


class Event:
    """One hook event, in the same shape for all hosts.

    A field of the wrong type reads as if it were absent.
    """

    def __init__(self, payload: dict[str, Any], kind: int | None) -> None:
        self._payload = payload
        self.name = self.text("hook_event_name")
        self.kind = kind
        self.session = self.text("session_id")
        self.agent = self.text("agent_id")  # set in a subagent
        self.directory = self.text("cwd") or "."  # `answer` makes it absolute
        self.turn = self.text("prompt_id") or self.text("turn_id")
        self.prompt = self.text("prompt")
        self.reply = self.text("last_assistant_message")
        self.follows_reminder = payload.get("stop_hook_active") is True
        self.tool = self.text("tool_name").lower()
        given = payload.get("tool_input")
        self.arguments: dict[str, Any] = given if isinstance(given, dict) else {"command": given}
        if not self.calls_our_tool:
            self.arguments = _in_usual_words(self.arguments, self.tool)

    def text(self, key: str) -> str:
        return _text(self._payload.get(key))

    @property
    def command(self) -> str:
        given = self.arguments.get("command") or self.arguments.get("cmd")
        if isinstance(given, list):  # a program and its arguments
            import shlex

            given = shlex.join(map(_text, given))
        return _text(given)

    @property
    def runs_command(self) -> bool:
        """Whether `command` is for a shell. An editor may have an argument of that name."""
        is_editor = self.tool in (*_EDITORS, "str_replace_editor")
        return bool(self.command) and not is_editor and not self.command.startswith("*** Begin")

    @property
    def calls_our_tool(self) -> bool:
        return self.tool.endswith(TOOL_NAME)

    @cached_property
    def call(self) -> "Arguments":
        """The arguments as our tool reads them."""
        from git_pmem.agents.arguments import Arguments  # few events are about our tool

        return Arguments(self.arguments)

    @property
    def uses_memory(self) -> bool:
        return "pmem" in self.tool or self.calls_our_tool or "pmem " in self.command

    @property
    def changes_to_dos(self) -> bool:
        return "todo" in self.tool or self.tool in ("update_plan", "taskcreate", "taskupdate")

    def mentions(self, text: str) -> bool:
        """Whether `text` is an argument of the tool, a word of its command, or a field in it."""
        values = [value for value in self.arguments.values() if isinstance(value, str)]
        for field in (f"[id={text}]", f': "{text}"', f':"{text}"'):
            if any(field in value for value in values):
                return True
        return any(one_line(value) == text for value in [*values, *self._words])

    @cached_property
    def _words(self) -> list[str]:
        return shell.words(self.command)

    @property
    def tool_directory(self) -> str:
        """What the tool's paths start from."""
        given = ""
        for key in _FOLDER_ARGUMENTS:
            given = given or _text(self.arguments.get(key))
        directory = real_path(self.directory, given) or self.directory
        if self._is_patch:
            return shell.folder_of("apply_patch", self.command, directory)
        return directory

    @property
    def _is_patch(self) -> bool:
        return "*** " in self.command

    def touched_files(self) -> list[str]:
        """Return the absolute paths that the call reads or edits.

        Some hosts have no tool to read with, so a command's files count too.
        """
        directory = self.tool_directory
        names = [_text(self.arguments.get(key)) for key in ("file_path", "notebook_path", "path")]
        names += [_text(step.get("file_path")) for step in self._steps]
        if isinstance(self.arguments.get("paths"), list):
            names += map(_text, self.arguments["paths"])
        if self._is_patch:
            names += map(str.strip, re.findall(_PATCHED_FILE, self.command))
        elif self.command and not self.uses_memory:
            names += shell.named_files(self.command, os.path.normpath(directory))
        names = list(dict.fromkeys(filter(None, names)))[:_MAX_PATHS]
        return _real_paths(directory, names)

    @property
    def changes_files(self) -> bool:
        if self.tool == "str_replace_editor":
            return self.command != "view"
        if self.tool in _EDITORS or self._has_shape_of_edit:
            return True
        if not self.command:
            return "file_path" in self.arguments and bool(re.search(_REMOVING_TOOL, self.tool))
        return not self.uses_memory and shell.edits_files(self.command)

    def changed_paths(self) -> list[str]:
        """Return the absolute paths that the call changes, as far as it shows them."""
        if not self.changes_files:
            return []
        if not self.command or self.may_edit:
            return self.touched_files()
        edited = shell.edited_paths(self.command.replace("\0", ""), self.tool_directory)
        return _real_paths(self.directory, islice(edited, _MAX_PATHS))

    @property
    def may_edit(self) -> bool:
        """Whether the call is an edit whose new text is in its arguments."""
        if self.tool in (*_EDITORS, "str_replace_editor") or self._has_shape_of_edit:
            return True
        return "*** Begin Patch" in self.command

    @property
    def _has_shape_of_edit(self) -> bool:
        """Whether the arguments name a file and new text for it, whatever the tool is called."""
        if self.calls_our_tool or self.arguments.get("dryRun") or self.arguments.get("dry_run"):
            return False
        calls = [self.arguments, *self._steps]
        has_file = any(_text(call.get("file_path")) for call in calls)
        return has_file and any(call.keys() & _WRITTEN_ARGUMENTS for call in calls)

    @cached_property
    def code(self) -> str:
        """What a tool call searches for, runs or edits."""
        if self.uses_memory:
            return ""
        return self._texts(*_CODE_ARGUMENTS, *_WRITTEN_ARGUMENTS)

    @property
    def searches(self) -> bool:
        return bool(self._texts("pattern", "query")) or shell.searches(self.command)

    @property
    def written(self) -> str | None:
        """The code that an edit puts in. None for any other call."""
        if not self.changes_files:
            return None
        if self._is_patch:
            return re.sub(_NOT_PATCHED_IN, "", self.command)
        return self._texts(*_WRITTEN_ARGUMENTS) or self.command

    def _texts(self, *keys: str) -> str:
        """Join the values of these arguments, also from each step of a call with several edits."""
        texts = []
        for call in [self.arguments, *self._steps]:
            texts += [_text(call.get(key)) for key in keys]
        return "\n".join(filter(None, texts))

    @property
    def _steps(self) -> list[dict[str, Any]]:
        steps = self.arguments.get("edits")
        if not isinstance(steps, list):
            return []
        return [step for step in steps[:_MAX_PATHS] if isinstance(step, dict)]

    @cached_property
    def own_output(self) -> str:
        """What the call itself reports. The content of a file that it displays is not that."""
        if self.uses_memory and not self.command:
            return ""
        if not self.command or self.may_edit:
            return self.output if self.has_failed else ""
        if shell.only_displays(self.command):
            if self.has_failed:
                return shell.complaints(self.command, self.output)
            return ""
        return self.output

    @property
    def output(self) -> str:
        """The tool's output. Of a long one, only the start and the end, where errors stand."""
        response = self._payload.get("tool_response")
        if isinstance(response, list) and self.calls_our_tool:  # the blocks of an MCP result
            blocks = [block for block in response if isinstance(block, dict)]
            response = "\n".join(_text(block.get("text")) for block in blocks)
        fields = response if isinstance(response, dict) else {"output": response}
        texts = []
        for given in [self._payload.get("error"), *map(fields.get, _OUTPUT_FIELDS)]:
            value = given.get("message") if isinstance(given, dict) else given
            if isinstance(value, str) and value not in texts:
                texts.append(value)
        text = "\n".join(texts)
        if len(text) >= 2 * _OUTPUT_END:
            text = text[:_OUTPUT_END] + "\n" + text[-_OUTPUT_END:]
        return _text(text)

    @property
    def has_failed(self) -> bool:
        response = self._payload.get("tool_response")
        fields = response if isinstance(response, dict) else {"output": response}
        if self.name == "PostToolUseFailure" or fields.get("success") is False:
            return True
        if any(fields.get(key) for key in ("error", "is_error", "isError", "exit_code")):
            return True
        output = _text(fields.get("output"))
        return bool(self.command and output and re.search(_FAILED_COMMAND, output))


def _in_usual_words(given: dict[str, Any], tool: str, *, is_step: bool = False) -> dict[str, Any]:
    """Add the usual name of each argument that a tool spells in its own way."""
    arguments = dict(given)
    for key, value in given.items():
        spelling = key.lower().replace("_", "")
        for usual, spellings in _SPELLINGS.items():
            if spelling in spellings:
                arguments.setdefault(usual, value)
        if spelling in _VAGUE_SPELLINGS and re.search(_WRITING_TOOL, tool):
            arguments.setdefault("new_string", value)
        if spelling == "source" and re.search(_REMOVING_TOOL, tool):
            arguments.setdefault("file_path", value)
    if isinstance(arguments.get("edits"), list) and not is_step:
        steps = [step for step in arguments["edits"] if isinstance(step, dict)]
        arguments["edits"] = [_in_usual_words(step, tool, is_step=True) for step in steps]
    return arguments


def real_path(directory: str, name: str) -> str:
    """Return the absolute path of a name, or an empty string if it cannot be a file's name."""
    path = os.path.join(directory, name)
    is_name = name and len(path) <= MAX_PATH_CHARS and not re.search("[\0\ud800-\udc7f]", path)
    return true_path(path) if is_name else ""


def _real_paths(directory: str, names: Iterable[str]) -> list[str]:
    paths = [real_path(directory, name) for name in names]
    return [path for path in paths if path]


def _text(value: object) -> str:
    if isinstance(value, str):
        return value[:_MAX_TEXT].encode(errors="replace").decode()
    return ""
