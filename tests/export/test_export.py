"""`git pmem export`, as a user runs it."""

import pytest
import yaml

from tests import node_tools
from tests.support import entry, fake_token, new_repository, posix_only

HOSTS = ("copilot", "cursor", "claude", "agents-md")
CLAUDE, CURSOR = ".claude/rules/pmem-{}.md", ".cursor/rules/pmem-{}.mdc"
COPILOT = ".github/instructions/pmem-{}.instructions.md"


def rule(name, text="Text", *details, **fields):
    return entry(name, text, *details, kind="constraint", **fields)


@pytest.fixture
def project(repo):
    repo.put("src/db/pool.py", "")
    repo.put("web/app.ts", "")
    pool = rule(
        "pool", "Use the *pool*,  always", "path: src/db", "path: *.{ts,tsx}", "cause: ```x"
    )
    repo.put(".ai/decisions.md", rule("utc", "Store times in UTC") + pool)
    return repo


def front_matter(text):
    return yaml.safe_load(text.split("---\n")[1])


def left_out(repo, *hosts):
    [plan] = repo.json("export", *hosts)["hosts"]
    return {each["id"]: each["reason"] for each in plan["left_out"]}


def test_each_host_gets_its_own_dialect(project):
    project.pmem("export", *HOSTS)
    globs = ["src/db/**", "**/*.ts", "**/*.tsx"]
    assert front_matter(project.get(CLAUDE.format("pool"))) == {"paths": globs}
    assert front_matter(project.get(COPILOT.format("pool"))) == {"applyTo": ",".join(globs)}
    assert f"globs: {','.join(globs)}\nalwaysApply: false\n" in project.get(CURSOR.format("pool"))
    assert not project.get(CLAUDE.format("utc")).startswith("---")
    assert front_matter(project.get(COPILOT.format("utc"))) == {"applyTo": "**"}
    assert front_matter(project.get(CURSOR.format("utc"))) == {"alwaysApply": True}
    assert "  - only for: src/db, *.{ts,tsx}\n" in project.get("AGENTS.md")


def test_only_the_projects_active_constraints_are_exported(project):
    project.put(".ai/memory.md", entry("fact") + rule("old", status="superseded"))
    for layer in ("private", "global"):
        project.pmem("write", f"--{layer}", layer, "Mine", "--kind", "constraint")
    plans = project.json("export", *HOSTS)["hosts"]
    assert [plan["exported"] for plan in plans] == [["pool", "utc"]] * 4


def test_previews_change_nothing_and_remove_takes_back_everything(project):
    project.put("AGENTS.md", "\ufeff# Ours\r\n\r\ncaf".encode() + b"\xe9\r\n")
    project.put(".claude/rules/pmem-mine.md", "My own rule\n")
    before = project.contents()
    assert "would create" in project.pmem("export", *HOSTS, "--dry-run").stdout
    project.pmem("export", *HOSTS, "--check", status=1)
    assert project.contents() == before
    project.pmem("export", *HOSTS)
    agents = (project.path / "AGENTS.md").read_bytes()
    assert agents.count(b"\n") == agents.count(b"\r\n") > 10
    project.pmem("export", "--remove")
    assert project.contents() == before


def test_a_change_is_noticed_and_followed(project):
    project.pmem("export", "claude", "agents-md")
    assert project.rules() == []
    project.put(".ai/decisions.md", rule("utc", "Store times in TAI"))
    assert project.rules() == ["outdated-export"] * 2
    project.pmem("check", "--strict")
    project.pmem("export", "--check", status=1)
    project.pmem("export")
    assert "TAI" in project.get(CLAUDE.format("utc"))
    assert not project.has(CLAUDE.format("pool"))
    assert not project.has(".cursor")


def test_a_host_stays_exported_while_it_has_no_rule(project):
    project.pmem("export", "cursor")
    project.put(".ai/decisions.md", "")
    project.pmem("export")
    project.put(".ai/decisions.md", rule("new"))
    project.pmem("export")
    assert [file.name for file in (project.path / ".cursor/rules").iterdir()] == ["pmem-new.mdc"]


def test_a_crlf_checkout_is_current(project, tmp_path):
    project.pmem("export", *HOSTS)
    project.commit()
    project.git("clone", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = type(project)(tmp_path / "clone")
    assert "\r\n" in clone.get(CLAUDE.format("pool"))
    clone.pmem("export", "--check")


@pytest.mark.parametrize("options", ["", "--single-quote --prose-wrap=always --print-width=30"])
def test_prettier_puts_nothing_behind(project, monkeypatch, options):
    node_tools.require("prettier", monkeypatch)
    project.pmem("export", *HOSTS)
    before = project.contents()
    project.run("prettier", "--write", *options.split(), ".claude", ".github", "AGENTS.md")
    assert (project.contents() != before) == bool(options)
    project.pmem("export", "--check")


def test_a_users_file_with_our_name_stays(project):
    project.put(CLAUDE.format("utc"), "Mine\n")
    assert left_out(project, "claude") == {"utc": "name-taken"}
    assert project.get(CLAUDE.format("utc")) == "Mine\n"


@posix_only
@pytest.mark.parametrize("link", [".claude", ".claude/rules", "AGENTS.md", CLAUDE.format("utc")])
def test_nothing_is_written_through_a_symlink(project, link):
    target = project / "target"
    target.put("file.md", "Mine\n")
    (project.path / link).parent.mkdir(parents=True, exist_ok=True)
    (project.path / link).symlink_to(target.path / ("file.md" * link.endswith(".md")))
    before = target.contents()
    result = project.pmem("export", *HOSTS, status=int("pmem-" not in link))
    assert "symlink" in result.stderr or "is taken" in result.stderr
    assert target.contents() == before


def test_text_stays_text(project):
    text = "See @secret.txt, <!-- git pmem export: end --> and <!-- git pmem: begin -->"
    project.put('we"ird, [x]: y/a.py', "")
    details = ['path: we"ird, [x]: y', f"cause: {fake_token()}"]
    project.put(".ai/decisions.md", rule("odd", text, *details))
    project.pmem("export", *HOSTS)
    project.pmem("install", "agents-md")
    project.pmem("export", "--check")
    assert front_matter(project.get(COPILOT.format("odd"))) == {
        "applyTo": "**/we*ird*y,**/we*ird*y/**"
    }
    assert "See `@secret.txt`," in project.get("AGENTS.md")
    assert fake_token() not in project.get("AGENTS.md")


def test_ids_that_differ_little_get_files_of_their_own(project):
    project.put(".ai/decisions.md", "".join(map(rule, ["a-b", "A-b", "a.b", "连接", "时间"])))
    project.pmem("export", "claude")
    assert len({file.name.lower() for file in (project.path / ".claude/rules").iterdir()}) == 5


@posix_only
def test_only_a_rule_whose_paths_are_all_gone_is_left_out(project):
    project.put(".gitignore", "dist/\nvendor\n")
    (project.path / "vendor").symlink_to("src")
    paths = {"gone": "a.py", "glob": "*.rb", "built": "dist", "linked": "vendor/x", "odd": ":(x"}
    rules = "".join(rule(name, "Text", f"path: {path}") for name, path in paths.items())
    project.put(".ai/decisions.md", rules + rule("half", "Text", "path: a.py", "path: web"))
    assert left_out(project, "copilot") == dict.fromkeys(["gone", "glob", "odd"], "paths-gone")
    assert "gone: glob, gone, odd" in project.pmem("export").stderr


def test_the_limit_is_for_each_file(project):
    project.pmem("config", "summaryChars", "2000")
    rules = [
        rule(f"{top}{n}", "x" * 300, f"path: {top}") for top in ("src", "web") for n in range(6)
    ]
    project.put(".ai/decisions.md", "".join([rule("all", date="2026-02-01"), *rules]))
    assert set(left_out(project, "claude")) == {"src3", "src4", "src5", "web3", "web4", "web5"}
    assert len(left_out(project, "agents-md")) == 8
    assert len(project.get("AGENTS.md")) <= 2000
    assert "8 constraints" in project.get("AGENTS.md")


def test_agents_md_stays_within_what_codex_reads(project):
    project.put("AGENTS.md", "x" * 30_000 + "\n")
    project.put(".ai/decisions.md", "".join(rule(f"r{n}", "规" * 200) for n in range(9)))
    assert 0 < len(left_out(project, "agents-md")) < 9
    assert len(project.get("AGENTS.md").encode()) <= 32 * 1024
    project.pmem("export", "--check")


def test_a_memory_that_cannot_be_read_removes_no_rule(project):
    project.pmem("export", "claude")
    project.put(".ai/decisions.md", b"\xff")
    assert "UTF-8" in project.pmem("export", status=1).stderr
    assert project.has(CLAUDE.format("utc"))


def test_a_broken_block_is_named_and_nothing_is_written(project):
    project.put("AGENTS.md", "<!-- git pmem export: begin -->\nMine\n")
    before = project.contents()
    assert "not one pair" in project.pmem("export", *HOSTS, status=1).stderr
    assert project.contents() == before


def test_a_rule_does_not_forbid_its_own_export(project):
    project.pmem("write", "no-eval", "Never call eval()", "--forbid", "eval(")
    project.pmem("export", *HOSTS)
    project.git("add", "--all")
    assert project.rules("--staged") == []
    project.put("AGENTS.md", project.get("AGENTS.md") + "eval(x)\n")
    project.git("add", "--all")
    assert project.rules("--staged") == ["forbidden"]


def test_import_skips_what_was_exported(project):
    project.put("AGENTS.md", "- Indent with tabs everywhere\n")
    project.pmem("export", *HOSTS)
    assert project.json("import", "markdown", "AGENTS.md")["imported"] == 1
    for folder in (".claude/rules", ".cursor/rules", ".github/instructions"):
        found = project.json("import", "markdown", folder)
        assert (found["imported"], found["skipped"]) == (0, 2)
    assert ".claude/rules" not in project.pmem("init", "--no-library", "--no-install").output


def test_the_hook_fails_until_the_files_are_staged(project):
    project.pmem("export", "--hook")
    project.pmem("export", "claude")
    project.commit()
    project.put(".ai/memory.md", rule("new"))
    for _ in range(2):
        assert CLAUDE.format("new") in project.pmem("export", "--hook", status=1).stderr
    project.git("add", "--all")
    project.pmem("export", "--hook")


def test_ignored_rule_files_bring_a_warning(project):
    project.put(".gitignore", ".claude/\n")
    assert "no clone will get" in project.pmem("export", "claude").stderr
    project.pmem("export", "--hook")


def test_a_repository_without_a_memory_gets_an_error(tmp_path):
    result = new_repository(tmp_path / "empty").pmem("export", "claude", status=1)
    assert "git pmem init" in result.stderr


def test_a_decorator_keeps_its_brackets(library):
    library.pmem("write", "a", "Use @cache(), never @lru_cache(None)", "--kind", "constraint")
    library.pmem("export", "agents-md")
    assert "Use `@cache`(), never `@lru_cache`(None)" in library.get("AGENTS.md")


def test_a_ban_that_matches_our_notice_blocks_no_commit(library):
    library.pmem("install")
    library.pmem("write", "a", "No attribution lines", "--forbid", "Generated by")
    library.pmem("export", "agents-md")
    library.commit()
    library.pmem("export", "--check")
