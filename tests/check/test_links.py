import pytest

from tests.support import entry

PAGE = """\
# Guide

[page](ops/Release.md#steps), [bare](ops/release), [code](../../src/a%20b.py), [root](/src),
[core](../decisions.md), [web](https://example.com/x), [here](#guide), `[sample](none.md)`
[gone](gone.md) and ![picture](../../lost.png)

[by name][far]

[far]: /src/none.py
"""


def notices(repo, *arguments):
    found = repo.json("check", "--strict", *arguments)["findings"]
    return [(each["file"][4:], each["line"], each["message"]) for each in found]


@pytest.mark.parametrize("where", [[], ["--staged"], ["--rev", "HEAD"], ["--base", "HEAD~"]])
def test_links_that_lead_nowhere(library, where):
    library.put("src/a b.py", "")
    library.put(".ai/pages/ops/release.md", "# Release\n")
    library.put(".ai/pages/guide.md", PAGE.replace("\n", "\r\n"))
    library.put(".ai/library/a.md", entry("a", "One", "page: guide", "relates-to: b"))
    library.put(".ai/library/b.md", entry("b", "See .ai/pages/old.md", "relates-to: z"))
    library.put(".ai/library/c.md", entry("c", "Retired", "page: none", status="superseded"))
    library.commit()
    assert notices(library, *where) == [
        ("library/b.md", 1, "'b' points to the entry 'z', which is not there"),
        ("library/b.md", 1, "'b' points to the page 'old', which is not there"),
        ("pages/guide.md", 5, "the link to .ai/pages/gone.md leads nowhere"),
        ("pages/guide.md", 5, "the link to lost.png leads nowhere"),
        ("pages/guide.md", 7, "the link to src/none.py leads nowhere"),
    ]
    assert notices(library, "--base", "HEAD", "--new") == []


def test_a_page_that_only_a_search_finds(library):
    library.pmem("config", "pageIndexChars", "30")
    for name in ("a", "by-entry", "by-page", "status"):
        library.put(f".ai/pages/{name}.md", "Text\n")
    library.put(".ai/pages/a.md", "[next](by-page.md)\n")
    library.put(".ai/pages/lost.md", "[itself](lost.md)\n")
    library.put(".ai/library/e.md", entry("e", "One", "page: by-entry"))
    assert [file for file, _, _ in notices(library)] == ["pages/a.md", "pages/lost.md"]
    library.pmem("config", "--unset", "pageIndexChars")
    assert notices(library) == []
