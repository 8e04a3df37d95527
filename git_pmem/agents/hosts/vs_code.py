"""VS Code runs Copilot's hooks, with tools of its own. This gives them the usual names."""

from git_pmem.agents.hosts.host import Json

_FIELDS = {"hookEventName": "hook_event_name", "sessionId": "session_id"}  # as its manual has them
_EDIT = {"filePath": "file_path", "oldString": "old_string", "newString": "new_string"}
_CELL = {"newCode": "new_source", "cellId": "cell_id", "editType": "edit_mode"}
_TOOLS = {
    "read_file": ("Read", _EDIT),
    "create_file": ("Write", _EDIT),
    # Its text is new lines among old ones, so compared as a whole file it adds the right lines.
    "insert_edit_into_file": ("Write", _EDIT | {"code": "content"}),
    "replace_string_in_file": ("Edit", _EDIT),
    "multi_replace_string_in_file": ("MultiEdit", {"replacements": "edits"}),
    "edit_notebook_file": ("NotebookEdit", _EDIT | _CELL),
    "apply_patch": ("apply_patch", {"input": "command"}),
}


def has_sent(payload: Json) -> bool:
    """Whether VS Code sent this payload.

    It keeps transcripts in the storage folder of its chat extension.
    """
    return "github.copilot-chat" in str(payload.get("transcript_path")).lower()


def in_usual_words(payload: Json) -> Json:
    payload = _renamed(payload, _FIELDS)
    tool, given = str(payload.get("tool_name")), payload.get("tool_input")
    if tool not in _TOOLS or not isinstance(given, dict):
        return payload
    name, keys = _TOOLS[tool]
    arguments = _renamed(given, keys)
    if isinstance(steps := arguments.get("edits"), list):
        arguments["edits"] = [_renamed(step, _EDIT) for step in steps if isinstance(step, dict)]
    if isinstance(lines := arguments.get("new_source"), list):
        arguments["new_source"] = "\n".join(map(str, lines))
    return payload | {"tool_name": name, "tool_input": arguments}


def _renamed(fields: Json, names: dict[str, str]) -> Json:
    return {names.get(key, key): value for key, value in fields.items()}
