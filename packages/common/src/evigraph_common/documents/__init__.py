"""Documents in: Markdown, text, HTML, PDF and Word, chosen by the file's suffix."""

from evigraph_common.documents.document import Block, BlockKind, Cell, Document, Table
from evigraph_common.documents.markdown import parse_markdown
from evigraph_common.documents.plain import parse_text
from evigraph_common.documents.reading import DOCUMENT_SUFFIXES, FoundFile, find_files, read_document

__all__ = [
    "DOCUMENT_SUFFIXES",
    "Block",
    "BlockKind",
    "Cell",
    "Document",
    "FoundFile",
    "Table",
    "find_files",
    "parse_markdown",
    "parse_text",
    "read_document",
]
