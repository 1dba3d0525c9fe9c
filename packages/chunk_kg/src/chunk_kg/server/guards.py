"""Keeping other sites out. Any page in the user's browser can send requests to 127.0.0.1."""

from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse

_OWN_NAMES = ("127.0.0.1", "localhost")
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


async def only_own_pages(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
    """Refuse a request that is meant for another host, or that another site's page sent."""
    if cause := _refusal(request):
        response: Response = JSONResponse({"detail": cause}, status_code=403)
    else:
        response = await respond(request)
    response.headers.update(_HEADERS)
    return response


def _refusal(request: Request) -> str | None:
    host = request.headers.get("host", "").lower()
    # A site can point its own name at 127.0.0.1. Any port will do, since a tunnel may change it.
    name, _, port = host.partition(":")
    if name not in _OWN_NAMES or (port and not port.isdecimal()):
        return f"the Host must be {' or '.join(_OWN_NAMES)}"
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return "the Origin must be this server's own"
    # An image or a script tag sends no Origin. A link to the page itself is harmless: it holds no data.
    is_from_elsewhere = request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if is_from_elsewhere and request.url.path != "/":
        return "the API does not answer other sites' pages"
    return None
