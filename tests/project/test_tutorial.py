import re

import pytest

from tests.support import ROOT, Folder


def undated(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", text)


@pytest.mark.parametrize(("name", "at_least"), [("tutorial", 30), ("shared", 20)])
def test_a_walk_through_s_commands_give_its_output(tmp_path, name, at_least):
    page = (ROOT / f"docs/{name}.md").read_text()
    shown = "".join(re.findall(r"(?ms)^```console\n(.*?)^```", page))
    commands = re.findall(r"(?m)^\$ (.*)", shown)
    script = 'for step; do printf "$ %s\\n" "$step"; eval "$step" 2>&1; done'
    printed = Folder(tmp_path / "new").run("sh", "-c", script, "sh", *commands).stdout
    assert len(commands) > at_least
    assert undated(printed) == undated(shown)


def test_the_readmes_show_what_the_product_gives(repo):
    for name in ("README.md", "README.zh.md"):
        page = (ROOT / name).read_text()
        [stored] = re.findall(r"(?ms)^```markdown\n(.*?)^```", page)
        [(command, shown)] = re.findall(r"(?ms)^```console\n\$ (.*?)\n(.*?)^```", page)
        repo.put("src/pool.py", "")
        repo.put(".ai/bugs.md", stored)
        assert repo.run("sh", "-c", command).stdout == shown
