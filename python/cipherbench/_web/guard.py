"""Who may reach the lab. Every request passes here first, whatever its route."""

import secrets
from collections.abc import Iterable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
MAX_FORM_BYTES = 2**20

# Charts arrive as SVG, so no script draws them. They do carry style attributes.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# It stands alone, since the style sheets are refused too.
_NOTICE = """<!doctype html><html lang="en"><title>cipherbench</title><link rel="icon" href="data:,">
<meta name="color-scheme" content="light dark"><meta name="viewport" content="width=device-width, initial-scale=1">
<main style="max-width: 36rem; margin: 20vh auto; padding: 1rem; font: 1rem/1.5 system-ui, sans-serif">
<h1 style="font-size: 1.4rem">{message}</h1><p>{hint}.</p></main></html>
"""


def _among(given: str, known: Iterable[str]) -> bool:
    return any(secrets.compare_digest(given.encode(errors="replace"), secret.encode()) for secret in known)


def _notice(message: str, hint: str, status: int = 403) -> Response:
    return HTMLResponse(_NOTICE.format(message=message.capitalize(), hint=hint.capitalize()), status)


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self._app, self._port = app, port
        # A browser leaves out the port that is HTTP's own.
        self._hosts = [f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")]
        self._token, self._session = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        self._tickets: set[str] = set()
        # Cookies do not tell ports apart, and two labs may be open at once.
        self._cookie = f"cipherbench-{port}"

    def address(self, *, once: bool = False) -> str:
        """With `once` it works a single time: other users can read the command line that starts a browser."""
        if once:
            self._tickets.add(ticket := secrets.token_urlsafe(24))
        return f"http://{LOOPBACK}:{self._port}/?token={ticket if once else self._token}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._answer(Request(scope)) or self._app)(scope, receive, send_guarded)

    def _answer(self, request: Request) -> Response | None:
        """The response, unless the request may go on to its route."""
        headers, printed = request.headers, "open the address that <code>cipherbench serve</code> printed"
        if (host := headers.get("host", "").lower()) not in self._hosts:
            return _notice("the lab does not answer to this host name", printed)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return _notice("the request came from another site", printed)
        # A page on another port of this machine counts as the same site, so its requests carry the cookie.
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if request.method == "GET" and _among(token := request.query_params.get("token", ""), self._known()):
            self._tickets.discard(token)
            # After a link from another site, a browser would follow a redirect without the new cookie.
            response = _notice("opening the lab", "one moment", 200) if foreign else RedirectResponse("/", 303)
            response.headers["Refresh"] = "0; url=/"
            response.set_cookie(self._cookie, self._session, httponly=True, samesite="strict")
            return response
        if foreign:
            return _notice("the request came from another site", printed)
        if not _among(request.cookies.get(self._cookie, ""), [self._session]):
            return _notice("this browser has not been let in", f"{printed}, with its token")
        # Only an upload, which is a PUT, is read piece by piece.
        if request.method != "PUT" and (
            "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_FORM_BYTES
        ):
            return _notice("the request is too long, or does not give its length", "choose fewer files", 413)
        return None

    def _known(self) -> list[str]:
        return [self._token, *self._tickets]
