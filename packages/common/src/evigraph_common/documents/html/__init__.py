"""Web pages and other HTML, as a browser shows them."""

from evigraph_common.documents.html.pages import (
    fragment_pieces,
    inline_text,
    page_pieces,
    parse_page,
    read_html,
)

__all__ = ["fragment_pieces", "inline_text", "page_pieces", "parse_page", "read_html"]
