"""A real browser, driven by what a person sees: labels, links and buttons."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from tests.support import ROOT

PROGRAMS = {
    "chromium": (["chromium", "chromium-browser"], ["chromedriver"]),
    "firefox": (["firefox-esr", "firefox"], ["geckodriver"]),
}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def launch(name, home, display=None):
    path = os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools/geckodriver/bin")])
    program, driver = (
        next(filter(None, (shutil.which(each, path=path) for each in names)), None)
        for names in PROGRAMS[name]
    )
    if not (program and driver):
        pytest.skip(f"{name} or its driver is not installed")
    environment = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8"}
    options = webdriver.FirefoxOptions() if name == "firefox" else webdriver.ChromeOptions()
    options.binary_location = program
    if display:
        environment["DISPLAY"] = display
    else:
        options.add_argument("--headless")
    if name == "firefox":
        return webdriver.Firefox(options, webdriver.FirefoxService(driver, env=environment))
    # Without its cache of whole pages, Back loads a form again and refills it: the hard case.
    for argument in [*QUIET, "--disable-dev-shm-usage", "--disable-features=BackForwardCache"]:
        options.add_argument(argument)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(driver, env=environment))


class Tab:
    def __init__(self, driver, address):
        self.driver, self.address = driver, address

    def go(self, view=""):
        self._leaving(lambda: self.driver.get(self.address + view))

    def back(self):
        self.driver.back()
        self._settle()

    def reload(self):
        self._leaving(self.driver.refresh)

    def follow(self, *names):
        """The first link that starts with each name, in the page's own part before its header."""
        for name in names:
            path = f'//a[starts-with(normalize-space(), "{name}")]'
            links = self._all(f"//main{path}") or self._all(path)
            self._leaving(links[0].click)

    def button(self, name):
        button = self._all(f'//button[normalize-space() = "{name}"]')[0]
        self._until(lambda: button.value_of_css_property("pointer-events") != "none")
        return button

    def press(self, name):
        self._leaving(self.button(name).click)

    def keys(self, *keys):
        self._leaving(webdriver.ActionChains(self.driver).send_keys(*keys).perform)

    def field(self, label):
        path = f'//label[normalize-space() = "{label}"]'
        path = f"//*[@id = {path}/@for] | //label[starts-with(., '{label}')]/*"
        self._until(lambda: self._all(path))  # after Back, Firefox may still show the later page
        return self._all(path)[0]

    def fill(self, label, text):
        field = self.field(label)
        if field.tag_name == "select":
            Select(field).select_by_visible_text(text)
        else:
            field.clear()
            field.send_keys(text)

    def value(self, label):
        return self.field(label).get_property("value")

    def find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [" ".join(each.text.split()) for each in self.find(selector)]

    def text(self, selector="main"):
        return "\n".join(self.texts(selector))

    def _all(self, path):
        return self.driver.find_elements(By.XPATH, path)

    def _leaving(self, action):
        self.driver.execute_script("window.isLeft = true")
        action()
        self._until(lambda: self.driver.execute_script("return !window.isLeft"))
        self.driver.execute_script("window.isLeft = false")
        self._settle()

    def _settle(self):
        """Slow parts arrive by themselves."""
        script = """
            const slow = document.querySelector("[aria-busy]");
            return !slow && document.readyState == "complete";
        """
        self._until(lambda: self.driver.execute_script(script))

    def _until(self, condition):
        WebDriverWait(self.driver, 60, 0.03, [WebDriverException]).until(lambda _: condition())
