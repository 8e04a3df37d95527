import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import entry

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture
def tab(address):
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=CHROMIUM).new_page(base_url=address)
        yield tab


def follow(tab, *links):
    for name in links:
        tab.get_by_role("link", name=name).first.click()


def press(tab, name):
    with tab.expect_navigation():
        tab.get_by_role("button", name=name, exact=True).click()


def test_add_and_edit(repo, tab):
    tab.goto("entries")
    follow(tab, "Add an entry")
    tab.get_by_label("Id", exact=True).fill("pool")
    tab.get_by_label("Conclusion").fill("时间一律用 UTC")
    tab.get_by_label("Kind").select_option("constraint")
    tab.get_by_label("Details").fill("one\ntag: 时间")
    press(tab, "Save")
    expect(tab.get_by_role("alert")).to_contain_text("already an entry")
    tab.get_by_label("Id", exact=True).fill("时区/utc")
    press(tab, "Save")
    follow(tab, "Edit")
    tab.get_by_label("Status").select_option("done")
    press(tab, "Save")
    [found] = repo.json("read", "时区/utc")
    assert (found["kind"], found["status"], found["details"]) == (
        "constraint",
        "done",
        ["one", "tag: 时间"],
    )


def test_a_conflicting_edit_shows_both_and_keeps_what_was_typed(repo, tab):
    tab.goto("entry/edit?id=pool")
    tab.get_by_label("Conclusion").fill("Typed here")
    repo.pmem("write", "pool", "Written meanwhile")
    press(tab, "Save")
    expect(tab.get_by_role("article")).to_contain_text("Written meanwhile")
    expect(tab.get_by_label("Conclusion")).to_have_value("Typed here")
    assert repo.json("read")[0]["conclusion"] == "Written meanwhile"
    press(tab, "Save")
    assert repo.json("read")[0]["conclusion"] == "Typed here"


def test_forget_and_undo(repo, tab):
    tab.goto("entries")
    follow(tab, "pool", "Forget")
    expect(tab.get_by_role("main")).to_contain_text("tried more")
    assert repo.ids() == ["pool"]
    press(tab, "Forget")
    assert repo.ids() == []
    follow(tab, "Undo")
    press(tab, "Undo")
    assert repo.ids() == ["pool"]


def test_correct_restore_and_promote(repo, tab):
    tab.goto("entry?id=pool")
    tab.get_by_label("Verdict").select_option("invalidated")
    tab.get_by_label("Reason").fill("Mistaken")
    press(tab, "Record")
    assert repo.json("read")[0]["status"] == "superseded"
    follow(tab, "Restore this version")
    press(tab, "Restore")
    assert repo.git("diff").stdout == ""
    follow(tab, "pool", "Promote")
    press(tab, "Promote")
    assert repo.ids("read", "--global") == ["pool"]


def test_pages_soul_and_settings_reach_the_agent_s_view(repo, tab):
    tab.goto("pages")
    follow(tab, "brief")
    tab.get_by_label("Markdown").fill("# Goal\n\nMine")
    repo.pmem("page", "write", "brief", stdin="Theirs")
    press(tab, "Save")
    expect(tab.get_by_role("article")).to_contain_text("Theirs")
    press(tab, "Save")
    assert repo.get(".ai/pages/brief.md") == "# Goal\n\nMine"
    follow(tab, "Pages", "Edit SOUL.md")
    tab.get_by_label("Markdown").fill("I review.")
    press(tab, "Save")
    follow(tab, "Settings")
    tab.get_by_label("pmem.summaryChars", exact=True).fill("5000")
    press(tab, "Save pmem.summaryChars")

    follow(tab, "What the agent sees")
    tab.get_by_label("Prompt").fill("why is the pool dry?")
    press(tab, "Try it")
    for text in ("words: dri, pool", "5,000 characters", "> I review."):
        expect(tab.get_by_role("main")).to_contain_text(text)
    assert tab.locator("#summary").text_content() == repo.pmem("summary").stdout


def test_script_text_stays_inert_and_fits_a_narrow_window(repo, tab, address):
    attack = "</textarea>\"><script>document.title='ran'</script><img src=/x onerror=alert(1)>"
    repo.put(".ai/memory.md", entry("x", attack, attack, f"path: {attack}"))
    repo.put(
        ".ai/pages/x.md", f"{attack}\n\n[a](javascript:alert(1)) ![b](http://remote.invalid/b)"
    )
    repo.commit()
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    tab.set_viewport_size({"width": 360, "height": 700})
    views = ["", "entries", "entry?id=x", "entry/edit?id=x", "do/forget?id=x", "agent", "pages"]
    for view in [*views, "page?name=x", "page/edit?name=x"]:
        tab.goto(view)
        assert "&lt;script&gt;" in tab.content(), view
        assert tab.locator("script, img, [href^=javascript]").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, view
    assert all(url.startswith(address) for url in requested)
