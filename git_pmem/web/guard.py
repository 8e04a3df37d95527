"""What every request must show, before the application sees it."""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """The token is the first part of every path. A cookie would reach every port on this host."""

    def __init__(self, application: WSGIApplication, token: str) -> None:
        self._application = application
        self._token = token

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        token, _, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        if reason := self._refusal(environ, token):
            return Response(reason, 403, HEADERS)(environ, start_response)
        environ.update(SCRIPT_NAME=f"/{token}", PATH_INFO=f"/{path}")
        return self._application(environ, start_response)

    def _refusal(self, environ: WSGIEnvironment, token: str) -> str | None:
        host, port = environ.get("HTTP_HOST"), environ["SERVER_PORT"]
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):  # stops DNS rebinding
            return "This server answers only as 127.0.0.1."
        own, is_reading = f"http://{host}", environ["REQUEST_METHOD"] in ("GET", "HEAD")
        if environ.get("HTTP_ORIGIN", own if is_reading else None) != own:
            return "This request did not come from git pmem's own pages."
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            return "Open the whole address that `git pmem web` printed."
        return None
