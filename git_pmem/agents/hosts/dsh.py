"""DeepSeek Harness: a native plugin, and two rows in its patch list."""

import json
import re
from typing import TYPE_CHECKING

from git_pmem.agents.hosts.host import Host

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Edit, Wiring

_BEGIN, _END = "# git pmem: begin", "# git pmem: end"
_PLUGIN_ROW = """\
    - id: pmem
      name: {plugin}
"""
# It strips DSH_HOME from a server's environment, and the global layer depends on that.
_SERVER_ROW = """\
    - id: pmem-mcp
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: pmem
        transport: stdio
        command: git
        args: [pmem, mcp]
        env:
          DSH_HOME: !!js process.env.DSH_HOME || ''
"""
_EMPTY_LIST = r"(?m)^\[ *\] *(?:\n|\Z|(?=#))"


class Dsh(Host):
    name = "dsh"

    def extra_rules(self, root: str) -> list[str]:
        return [f"Give the tool this cwd: {root}"]  # its one MCP server may serve many folders

    def wiring(self, root: "Path | None") -> "Wiring":
        """Return the edits that install our plugin.

        The plugin comes first and goes last: a row that names a missing file stops the host.
        """
        from git_pmem.agents import wire

        home = wire.home("DSH_HOME", ".dsh")
        plugin = home / "git-pmem-plugin.mjs"
        patches = home / "cordis.patch.yml"
        rows = [_PLUGIN_ROW.format(plugin=json.dumps(str(plugin), ensure_ascii=False)), _SERVER_ROW]
        hooks = {
            plugin: wire.whole_file(wire.shipped("dsh_plugin.mjs")),
            patches: _patch_row(rows[0], rows),
        }
        advice = (
            "DeepSeek Harness has no project settings, so this serves all projects. Restart it."
        )
        return wire.Wiring(hooks, {patches: _patch_row(_SERVER_ROW, rows)}, advice)


def _patch_row(row: str, rows: list[str]) -> "Edit":
    """One of the `rows` that share our block.

    Edited as text, since the file may hold `!!js` tags that no YAML library can write back.
    """
    import textwrap

    from git_pmem.agents.wire import Edit, marked_block

    def present(text: str) -> list[str]:
        lines = [line.strip() for line in text.partition(_BEGIN)[2].partition(_END)[0].split("\n")]
        return [each for each in rows if each.split("\n")[0].strip() in lines]

    def with_rows(text: str, wanted: list[str]) -> str:
        text = re.sub(_EMPTY_LIST, "", text)
        first = re.match(r"( *)-( |$)", _first_content(text) or "-")
        if not first:
            raise ValueError("it is not a YAML list with a `- ` before each item")
        body = "- insert:\n" + "".join(each for each in rows if each in wanted)
        return marked_block(_BEGIN, textwrap.indent(body, first[1]), _END).add(text)

    def remove(text: str) -> str:
        if others := [each for each in present(text) if each != row]:
            return with_rows(text, others) if row in present(text) else text
        rest = marked_block(_BEGIN, "", _END).remove(text)
        if rest.strip() and rest != text and not _first_content(rest):
            return rest + "[]\n"
        return rest

    return Edit(lambda text: with_rows(text, [*present(text), row]), remove)


def _first_content(text: str) -> str | None:
    for line in text.splitlines():
        if line.strip() not in ("", "---") and not line.lstrip().startswith("#"):
            return line
    return None


HOST = Dsh()
