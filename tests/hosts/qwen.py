"""How to run Qwen Code against the fake model."""

import json

from tests.hosts import fake_model
from tests.hosts.real_hosts import Host


class Qwen(Host):
    name, protocol, tool = "qwen", fake_model.chat_completions, "mcp__pmem__project_memory"

    def __init__(self, repo, home):
        super().__init__(repo, home)
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "model": {"generationConfig": {"contextWindowSize": 100_000}},
            "general": {"enableAutoUpdate": False},
            "memory": {"enableManagedAutoMemory": False},  # which makes requests of its own
        }
        home.put(".qwen/settings.json", json.dumps(settings))
        # It believes that a compression saved only as many tokens as that request used.
        self.model.protocol = self._answer

    def _answer(self, call, number, tokens, text):
        is_compression = number == 2 and self.model.tokens > tokens
        return fake_model.chat_completions(
            call, number, self.model.tokens if is_compression else tokens, text
        )

    def command(self, prompt, resume):
        return ["qwen", "--approval-mode", "yolo", *["--continue"] * resume, "-p", prompt]

    def environment(self):
        endpoint = {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{self.model.url}/v1"}
        return endpoint | {"OPENAI_MODEL": "fake-model"}

    def read(self, path):
        return "read_file", {"file_path": str(self.repo.path / path)}

    def create(self, path):
        return "write_file", {"file_path": str(self.repo.path / path), "content": "x"}

    def shell(self, command):
        return "run_shell_command", {"command": command, "is_background": False}

    def delegate(self, task):
        arguments = {"description": "Help", "prompt": task, "subagent_type": "general-purpose"}
        return "agent", arguments | {"run_in_background": False}
