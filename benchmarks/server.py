"""A living `git pmem mcp`, spoken to in plain JSON-RPC, so that no client's time is counted."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from git_pmem.agents import TOOL_NAME


class Server(Popen[bytes]):
    """Leaving its `with` block closes its input, which ends it."""

    def __init__(self, root: Path) -> None:
        super().__init__(
            ["git", "pmem", "mcp", "--host", "claude"], cwd=root, stdin=PIPE, stdout=PIPE
        )
        self._requests = 0
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")
        # Git stays, as the parent of the server.
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text().split()
        self._figures = Path("/proc", children[0])

    def tool(self, **arguments: str) -> str:
        return self._call(TOOL_NAME, arguments)

    def event(self, payload: Mapping[str, object]) -> str:
        """As the plugin sends it, with each field as text."""
        fields = {}
        for name, value in payload.items():
            fields[name] = value if isinstance(value, str) else json.dumps(value)
        return self._call("hook_event", fields)

    def counter(self, file: str, name: str) -> int:
        """One of Linux's figures for the process."""
        found = re.search(rf"{name}:\s*(\d+)", (self._figures / file).read_text())
        assert found
        return int(found[1])

    def mebibytes(self, name: str = "VmRSS") -> float:
        return self.counter("status", name) / 1024

    def _call(self, tool: str, arguments: Mapping[str, str]) -> str:
        result = self._ask("tools/call", name=tool, arguments=arguments)
        text = "".join(part["text"] for part in result["content"])
        if result.get("isError"):
            raise SystemExit(f"{tool} failed: {text}")
        return text

    def _ask(self, method: str, **parameters: object) -> Any:
        assert self.stdout
        self._requests += 1
        self._send(id=self._requests, method=method, params=parameters)
        reply = json.loads(self.stdout.readline() or "{}")
        if "result" not in reply:
            raise SystemExit(f"the server did not answer {method}: {reply}")
        return reply["result"]

    def _send(self, **message: object) -> None:
        assert self.stdin
        self.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.stdin.flush()
