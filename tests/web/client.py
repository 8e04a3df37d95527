"""Requests as a program makes them."""

import html
import http.client
import re
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode, urlsplit


@contextmanager
def serving(repo, *options):
    command = ["git-pmem", "web", "--no-open", *options]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def send(address, path="", form=None, **headers):
    parts = urlsplit(address)
    if form is not None:
        usual = {
            "Origin": f"http://{parts.netloc}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        headers = {name: value for name, value in (usual | headers).items() if value}
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(
        "GET" if form is None else "POST", parts.path + path, urlencode(form or {}), headers
    )
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def whole(address, view):
    """The view, with its slow parts."""
    return send(address, f"{view}{'&' if '?' in view else '?'}wait=1").text


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page.partition("<main")[2])).split())


def hidden(page):
    fields = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page)
    return {name: html.unescape(value) for name, value in fields}


def confirm(address, view):
    """Preview a change, and make it."""
    response = send(address, view, hidden(whole(address, view)))
    assert response.status == 303, words(response.text)
