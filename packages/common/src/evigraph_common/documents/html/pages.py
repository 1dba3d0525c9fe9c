"""Decoding and parsing HTML, and finding a page's content, title and date."""

import datetime as dt
import re
from contextlib import suppress

import turbohtml

from evigraph_common import limits
from evigraph_common.documents.document import AnyPiece, Document, check_length, lay_out, one_line
from evigraph_common.documents.html.walk import Style, Walk
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_bytes

_DATE_FIELDS = re.compile(r"(?i)article:published_time|date|dc\.date|dcterms\.(date|created)")
# In XHTML these close themselves. Read as HTML, each would take in the rest of the page.
_SELF_CLOSED = re.compile(rb"<(title|script|style|a|span|div|iframe|textarea|b|i|sup)(\s[^<>]*)?/>")
_WRITTEN_REPLACEMENT = re.compile(rb"(?i)\xef\xbf\xbd|&#(?:xfffd|65533|0);|\xfd\xff|\xff\xfd")
_TRUSTED_GUESSES = ("UTF-8", "windows-1252")
_SAVE_AGAIN = "save it again with the UTF-8 encoding"


def read_html(path: StrPath) -> Document:
    """Read a web page, without the site around it."""
    page = parse_page(read_bytes(path, limits.MARKUP_BYTES))
    title = page.select_one("head > title")
    text, blocks = lay_out(page_pieces(page, on_site=True))
    named = one_line(title.text) if title else ""
    return Document(text, blocks, "html", title=named or None, created=_published(page))


def parse_page(content: bytes, encoding: str | None = None) -> turbohtml.Document:
    """Decode and parse a page as a browser does, but refuse one that it would garble."""
    markup = _SELF_CLOSED.sub(rb"<\1\2></\1>", content) if b"/1999/xhtml" in content[:2000] else content
    page = turbohtml.parse(markup, encoding=encoding, detect_encoding=True, positions=False)
    if page.encoding_confidence != "certain" and page.encoding not in _TRUSTED_GUESSES:
        raise InputError(f"declares no encoding and is not UTF-8; {_SAVE_AGAIN}")
    if b"\0" in content.rstrip(b"\0")[:1000] and not str(page.encoding).startswith("UTF-16"):
        raise InputError(f"is not text in a known encoding, for it holds NUL bytes; {_SAVE_AGAIN}")
    for unseen in page.select("script, style[media=print]"):
        unseen.decompose()
    if "\ufffd" in page.text and not _WRITTEN_REPLACEMENT.search(content):
        raise InputError(f"declares the encoding {page.encoding} and is saved in another; {_SAVE_AGAIN}")
    return page


def page_pieces(page: turbohtml.Document, *, on_site: bool) -> list[AnyPiece]:
    """A page's content. With `on_site`, navigation and the like are left out."""
    for sheet in page.select("style"):  # Word wraps its rules in a comment, which browsers see through.
        sheet.set_text(sheet.text.replace("<!--", "").replace("-->", ""))
    root = page.select_one("body")
    mains = [main for main in page.select("main, [role=main]") if main.text.strip()]
    if on_site and len(mains) == 1:
        root = mains[0]
    if root is None:
        raise InputError("holds frames and no text of its own; name the pages in its frames")
    check_length(len(one_line(root.text)))
    pieces = Walk(on_site=on_site).read(root, Style())
    if pieces or not page.select_one("style"):
        return pieces
    # A page that shows nothing is waiting for a script to reveal it.
    for sheet in page.select("style"):
        sheet.decompose()
    return Walk(on_site=on_site).read(root, Style())


def fragment_pieces(html: str) -> list[AnyPiece]:
    """The content of some HTML that stands inside another format."""
    return page_pieces(turbohtml.parse(f"<body>{html}", positions=False), on_site=False)


def inline_text(html: str) -> str:
    """The text of one paragraph of HTML, with its lines as they are."""
    body = turbohtml.parse(f"<body>{html}", positions=False).select("body")[0]
    return Walk(on_site=False, in_cell=True).read_inline(body).replace("\u00ad", "").rstrip()


def _published(page: turbohtml.Document) -> dt.date | None:
    for meta in page.select("meta[content]"):
        if _DATE_FIELDS.fullmatch(meta.attr("property") or meta.attr("name") or ""):
            with suppress(ValueError):
                return dt.date.fromisoformat(str(meta.attr("content"))[:10])
    return None
