"""What every request must show, before the application sees it."""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from jinja2 import Environment
from werkzeug.exceptions import HTTPException
from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

from git_pmem.entry.layout import MAX_FILE_BYTES

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "script-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Refuses requests that lack the token or come from another site.

    The token is the first part of every path. A cookie would reach every port on this host.
    """

    def __init__(self, application: WSGIApplication, token: str, templates: Environment) -> None:
        self._application = application
        self._token = token
        self._templates = templates

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        token, _, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        if reason := _refusal(environ):
            return Response(reason, 403, HEADERS)(environ, start_response)
        if not self._is_token(token):
            try:
                return self._without_token(Request(environ), path)(environ, start_response)
            except HTTPException as too_large_error:
                return too_large_error(environ, start_response)
        environ.update(SCRIPT_NAME=f"/{token}", PATH_INFO=f"/{path}")
        return self._application(environ, start_response)

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), self._token.encode())

    def _without_token(self, request: Request, path: str) -> Response:
        """Answer a request that has no valid token.

        A form from before a restart is handed back, to be sent on with the new address.
        """
        request.max_content_length = request.max_form_memory_size = MAX_FILE_BYTES
        if any(map(self._is_token, request.form.get("address", "").strip().split("/"))):
            return redirect(f"/{self._token}/{path}?{request.query_string.decode('latin-1')}", 307)
        fields = [item for item in request.form.items(multi=True) if item[0] != "address"]
        nonce, page = secrets.token_urlsafe(), self._templates.get_template("restarted.html")
        policy = HEADERS["Content-Security-Policy"].replace("'self'", f"'nonce-{nonce}'", 1)
        headers = {**HEADERS, "Content-Security-Policy": policy}
        text = page.render(fields=fields, nonce=nonce, is_retry="address" in request.form)
        return Response(text, 403, headers, mimetype="text/html")


def _refusal(environ: WSGIEnvironment) -> str | None:
    host, port = environ.get("HTTP_HOST"), environ["SERVER_PORT"]
    if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):  # stops DNS rebinding
        return "This server answers only as 127.0.0.1."
    own, is_reading = f"http://{host}", environ["REQUEST_METHOD"] in ("GET", "HEAD")
    if environ.get("HTTP_ORIGIN", own if is_reading else None) != own:
        return "This request did not come from git pmem's own pages."
    return None
