import threading

import pytest

from git_pmem.web import context
from git_pmem.web.views import entries
from tests.web.browser import Tab
from tests.web.client import serving_in_process

pytestmark = pytest.mark.slow


def test_an_earlier_version_is_read_whole_and_names_its_layer(repo, tab):
    long = "".join(f"- line {number}\n" for number in range(60))
    for layer, flags in [("project", []), ("private", ["--private"]), ("global", ["--global"])]:
        repo.pmem("page", "write", "notes", *flags, stdin=long + f"- end of {layer}\n")
        tab.go(f"page/edit?name=notes&layer={layer}")
        assert tab.text(".layer") == f"{layer} layer"
        tab.fill("Markdown", "Short")
        tab.press("Save")
        tab.go(tab.find(".timeline li:last-child a")[0].get_property("href")[len(tab.address) :])
        assert tab.text(".prose").endswith(f"line 59 end of {layer}")
        assert tab.text(".layer") == f"{layer} layer"
    tab.follow("Restore this version")
    tab.press("Restore")
    assert "end of global" in repo.pmem("page", "read", "notes", "--global").stdout
    tab.go("page?name=notes&version=unknown")
    assert "no such version" in tab.text()


def test_a_wide_table_uses_the_whole_card(repo, tab):
    row = "|" + " abcdefghijk |" * 9 + "\n"
    repo.put(".ai/pages/wide.md", row + "|---" * 9 + "|\n" + row)
    tab.go("page?name=wide")
    [table], [card] = tab.find(".prose table"), tab.find(".prose")
    assert table.rect["width"] > 0.9 * card.rect["width"]


def test_reload_keeps_the_text_and_the_version_that_it_was_typed_for(repo, tab):
    forms = [
        ("entry/edit?id=pool", "Conclusion", "Save"),
        ("entry?id=pool", "Reason or evidence", "Record"),
    ]
    for view, label, button in forms:
        tab.go(view)
        tab.fill(label, "Half a thought")
        repo.pmem("write", "pool", f"Theirs, before {button}")
        stored = repo.get(".ai/bugs.md")
        tab.reload()
        tab.reload()
        assert tab.value(label) == "Half a thought"
        tab.press(button)
        assert tab.find("[role=alert]")
        assert (tab.value(label), repo.get(".ai/bugs.md")) == ("Half a thought", stored)
    tab.go("entry/edit?id=pool")
    assert tab.value("Conclusion") == "Theirs, before Record"


def test_the_history_fills_in_while_one_types(repo, driver, monkeypatch):
    has_typed = threading.Event()

    def begin_slowly(*arguments, **options):
        if not context.field("wait"):
            return lambda: None
        has_typed.wait(60)
        return context.begin(*arguments, **options)

    monkeypatch.setattr(entries, "begin", begin_slowly)
    repo.pmem("write", "pool", "The pool runs dry")
    with serving_in_process(repo) as address:
        tab = Tab(driver, address)
        driver.get(address + "entry?id=pool")
        tab.fill("Reason or evidence", "Half")
        assert len(tab.find("[aria-busy]")) == 2
        has_typed.set()
        tab._settle()
        driver.switch_to.active_element.send_keys(" a thought")
        assert "The pool runs dry" in tab.text(".timeline")
        assert tab.value("Reason or evidence") == "Half a thought"
