import json

import pytest

from tests.support import entry

pytestmark = pytest.mark.slow


def test_add_and_edit(repo, tab):
    tab.go("entries")
    tab.follow("Add an entry")
    tab.fill("Id", "pool")
    tab.fill("Conclusion", "时间一律用 UTC")
    tab.fill("Kind", "constraint")
    tab.fill("Details", "one\ntag: 时间")
    tab.press("Save")
    assert "already an entry" in tab.text("[role=alert]")
    tab.fill("Id", "时区/utc")
    tab.press("Save")
    tab.follow("Edit")
    tab.fill("Status", "done")
    tab.press("Save")
    [found] = repo.json("read", "时区/utc")
    assert (found["kind"], found["status"]) == ("constraint", "done")
    assert found["details"] == ["one", "tag: 时间"]


def test_correct_restore_and_promote(repo, tab):
    repo.pmem("write", "better", "The pool is big enough")
    tab.go("entry?id=pool")
    tab.fill("Verdict", "superseded")
    tab.fill("Reason or evidence", "Mistaken")
    tab.press("Record")
    assert "put its id in “Replaced by”" in tab.text("[role=alert]")
    tab.fill("Replaced by", "better")
    tab.press("Record")
    assert repo.json("read", "pool")[0]["status"] == "superseded"
    tab.follow("better")
    assert tab.text("h1") == "better"
    tab.go("entry?id=pool")
    tab.follow("Restore this version")
    tab.press("Restore")
    assert repo.git("diff").stdout == ""
    tab.follow("Promote")
    tab.press("Promote")
    assert repo.ids("read", "--global") == ["pool"]


def test_forget_shows_what_goes_and_removed_brings_it_back(repo, tab):
    repo.pmem("write", "pool", "--cause", "a leak")
    tab.go("entries")
    tab.follow("pool", "Forget")
    assert tab.texts("del")[1:] == ["- tried: more", "- cause: a leak"]
    assert tab.find("del")[0].value_of_css_property("text-decoration-line") == "line-through"
    assert repo.ids() == ["pool"]
    tab.press("Forget")
    repo.pmem("write", "other", "Something else")
    tab.follow("Removed", "Restore")
    tab.press("Restore")
    assert repo.json("read", "pool")[0]["details"] == ["tried: more", "cause: a leak"]


def test_undo_names_the_last_write_of_any_layer_and_returns(repo, tab):
    repo.pmem("page", "write", "notes", stdin="Keep me")
    tab.go("do/promote?id=pool")
    tab.press("Promote")
    tab.go("entries?kind=bug")
    tab.follow("Undo last write")
    assert tab.text("h1") == "Undo “promote pool” in the global layer"
    tab.press("Undo")
    assert tab.driver.current_url == tab.address + "entries?kind=bug"
    assert (repo.ids("read", "--global"), repo.has(".ai/pages/notes.md")) == ([], True)


def test_pages_soul_and_settings_reach_the_agent_s_view(repo, tab):
    tab.go("pages")
    tab.follow("brief")
    tab.fill("Markdown", "# Goal\n\nMine")
    tab.press("Save")
    assert repo.get(".ai/pages/brief.md") == "# Goal\n\nMine"
    tab.follow("Pages", "Edit SOUL.md")
    tab.fill("Markdown", "I review.")
    tab.press("Save")
    assert "9 of 2,000 characters" in tab.text()
    tab.follow("Settings")
    tab.fill("pmem.summaryChars", "5000")
    tab.press("Save")

    tab.follow("What the agent sees")
    tab.fill("Prompt", "why is the pool dry?")
    tab.press("Try it")
    for text in ("words: dri, pool", "5,000 characters", "> I review."):
        assert text in tab.text()
    start = json.dumps({"hook_event_name": "SessionStart", "session_id": "s"})
    told = json.loads(repo.pmem("hook", stdin=start).stdout)["hookSpecificOutput"]
    assert tab.find("#summary")[0].get_property("textContent") == told["additionalContext"]


def test_a_page_looks_as_it_would_on_a_forge(repo, tab):
    text = (
        "## Two\n\n### Three\n\n| a |\n|--:|\n| 1 |\n\n- [x] done\n\n~~old~~ **重要：**请注意\n\n"
    )
    repo.put(".ai/pages/ops/one.md", text + "[on](../发布.md#第二步)\n")
    repo.put(".ai/pages/发布.md", "## 第二步\n")
    tab.go("page?name=ops/one")

    def style(selector, name):
        return tab.find(f".prose {selector}")[0].value_of_css_property(name).removesuffix("px")

    assert float(style("h3", "font-size")) < float(style("h2", "font-size"))
    assert style("td", "text-align") == "right"
    assert tab.find(".prose input")[0].is_selected()
    assert (tab.text(".prose s"), tab.text(".prose strong")) == ("old", "重要：")
    tab.follow("on")
    assert tab.text(":target") == "第二步"


def test_script_text_stays_inert_and_fits_a_narrow_window(repo, tab):
    attack = "</textarea>\"><script>document.title='ran'</script><img src=/x onerror=alert(1)>"
    links = "[a](javascript:alert(1)) ![b](http://remote.invalid/b)"
    repo.put(".ai/memory.md", entry("x", attack, attack, f"path: {attack}", f"tag: {attack}"))
    repo.put(".ai/pages/x.md", f"{attack}\n\n{links}")
    repo.put(".ai/pages/gone.md", attack)
    repo.commit()
    repo.pmem("page", "remove", "gone", "--apply")
    tab.driver.set_window_size(500, 700)  # as narrow as a window gets
    views = ["", "entries", "entry?id=x", "entry/edit?id=x", "do/forget?id=x", "agent", "pages"]
    for view in [*views, "page?name=x", "page/edit?name=x", "review", "removed"]:
        tab.go(view)
        assert "&lt;script&gt;" in tab.driver.page_source, view
        assert not tab.find("script:not([src*='/static/']), img, [href^=javascript]")
        overflow = "const e = document.documentElement; return e.scrollWidth - e.clientWidth"
        assert tab.driver.execute_script(overflow) == 0, view
