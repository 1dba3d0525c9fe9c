"""Finding a page's content, title and date."""

import datetime as dt
import re
from contextlib import suppress

import turbohtml
from turbohtml.cssom import StyleSheet

from evigraph_common import limits
from evigraph_common.documents.document import AnyPiece, Document, check_length, lay_out, one_line
from evigraph_common.documents.html.decoding import parse_page
from evigraph_common.documents.html.walk import Style, Walk
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_bytes

_DATE_FIELDS = re.compile(r"(?i)article:published_time|date|dc\.date|dcterms\.(date|created)")


def read_html(path: StrPath) -> Document:
    """Read a web page, without the site around it."""
    page = parse_page(read_bytes(path, limits.MARKUP_BYTES))
    title = page.select_one("head > title")
    text, blocks = lay_out(page_pieces(page, on_site=True))
    named = one_line(title.text) if title else ""
    return Document(text, blocks, "html", title=named or None, created=_published(page))


def page_pieces(page: turbohtml.Document, *, on_site: bool) -> list[AnyPiece]:
    """A page's content. With `on_site`, navigation and the like are left out."""
    for sheet in page.select("style"):  # Word wraps its rules in a comment, which browsers see through.
        sheet.set_text(sheet.text.replace("<!--", "").replace("-->", ""))
        _mark_struck_out(page, StyleSheet(sheet.text))
    body = page.select_one("body")
    if body is None:
        raise InputError("holds frames and no text of its own; name the pages in its frames")
    check_length(len(one_line(body.text)))
    pieces = _content(body, on_site)
    if pieces or not page.select_one("style"):
        return pieces
    # A page that shows nothing is waiting for a script to reveal it.
    for sheet in page.select("style"):
        sheet.decompose()
    return _content(body, on_site)


def _mark_struck_out(page: turbohtml.Document, sheet: StyleSheet) -> None:
    """Computed styles leave `text-decoration` out, so copy it to the elements that a rule strikes out."""
    for rule in sheet.rules:
        if "line-through" in rule.style.text:
            with suppress(turbohtml.SelectorSyntaxError):
                for element in page.select(rule.selector_text):
                    element.attrs["style"] = f"text-decoration: line-through; {element.attr('style') or ''}"


def _content(body: turbohtml.Element, on_site: bool) -> list[AnyPiece]:
    """On a site, a page's one `main` is its content, under a title that may stand outside it."""
    walk = Walk(on_site=on_site)
    mains = [main for main in body.select("main, [role=main]") if main.text.strip()]
    if not on_site or len(mains) != 1:
        return walk.read(body, Style())
    titles = body.select("h1")
    if len(titles) == 1 and not titles[0].closest("main, [role=main], a") and not titles[0].select_one("a"):
        walk.read(titles[0], Style(level=1))
    return walk.read(mains[0], Style())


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
