"""Finding documents in folders, and reading each with its format's reader."""

import logging
import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from evigraph_common import limits
from evigraph_common.documents.captions import add_captions
from evigraph_common.documents.document import Document, check_length
from evigraph_common.documents.listings import mark_listings
from evigraph_common.documents.markdown import parse_markdown
from evigraph_common.documents.plain import parse_text
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, format_suffix, read_text

logger = logging.getLogger(__name__)

DOCUMENT_SUFFIXES = (".md", ".markdown", ".txt", ".html", ".htm", ".pdf", ".docx")


class FoundFile(NamedTuple):
    path: Path
    name: str
    """The path from the folder given, that folder's name included; for a file given alone, its name."""


def find_files(paths: Iterable[StrPath], suffixes: Collection[str] = DOCUMENT_SUFFIXES) -> list[FoundFile]:
    """The files given, and those with one of `suffixes` anywhere in the folders given, each once.

    Other files in a folder are named in a warning; hidden ones and Word's lock files are not documents.
    """
    found: dict[Path, FoundFile] = {}
    passed_over = []
    for given in map(Path, paths):
        if not given.exists():
            raise InputError("No such file or directory", given)
        if not given.is_dir():
            found.setdefault(given.resolve(), FoundFile(given, given.name))
            continue
        for path in _visible_files(given):
            name = Path(given.resolve().name, path.relative_to(given)).as_posix()
            if format_suffix(path) in suffixes:
                found.setdefault(path.resolve(), FoundFile(path, name))
            else:
                passed_over.append(name)
    if passed_over:
        logger.warning("Not read, because the format is not supported: %s", preview(passed_over, 20))
    return list(found.values())


def _visible_files(folder: Path) -> list[Path]:
    def warn(error: OSError) -> None:
        logger.warning("Not read: %s: %s", error.filename, error.strerror)

    files = []
    for parent, folders, names in os.walk(folder, onerror=warn):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for link in (Path(parent, name) for name in folders if Path(parent, name).is_symlink()):
            logger.warning("Not read: %s is a link to a folder; name it to include it", link)
        files += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(files)


def read_document(path: StrPath) -> Document:
    """Read one document, in the format that its suffix names.

    Args:
        path: The file, plain or gzipped.

    Returns:
        Its text and its blocks.

    Raises:
        InputError: The file cannot be read or is past a limit.
    """
    try:
        document = _read(path)
        check_length(len(document.text))
    except InputError as error:
        raise InputError(error.cause, path, error.line) from error
    return add_captions(mark_listings(document))


def _read(path: StrPath) -> Document:
    match format_suffix(path):
        case ".md" | ".markdown":
            return parse_markdown(read_text(path, limits.MARKUP_BYTES))
        case ".txt":
            return parse_text(read_text(path, limits.MARKUP_BYTES))
        case ".html" | ".htm":
            from evigraph_common.documents.html import read_html

            return read_html(path)
        case ".pdf":
            from evigraph_common.documents.pdf import read_pdf

            return read_pdf(path)
        case ".docx":
            from evigraph_common.documents.word import read_word

            return read_word(path)
    raise InputError(f"is not a document; its name must end in {', '.join(DOCUMENT_SUFFIXES)}", path)
