"""Web pages and other HTML, as a browser shows them."""

from evigraph_common.documents.html.decoding import decode_text, parse_page
from evigraph_common.documents.html.pages import fragment_pieces, inline_text, page_pieces, read_html

__all__ = ["decode_text", "fragment_pieces", "inline_text", "page_pieces", "parse_page", "read_html"]
