"""OpenCode: it has no command hooks, so a plugin sends the events."""

from typing import TYPE_CHECKING

from git_pmem.agents.event import Event
from git_pmem.agents.hosts.host import Host, Json

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Wiring

_USUAL_NAMES = {
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "patchText": "command",
}


class OpenCode(Host):
    name = "opencode"
    always_asks = False

    def event(self, payload: Json) -> Event:
        given = payload.get("tool_input")
        if isinstance(given, dict):
            arguments = {_USUAL_NAMES.get(key, key): value for key, value in given.items()}
            payload = payload | {"tool_input": arguments}
        return super().event(payload)

    def wiring(self, root: "Path | None") -> "Wiring":
        """Return the edits that install the plugin and the server.

        OpenCode merges `opencode.json` with any `opencode.jsonc`, so that one is left alone.
        """
        from git_pmem.agents import wire

        settings = root or wire.home("XDG_CONFIG_HOME", ".config") / "opencode"
        plugin = (root / ".opencode" if root else settings) / "plugins/git-pmem.js"
        program = wire.server()
        server = {"type": "local", "command": [program["command"], *program["args"]]}
        return wire.Wiring(
            {plugin: wire.whole_file(wire.shipped("opencode_plugin.mjs"))},
            {settings / "opencode.json": wire.json_settings(root, {}, server, servers="mcp")},
            "Restart OpenCode, which loads plugins only when it starts.",
        )


HOST = OpenCode()
