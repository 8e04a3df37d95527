"""Requests as a program makes them."""

import html
import http.client
import re
import subprocess
import threading
from concurrent.futures import Future
from contextlib import contextmanager
from unittest import mock
from urllib.parse import urlencode, urlsplit

from werkzeug.serving import make_server

from git_pmem.errors import PmemError
from git_pmem.review.queue import begin_reviews
from git_pmem.store.workspace import Workspace
from git_pmem.web.app import create_app


@contextmanager
def serving(repo, *options):
    command = ["git-pmem", "web", "--no-open", *options]
    with subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def serving_in_process(repo):
    """A server without its three processes, for tests of what the views say and do."""

    def work_at_once(_, job, arguments):
        future = Future()
        try:
            future.set_result(job(Workspace(str(repo.path)), *arguments))
        except PmemError as error:
            future.set_exception(error)
        return future

    with mock.patch("git_pmem.web.background._Worker.submit", work_at_once):
        begin_reviews(Workspace(str(repo.path)))
        server = make_server("127.0.0.1", 0, create_app(str(repo.path), "token"))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.port}/token/"
        finally:
            server.shutdown()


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
