"""The application, and its server on loopback."""

import logging
import os
import secrets
import socket
import time
from contextlib import suppress

from flask import Flask, Response, g, render_template
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from git_pmem.entry.layout import MAX_FILE_BYTES
from git_pmem.entry.text import checksum
from git_pmem.errors import PmemError, collected_warnings
from git_pmem.recall.search import Filters, choices, listing
from git_pmem.review.queue import begin_reviews
from git_pmem.store import crashes
from git_pmem.store.snapshot import every_layer
from git_pmem.store.workspace import Workspace
from git_pmem.web import rendering
from git_pmem.web.background import Background
from git_pmem.web.context import announce, status_for
from git_pmem.web.guard import HEADERS, Guard
from git_pmem.web.previews import RepeatedRequests, UnconfirmedError
from git_pmem.web.views import VIEWS

_USUAL_PORTS = range(20_000, 30_000)  # below those that systems hand out themselves


def create_app(directory: str, token: str) -> Flask:
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_FILE_BYTES, MAX_FORM_MEMORY_SIZE=MAX_FILE_BYTES)
    app.extensions.update(background=Background(directory), notices={})
    rendering.configure_templates(app.jinja_env)
    for views in VIEWS:
        app.register_blueprint(views)

    @app.before_request
    def open_workspace() -> None:
        g.started = time.monotonic()
        g.workspace = Workspace(directory)  # afresh, so that changed settings count

    dispatch, revisits = app.dispatch_request, RepeatedRequests()

    def answer() -> Response:
        with collected_warnings() as warnings:
            try:
                return app.make_response(dispatch())
            except (PmemError, OSError, HTTPException) as error:
                return app.make_response(_explained(error))
            except Exception as error:
                failure = crashes.explained("git pmem web", error)
                return app.make_response((render_template("error.html", error=failure), 500))
            finally:
                announce(warnings=warnings)

    app.dispatch_request = lambda: revisits.around(answer)  # type: ignore[method-assign]

    @app.after_request
    def secure(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    app.wsgi_app = Guard(app.wsgi_app, token, app.jinja_env)  # type: ignore[method-assign]
    return app


def open_server(directory: str, port: int) -> tuple[BaseWSGIServer, str]:
    """The server, listening, and its address."""
    token = secrets.token_urlsafe(24)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with _listener(directory, port) as listener:
        port, app = listener.getsockname()[1], create_app(directory, token)
        server = make_server("127.0.0.1", port, app, threaded=True, fd=listener.fileno())
    _warm_up(app, Workspace(directory))
    return server, f"http://127.0.0.1:{port}/{token}/"


def _listener(directory: str, port: int) -> socket.socket:
    """Open the server's socket.

    A repository has its usual port, so that a form outlives a restart.
    """
    if not port:
        with suppress(OSError):
            usual = _USUAL_PORTS[checksum(directory) % len(_USUAL_PORTS)]
            return socket.create_server(("127.0.0.1", usual))
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise PmemError(f"cannot listen on port {port}: {reason}", "leave out --port") from None


def _warm_up(app: Flask, workspace: Workspace) -> None:
    """Load the memory ahead of time, so that the first view is as quick as the rest."""
    with app.extensions["background"].starting():
        snapshots = every_layer(workspace)
        choices(snapshots)  # which builds a missing index
        listing(snapshots, Filters(words="memory"), range(1))
        begin_reviews(workspace)
        for name in app.jinja_env.list_templates(["html"]):
            app.jinja_env.get_template(name)


def _explained(error: PmemError | OSError | HTTPException) -> ResponseReturnValue:
    if isinstance(error, UnconfirmedError):
        return render_template(
            "confirm.html", title="Go on", preview=error.preview, error=error
        ), 409
    if isinstance(error, HTTPException):
        status, error = error.code or 400, PmemError(error.name, error.description or "")
    elif isinstance(error, OSError):
        error, status = PmemError(str(error), "check the path, its permissions and the disk"), 500
    else:
        status = status_for(error)
    return render_template("error.html", error=error), status
