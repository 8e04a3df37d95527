import json

import pytest

from tests.node_tools import require

pytestmark = pytest.mark.slow

HOSTS = ["claude", "codex", "gemini", "qwen", "opencode", "agents-md"]
SETTINGS = {
    "permissions": {"allow": ["Bash(make test)", "Read(文档/**)", "Bash(npm run lint:*)"]},
    "hooks": {"Stop": [{"hooks": []}]},
    "last": ["x" * 32, "y" * 30],
}


@pytest.mark.parametrize(
    ("name", "config"),
    [
        (".prettierrc", "{}"),
        (".prettierrc", '{"useTabs": true, "printWidth": 120, "proseWrap": "always"}'),
        (".editorconfig", "[*.{js,json}]\nindent_size = 4\n[*]\nend_of_line = crlf\n"),
    ],
)
def test_prettier_stays_content(repo, monkeypatch, name, config):
    require("prettier", monkeypatch)
    repo.put(name, config)
    repo.put(".claude/settings.json", json.dumps(SETTINGS))
    repo.put(".mcp.json", json.dumps({"mcpServers": {"a": {"args": ["b"]}}, "n": [1.50, 2]}))
    repo.put("AGENTS.md", "# Rules\n\n- Be brief.\n")
    repo.run("prettier", "--write", ".")
    for command in ("install", "uninstall"):
        repo.pmem(command, *HOSTS)
        repo.run("prettier", "--check", ".")
    assert json.loads(repo.get(".claude/settings.json")) == SETTINGS


def test_text_after_our_block_moves_to_the_top(repo):
    repo.pmem("install", "agents-md")
    repo.put("AGENTS.md", repo.get("AGENTS.md") + "\n# Rules\n")
    repo.pmem("uninstall", "agents-md")
    assert repo.get("AGENTS.md") == "# Rules\n"
