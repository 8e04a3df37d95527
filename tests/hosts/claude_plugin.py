"""Claude Code with the plugin of this checkout."""

import shutil
from pathlib import Path

from git_pmem.agents.hosts import claude
from tests.hosts.real_hosts import Claude

ROOT = Path(__file__).parent.parent.parent


class ClaudePlugin(Claude):
    tool = "mcp__plugin_git-pmem_pmem__project_memory"

    def install(self):
        for path in claude.HOST.plugin_files():  # a copy, so that the host cannot change ours
            copy = self.home.path / "checkout" / path
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / path, copy)
        self.run(["claude", "plugin", "marketplace", "add", str(self.home.path / "checkout")])
        self.run(["claude", "plugin", "install", "git-pmem@git-pmem"])
