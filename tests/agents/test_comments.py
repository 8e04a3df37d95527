import json
import re

import pytest

from git_pmem.agents import wire
from git_pmem.agents.json_edit import plain

EDIT = wire.json_settings(None, {"Stop": [{"hooks": [wire.hook("x")]}]}, wire.server(), "ours")
COMMENTED = """\
// Above
{
    /* A block, with "quotes", */
    "url": "file:///a/*b*/,]", // beside

    "hooks": {
        "Stop": [
            {"hooks": []} // theirs, [kept]
        ]
    } // last
}
// Below
"""


@pytest.mark.parametrize(
    "text",
    [
        COMMENTED,
        "{ // only this\n}",
        '{\n\t"a": [1, 2,],\n\t"permissions": {"allow": ["x" /* why */, "y",],},\n}\n',
        '{"a" /* key */ : 1 /* value */}',
    ],
)
def test_comments_and_layout_survive(text):
    added = EDIT.add(text)
    assert json.loads(plain(added)) == json.loads(EDIT.add(plain(text)))
    assert EDIT.add(added) == added
    assert EDIT.remove(added) == text


def test_a_comment_anywhere_outlives_our_part():
    lines = EDIT.add('{"a": 1}').splitlines()
    text = "".join(f"{line} // note {number}\n" for number, line in enumerate(lines))
    for edited in (EDIT.remove(text), EDIT.add(text.replace("exit 0", "true"))):
        assert re.findall("// note.*", edited) == re.findall("// note.*", text)
        assert json.loads(plain(edited)) in ({"a": 1}, json.loads(plain(text)))


def test_a_file_of_comments_alone_is_kept():
    assert EDIT.remove(EDIT.add("// Nothing yet")) == "// Nothing yet\n{}\n"


def test_only_a_host_that_allows_comments_is_set_up_with_them(repo):
    for name in (".gemini", ".claude"):
        repo.put(f"{name}/settings.json", COMMENTED)
    assert "line 1 column 1" in repo.pmem("install", "claude", status=1).stderr
    repo.pmem("install", "gemini")
    assert re.search("gemini.*set up\n", repo.pmem("doctor", status=None).stdout)
    assert '    }, // last\n    "mcpServers": {\n' in repo.get(".gemini/settings.json")
    repo.pmem("uninstall", "gemini")
    assert repo.get(".gemini/settings.json") == COMMENTED
