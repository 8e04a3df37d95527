"""How to run each real host against the fake model, and what its tools are called."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from tests.hosts import fake_model


class Host:
    def __init__(self, repo, home):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "run `make test-hosts`"
        self.repo, self.home, self.model = repo, home, fake_model.FakeModel(type(self).protocol)

    def install(self):
        self.repo.pmem("install", self.name)

    def converse(self, prompt, *script, resume=False, env=None, options=()):
        """The requests that reach the model, which answers with the script and then with text."""
        self.model.script, self.model.requests = list(script), []
        self.run([*self.command(prompt, resume), *options], env)
        return self.model.requests

    def run(self, command, env=None):
        folders = [f"{os.environ['AGENT_HOSTS']}/node_modules/.bin", Path(sys.executable).parent]
        path = os.pathsep.join(map(str, [*folders, "/usr/bin", "/bin"]))
        base = {"HOME": str(self.home.path), "PATH": path, "LANG": "C.UTF-8"}
        result = subprocess.run(
            ["timeout", "60", *command],  # it ends children too
            cwd=self.repo.path,
            env=base | self.environment() | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        self.printed = result.stdout

    def edit(self, path, line):
        """With the host's own editing tool."""
        tool, arguments = self.create(path)
        return tool, arguments | {"content": line}


class Dsh(Host):
    name, protocol, tool = "dsh", fake_model.chat_completions, "mcp__pmem__project_memory"

    def command(self, prompt, _resume):
        return ["dsh", "--profile", "headless", prompt]

    def environment(self):
        endpoint = {"DEEPSEEK_API_KEY": "dummy", "DEEPSEEK_BASE_URL": self.model.url}
        return endpoint | {"DSH_HOME": f"{self.home.path}/.dsh", "DSH_TELEMETRY_DISABLED": "1"}

    def read(self, path):
        return "read", {"file_path": path}

    def create(self, path):
        return "write", {"file_path": path, "content": "x"}

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def delegate(self, task):
        return "subagent", {"description": "Help", "prompt": task, "run_in_background": False}


class Claude(Host):
    name, protocol, tool = "claude", fake_model.messages, "mcp__pmem__project_memory"

    def command(self, prompt, resume):
        allowed = f"Write,Bash,{self.tool}"  # a headless run ignores an untrusted project's list
        return ["claude", "-p", *["-c"] * resume, prompt, "--allowedTools", allowed]

    def environment(self):
        off = (
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
            "DISABLE_AUTOUPDATER",
            "DISABLE_TELEMETRY",
        )
        endpoint = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": self.model.url}
        return endpoint | dict.fromkeys(off, "1")

    def read(self, path):
        return "Read", {"file_path": str(self.repo.path / path)}

    def create(self, path):
        return "Write", {"file_path": str(self.repo.path / path), "content": "x"}

    def shell(self, command):
        return "Bash", {"command": command}

    def delegate(self, task):
        return "Agent", {"description": "Help", "prompt": task, "run_in_background": False}


class Codex(Host):
    name, protocol, tool = "codex", fake_model.responses, "mcp__pmem.project_memory"

    def __init__(self, repo, home):
        super().__init__(repo, home)
        home.put(
            ".codex/config.toml",
            'model = "fake-model"\nmodel_provider = "fake"\ncheck_for_update_on_startup = false\n'
            "analytics.enabled = false\nmodel_auto_compact_token_limit = 50000\n"
            'sandbox_mode = "workspace-write"\n'
            '[model_providers.fake]\nname = "fake"\nenv_key = "FAKE_KEY"\nwire_api = "responses"\n'
            f'base_url = "{self.model.url}/v1"\n',
        )

    def command(self, prompt, resume):
        approvals = ["--trust", "--dangerously-bypass-hook-trust"]  # the dialogs, for our own hooks
        return ["codex", "exec", *approvals, *["resume", "--last"] * resume, prompt]

    def environment(self):
        return {"CODEX_HOME": f"{self.home.path}/.codex", "FAKE_KEY": "dummy"}

    def read(self, path):
        return self.shell(f"cat {path}")

    def create(self, path):
        return self.shell(f"echo x > {path}")

    def edit(self, path, line):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch"
        return self.shell(f"apply_patch <<'END'\n{patch}\nEND")

    def shell(self, command):
        return "exec_command", {"cmd": command}


class Gemini(Host):
    name, protocol, tool = "gemini", fake_model.generate_content, "mcp_pmem_project_memory"

    def __init__(self, repo, home):
        super().__init__(repo, home)
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        home.put(".gemini/settings.json", json.dumps(settings))

    def command(self, prompt, resume):
        options = ["-m", "gemini-2.5-pro", "--allowed-tools", "write_file,run_shell_command"]
        return ["gemini", *options, *["-r", "latest"] * resume, "-p", prompt]

    def environment(self):
        endpoint = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.url}
        return endpoint | {"GEMINI_CLI_TRUST_WORKSPACE": "true"}

    def read(self, path):
        return "read_file", {"file_path": path}

    def create(self, path):
        return "write_file", {"file_path": path, "content": "x"}

    def shell(self, command):
        return "run_shell_command", {"command": command}
