"""Real key presses in a real window. A driver's own go past the keys that a browser keeps."""

import os
import shutil
import subprocess

import pytest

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
