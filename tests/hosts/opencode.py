"""How to run OpenCode against the fake model."""

import json
import os
import sys

from tests.hosts import fake_model
from tests.hosts.real_hosts import Host

_CLIENT = """
import json, subprocess, sys, time, urllib.request

server = subprocess.Popen(["opencode", "serve", "--hostname", "127.0.0.1"], stdout=subprocess.PIPE)
try:
    url = next(line for line in server.stdout if b"http://" in line).split()[-1].decode()

    def call(path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(url + path, data, {"Content-Type": "application/json"})
        return json.load(urllib.request.urlopen(request))

    session = call("/session", {})["id"]
    call(f"/session/{session}/message", {"parts": [{"type": "text", "text": sys.argv[1]}]})
    idle_seconds = 0
    while idle_seconds < 4:
        time.sleep(1)
        idle_seconds = 0 if call("/session/status") else idle_seconds + 1
finally:
    server.kill()
"""


class OpenCode(Host):
    name, protocol, tool = "opencode", fake_model.chat_completions, "pmem_project_memory"

    def command(self, prompt, resume):
        return ["opencode", "run", *["--continue"] * resume, prompt]

    def environment(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"model": {"limit": {"context": 80_000, "output": 4_000}}},
        }
        settings = {"provider": {"fake": provider}, "model": "fake/model", "share": "disabled"}
        off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "npm_config_offline": "true",  # it waits for npm before it loads any plugin
        }

    def read(self, path):
        return "read", {"filePath": str(self.repo.path / path)}

    def create(self, path):
        return "write", {"filePath": str(self.repo.path / path), "content": "x"}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def delegate(self, task):
        return "task", {"description": "Help", "prompt": task, "subagent_type": "general"}


class OpenCodeServer(OpenCode):
    """`opencode run` ends with the turn. A server stays, as it does behind the terminal UI."""

    def command(self, prompt, _resume):
        return [sys.executable, "-c", _CLIENT, prompt]


class OpenCode2(OpenCode):
    def __init__(self, repo, home):
        super().__init__(repo, home)
        self.model.protocol = self._answer

    def _answer(self, call, number, tokens, text):
        """It takes a summary for a compaction only with a heading of its template."""
        events = fake_model.chat_completions(call, number, tokens, text)
        if not call:
            events[0]["choices"][0]["delta"]["content"] = "## Objective\n- done"
        return events

    def command(self, prompt, resume):
        program = f"{os.environ['AGENT_HOSTS']}/opencode-2/node_modules/.bin/opencode"
        return [program, "run", "--standalone", *["--continue"] * resume, prompt]

    def read(self, path):
        return "read", {"path": path}

    def create(self, path):
        return "write", {"path": path, "content": "x"}

    def shell(self, command):
        return "shell", {"command": command}

    def delegate(self, task):
        return "subagent", {"description": "Help", "prompt": task, "agent": "general"}


class OpenCode2Service(OpenCode2):
    """By default it starts a background service, which ends here with its process namespace."""

    def command(self, prompt, resume):
        words = [each for each in super().command(prompt, resume) if each != "--standalone"]
        return ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", *words]
