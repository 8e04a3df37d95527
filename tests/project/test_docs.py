import re

import pytest

from git_pmem.cli.group import COMMANDS
from git_pmem.rules.findings import RULES, SEVERITIES
from scripts.generate_docs import described, generated, option_rows
from tests.support import ROOT, Folder, new_repository

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md"]


@pytest.mark.parametrize(("path", "content"), generated().items(), ids=generated())
def test_generated_files_are_current(path, content):
    assert (ROOT / path).read_text() == content, "run `make docs`"


def test_every_argument_and_option_is_described():
    for name, command in described(tuple(COMMANDS)):
        assert [flags for flags, text in option_rows(command) if not text.split("[")[0]] == [], name


@pytest.mark.parametrize("severity", SEVERITIES)
def test_every_rule_is_in_the_table_of_its_severity(severity):
    page = (ROOT / "docs/checks.md").read_text()
    table = page.split(f"\n## {severity.title()}s\n")[1].split("\n## ")[0]
    first_column = " ".join(re.findall(r"(?m)^\|([^|]*)", table))
    rules = [name for name in RULES if RULES[name][0] == severity]
    assert sorted(re.findall(r"`(\S+)`", first_column)) == sorted(rules)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "web"])  # it never ends
def test_the_examples_in_each_command_s_help_work(repo, name):
    repo.put("src/pool.py", "pass\n")
    repo.pmem("init", "--no-library", "--no-install")
    repo.pmem("write", "pool-dry", "The pool runs dry")
    repo.commit()
    repo.pmem("install")
    new_repository(repo.path.parent / "company").pmem("init", "--no-library", "--no-install")
    for title, command in described((name,)):
        assert command.examples
        help_text = repo.run(*title.split(), "-h").stdout
        for example in command.examples:
            assert example in help_text
            repo.run("sh", "-c", example)


def examples(page):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text())
    return [block for block in blocks if not block.startswith("make ")]  # which run these tests


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if p.name != "commands.md" and examples(p)],
    ids=lambda page: page.name,
)
def test_a_page_s_examples_run_in_order(repo, page):
    repo.put(".ai/decisions.md", "## ADR-1: A note from before\n")
    repo.commit()
    repo.git("clone", "--bare", ".", "../origin.git")
    repo.git("remote", "add", "origin", "../origin.git")
    repo.git("push", "--set-upstream", "origin", "main")
    for block in examples(page):
        repo.run("bash", "-eo", "pipefail", "-c", block)


def test_our_own_memory_is_sound():
    assert Folder(ROOT).rules("--strict", env={"GIT_CONFIG_PARAMETERS": "'safe.directory=*'"}) == []
