"""Bytes into text as a browser decodes them. What it would garble is refused."""

import re

import turbohtml
import turbohtml.detect  # It registers the `whatwg-` codecs.

from evigraph_common.errors import InputError

# In XHTML these close themselves. Read as HTML, each would take in the rest of the page.
_SELF_CLOSED = re.compile(rb"<(title|script|style|a|span|div|iframe|textarea|b|i|sup)(\s[^<>]*)?/>")
_XML_DECLARATION = re.compile(rb"<\?xml [^>]*encoding=[\"']((?!(?i:utf-?(?:8|16)))[\w-]+)")
_WRITTEN_REPLACEMENT = re.compile(rb"(?i)\xef\xbf\xbd|&#(?:xfffd|65533|0);|\xfd\xff|\xff\xfd")
_TRUSTED_GUESSES = ("UTF-8", "windows-1252")
_SAVE_AGAIN = "save it again with the UTF-8 encoding"


def parse_page(content: bytes, label: str | None = None) -> turbohtml.Document:
    """Decode and parse a page. The `label` of an encoding outranks what the page declares."""
    if label is None and (declaration := _XML_DECLARATION.match(content)):
        label = declaration[1].decode()
    markup = _SELF_CLOSED.sub(rb"<\1\2></\1>", content) if b"/1999/xhtml" in content[:2000] else content
    encoding = _encoding_named(label) if label else None
    page = turbohtml.parse(markup, encoding=encoding, detect_encoding=True, positions=False)
    if page.encoding_confidence != "certain" and page.encoding not in _TRUSTED_GUESSES:
        raise InputError(f"declares no encoding and is not UTF-8; {_SAVE_AGAIN}")
    if b"\0" in content.rstrip(b"\0")[:1000] and not str(page.encoding).startswith("UTF-16"):
        raise InputError(f"is not text in a known encoding, for it holds NUL bytes; {_SAVE_AGAIN}")
    for unseen in page.select("script, style[media=print]"):
        unseen.decompose()
    _check_decoded(page.text, content, str(page.encoding))
    return page


def decode_text(content: bytes, label: str) -> str:
    """Plain text, in the encoding that browsers and mail programs mean by `label`."""
    encoding = _encoding_named(label)
    text = content.decode(f"whatwg-{encoding}")
    _check_decoded(text, content, encoding)
    return text


def _encoding_named(label: str) -> str:
    try:
        return str(turbohtml.parse(b"", encoding=label).encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"declares the unknown encoding {label!r}; {_SAVE_AGAIN}") from error


def _check_decoded(text: str, content: bytes, encoding: str) -> None:
    if "\ufffd" in text and not _WRITTEN_REPLACEMENT.search(content):
        raise InputError(f"declares the encoding {encoding} and is saved in another; {_SAVE_AGAIN}")
