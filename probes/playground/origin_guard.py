"""Middleware that rejects non-loopback hosts and cross-origin requests, and adds security headers."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")  # A tunnel may change the port.
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def require_same_origin(app: ASGIApp) -> ASGIApp:
    async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            await send(message)

        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        is_same_origin = LOOPBACK_HOST.fullmatch(host) and origin in (None, f"http://{host}")
        error_message = f"Host must be a loopback address and Origin must match, got {host!r} and {origin!r}."
        handler = app if is_same_origin else PlainTextResponse(error_message, 403)
        await handler(scope, receive, send_with_headers)

    return handle_request
