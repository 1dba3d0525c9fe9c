"""Why the driver got no connection. It raises one error for all causes, with the real one deep inside."""

import ssl
from collections.abc import Iterator
from urllib.parse import urlsplit


def why_unreachable(address: str, error: BaseException) -> str:
    """The words that follow the server's name."""
    scheme, _, encryption = urlsplit(address).scheme.partition("+")
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"has a TLS certificate that is not trusted ({cause.verify_message}); "
                f"{scheme}+ssc:// accepts one that is self-signed"
            )
    if any(isinstance(cause, ssl.SSLError) for cause in causes):
        return f"did not take a TLS connection; if it has no TLS, use {scheme}://"
    if not encryption and any("incomplete handshake" in str(cause) for cause in causes):
        return (
            f"closed the connection unanswered; if it requires TLS, use {scheme}+s://, "
            f"or {scheme}+ssc:// for a self-signed certificate"
        )
    return "cannot be reached; is it running?"


def _causes(error: BaseException) -> Iterator[BaseException]:
    yield error
    for member in error.exceptions if isinstance(error, BaseExceptionGroup) else ():
        yield from _causes(member)
    if cause := error.__cause__ or error.__context__:
        yield from _causes(cause)
