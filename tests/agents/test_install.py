import json
import re
import tomllib

import pytest
import yaml

HOSTS = ["claude", "codex", "gemini", "agents-md", "dsh"]
THEIRS = {"unknown": "键", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]}}
EXISTING = {
    ".claude/settings.json": "\ufeff" + json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n",
    ".mcp.json": json.dumps({"mcpServers": {"other": {}}}, indent="\t").replace("\n", "\r\n"),
    ".codex/config.toml": '# Ours\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "y"  # why\n',
    "AGENTS.md": "# Rules\r\n\r\nBe brief.\r\n",
}


def files(folder):
    return {path: content for path, content in folder.contents().items() if content}


def test_install_is_idempotent_and_uninstall_gives_back_every_byte(repo, home):
    for name, text in EXISTING.items():
        repo.put(name, text)
    before = files(repo), files(home)
    assert repo.json("install", *HOSTS, "--dry-run")["changes"]
    assert (files(repo), files(home)) == before

    repo.pmem("install", *HOSTS)
    assert repo.json("install", *HOSTS)["changes"] == []
    settings = json.loads(repo.get(".claude/settings.json").encode())
    assert (settings["unknown"], len(settings["hooks"]["Stop"])) == ("键", 2)
    assert set(tomllib.loads(repo.get(".codex/config.toml"))["mcp_servers"]) == {"other", "pmem"}
    assert str(repo.path.parent).encode() not in b"".join(files(repo).values())

    repo.pmem("uninstall", *HOSTS)
    assert (files(repo), files(home)) == before


def test_user_level_leaves_the_repository_alone(repo, home):
    home.put("dotfiles/settings.json", "{}")
    (home / ".claude").path.joinpath("settings.json").symlink_to("../dotfiles/settings.json")
    repo.pmem("install", "--user", "claude", "codex", "gemini")
    assert repo.contents() == {}
    assert "git pmem hook" in home.get("dotfiles/settings.json")
    repo.pmem("install", "--user", status=2)


@pytest.mark.parametrize("content", ["{ /* open\n}", "{,}", "[]", '{"hooks": []}', b"\xff"])
def test_a_file_that_cannot_be_read_stops_everything(repo, content):
    repo.put(".gemini/settings.json", content)
    before = repo.contents()
    assert "settings.json" in repo.pmem("install", "claude", "gemini", status=1).stderr
    assert repo.contents() == before


def test_a_clone_cannot_redirect_the_install(repo, home):
    (repo.path / "AGENTS.md").symlink_to(home.path / ".gitconfig")
    assert "symlink" in repo.pmem("install", "agents-md", status=1).stderr


@pytest.mark.parametrize(
    ("text", "rows"),
    [("# Mine\n[]\n", 1), ("- id: a\n  config: {b: !!js 1 + 1}\n", 2), ("  - id: a\n", 2)],
)
def test_dsh_s_patch_list_stays_a_list(repo, home, text, rows):
    home.put(".dsh/cordis.patch.yml", text)
    repo.pmem("install", "dsh")
    assert len(yaml.compose(home.get(".dsh/cordis.patch.yml")).value) == rows
    repo.pmem("uninstall", "dsh")
    assert home.get(".dsh/cordis.patch.yml") == text


def test_gemini_s_own_home_is_honoured(repo, home):
    repo.pmem("install", "--user", "gemini", env={"GEMINI_CLI_HOME": str(home.path / "other")})
    assert (home.has("other/.gemini/settings.json"), home.has(".gemini")) == (True, False)


@pytest.mark.parametrize(("part", "gone"), [("hooks", b"pmem hook"), ("tool", b"mcp")])
def test_a_part_can_be_left_out_and_is_then_removed(repo, home, part, gone):
    hosts = ["claude", "codex", "gemini", "dsh"]
    repo.pmem("install", *hosts, f"--no-{part}")
    partial = files(repo) | files(home)
    assert not re.search(gone + rb"(?!_)", b"".join(partial.values()))
    report = repo.pmem("doctor", status=None).stdout
    assert report.count(f"set up without the {part}\n") == len(hosts)
    assert not re.search(f"git pmem install ({'|'.join(hosts)})", report)
    repo.pmem("install", *hosts)
    assert files(repo) | files(home) != partial
    repo.pmem("install", *hosts, f"--no-{part}")
    assert files(repo) | files(home) == partial
    repo.pmem("uninstall", *hosts)
    assert [path.name for path in files(repo) | files(home)] == [".gitconfig"]


@pytest.mark.parametrize("words", ["--no-tool", "dsh --no-tool --no-hooks", "agents-md --no-hooks"])
def test_leaving_out_needs_a_host_with_something_left(repo, words):
    assert "--no-" in repo.pmem("install", *words.split(), status=2).stderr
    assert repo.contents() == {}


@pytest.mark.parametrize(
    ("host", "lost"), [("claude", ".mcp.json"), ("dsh", "../home/.dsh/git-pmem-plugin.mjs")]
)
def test_doctor_finds_half_a_set_up(repo, host, lost):
    for command in (
        ["init", "--no-library", "--no-install"],
        ["install"],
        ["install", host],
        ["doctor"],
    ):
        repo.pmem(*command)
    (repo.path / lost).unlink()
    assert f"fix: git pmem install {host}\n" in repo.pmem("doctor", status=1).stdout
