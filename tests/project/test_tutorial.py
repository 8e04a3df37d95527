import re

import pytest

from tests.support import ROOT, Folder


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", text)


def assert_replays(page, folder, at_least):
    shown = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", (ROOT / page).read_text("utf-8")))
    commands = re.findall(r"(?m)^\$ (.*)", shown)
    script = 'for step; do printf "$ %s\\n" "$step"; eval "$step" 2>&1; done; true'
    assert len(commands) >= at_least
    assert undated(folder.run("sh", "-c", script, "sh", *commands).stdout) == undated(shown)


@pytest.mark.parametrize(("name", "at_least"), [("tutorial", 30), ("shared", 20)])
def test_a_walk_through_s_commands_give_its_output(tmp_path, name, at_least):
    assert_replays(f"docs/{name}.md", Folder(tmp_path / "new"), at_least)


@pytest.mark.parametrize("page", ["README.md", "README.zh.md"])
def test_a_readme_s_loop_is_real_and_spares_the_reader_s_repository(
    repo, tmp_path, monkeypatch, page
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert_replays(page, repo, 4)
    assert [path.name for path in repo.path.iterdir()] == [".git"]


def test_the_readmes_have_the_same_figures_links_and_configuration():
    def facts(page):
        text = (ROOT / page).read_text("utf-8").split("\n\n", 2)[2]  # past the link to the other
        return sorted(re.findall(r"(?s)```yaml.*?```|\]\(.*?\)|\d+(?:[,.]\d+)*", text))

    assert facts("README.zh.md") == facts("README.md")
