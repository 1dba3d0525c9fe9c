"""The formats of documents, by suffix, and the reader of each."""

import pkgutil
from typing import NamedTuple

from evigraph_common.documents.captions import add_captions
from evigraph_common.documents.document import Document, check_length
from evigraph_common.documents.listings import mark_listings
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix


class _Format(NamedTuple):
    name: str
    version: int
    """Raise it when the reader gives other text or blocks, so that stored documents are read again."""
    reader: str
    """Named, and not imported, so that only the library of a format in use is loaded."""


_MARKDOWN = _Format("md", 2, "markdown:read_markdown")
_HTML = _Format("html", 2, "html:read_html")
_FORMATS = {
    ".md": _MARKDOWN,
    ".markdown": _MARKDOWN,
    ".txt": _Format("txt", 2, "plain:read_plain"),
    ".html": _HTML,
    ".htm": _HTML,
    ".xhtml": _HTML,
    ".pdf": _Format("pdf", 3, "pdf:read_pdf"),
    ".docx": _Format("docx", 2, "office.word:read_word"),
    ".pptx": _Format("pptx", 1, "office.powerpoint:read_powerpoint"),
    ".xlsx": _Format("xlsx", 2, "office.excel:read_excel"),
    ".csv": _Format("csv", 2, "sheets:read_delimited"),
    ".tsv": _Format("tsv", 2, "sheets:read_delimited"),
    ".eml": _Format("eml", 1, "mail:read_mail"),
    ".epub": _Format("epub", 1, "epub:read_epub"),
}
DOCUMENT_SUFFIXES = tuple(_FORMATS)


def _format_of(path: StrPath) -> _Format:
    if format_suffix(path) not in _FORMATS:
        raise InputError(f"is not a document; its name must end in {', '.join(DOCUMENT_SUFFIXES)}", path)
    return _FORMATS[format_suffix(path)]


def reader_version(path: StrPath) -> str:
    """Name the reader of a file, so that a store can tell when to read it again.

    Args:
        path: The file. Only its suffix counts.

    Returns:
        The format and its reader's version, such as `docx/2`.

    Raises:
        InputError: The suffix is no document's.
    """
    name, version, _ = _format_of(path)
    return f"{name}/{version}"


def read_document(path: StrPath) -> Document:
    """Read a file as its reader sees it, in the format that its suffix names.

    Args:
        path: Markdown, text, HTML, PDF, Word, PowerPoint, Excel, CSV, e-mail or EPUB file, gzipped or not.

    Returns:
        Its `text`, and the `blocks` that say what each part of the text is.

    Raises:
        InputError: The file cannot be read or decoded, or is past a limit.
    """
    read = pkgutil.resolve_name(f"{__package__}.{_format_of(path).reader}")
    try:
        document: Document = read(path)
        check_length(len(document.text))
    except InputError as error:
        raise InputError(error.cause, path, error.line) from error
    except RecursionError as error:
        raise InputError("is nested too deeply", path) from error
    return add_captions(mark_listings(document))
