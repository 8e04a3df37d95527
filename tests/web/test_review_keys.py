"""Real key presses in a real window. A driver's own go past the keys that a browser keeps."""

import os
import shutil
import subprocess

import pytest
from selenium.webdriver import ActionChains, Keys

from tests.support import days_ago, entry
from tests.web.browser import Tab, launch
from tests.web.client import serving

pytestmark = pytest.mark.slow


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb or xdotool is not installed")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1200x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def test_every_key_works_and_a_held_one_counts_once(repo, display, tmp_path):
    def xdotool(*arguments):
        subprocess.run(["xdotool", *arguments], env=os.environ | {"DISPLAY": display}, check=True)

    def press(*arguments):
        tab._leaving(lambda: xdotool(*arguments))

    details = [f"step {number}" for number in range(50)]  # taller than the window
    said = {"a": "Alder", "b": "Birch", "c": "Cedar", "d": "Daisy"}
    said |= dict.fromkeys("pq", "The pool runs dry") | dict.fromkeys("xy", "Indent with tabs")
    entries = [entry(name, text, *details, date=days_ago(0)) for name, text in said.items()]
    repo.put(".ai/memory.md", "".join(entries))
    with serving(repo) as address, launch("chromium", tmp_path, display) as driver:
        tab = Tab(driver, address)
        tab.go("review")
        xdotool("mousemove", "20", "400", "click", "1")
        for key, side in (("1", 0), ("2", 1)):
            name = tab.texts(".side a.id")[side]
            press("key", key)
            assert f"Retired: {name}" in tab.text(".notices")
        press("keydown", "r", "sleep", "2", "keyup", "r")
        assert repo.get(".ai/memory.md").count("superseded-by") == 2
        assert repo.get(".ai/memory.md").count("retired in review") == 1
        press("key", "c")
        assert "Confirmed" in tab.text(".notices")
        driver.execute_script("scrollTo(0, 600)")
        top = "return document.querySelector('.notices a:last-child').getBoundingClientRect().top"
        assert 0 <= driver.execute_script(top) < 100
        second = tab.texts(".item a.id")[1]
        press("key", "s")
        press("key", "e")
        assert tab.text("h1") == f"Edit {second}"
        xdotool("type", "rcs")
        tab._until(lambda: "rcs" in tab.value("Conclusion"))


def test_merge_undo_and_restore_take_only_keys(repo, tab):
    text = entry("one", "Indent with tabs") + entry("two", "Indent with tabs")
    repo.put(".ai/memory.md", text)
    repo.put(".ai/bugs.md", entry("pool", "The pool overflows", kind="bug"))
    repo.git("commit", "-am", "Reword", "--author", "Teammate <teammate@example.invalid>")
    tab.go("review")
    first, second = tab.texts(".side a.id")
    _key(tab, "m")
    assert tab.text("h1") == f"Merge {first} into {second}"
    _key(tab, Keys.ESCAPE)
    _key(tab, "n")
    _key(tab, Keys.ENTER)
    assert f"Merged: {second}" in tab.text(".notices")
    _key(tab, "u")
    _key(tab, Keys.ENTER)
    assert repo.get(".ai/memory.md") == text
    for key in ("c", "b", Keys.ENTER):
        _key(tab, key)
    assert "The pool runs dry" in repo.get(".ai/bugs.md")
    assert "Nothing is waiting" in tab.text()


def test_no_key_takes_out_an_only_path(repo, tab):
    repo.put(".ai/memory.md", entry("tank", "The tank leaks", "path: gone.py"))
    tab.go("review")
    _key(tab, "c")
    ActionChains(tab.driver).send_keys("c", Keys.ENTER, Keys.SPACE).perform()
    assert "no path left" in tab.text()
    _key(tab, Keys.ESCAPE)
    assert "path: gone.py" in repo.get(".ai/memory.md")


def _key(tab, key):
    """Press it once the page has given the focus, which a browser does when it first draws."""
    script = (
        "return document.activeElement == (document.querySelector('[autofocus]') ?? document.body)"
    )
    tab._until(lambda: tab.driver.execute_script(script))
    tab.keys(key)
