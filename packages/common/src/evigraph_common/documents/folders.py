"""Finding the documents in folders."""

import logging
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from evigraph_common import limits
from evigraph_common.documents.document import CELL_SEPARATOR
from evigraph_common.documents.formats import DOCUMENT_SUFFIXES, read_document
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, format_suffix, read_bytes
from evigraph_common.text.names import column_key

logger = logging.getLogger(__name__)

_SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx")
# The columns of Evigraph's own tables: checklists, labels, questions, metadata and results.
_OWN_COLUMNS = {
    "postid",
    "criterionid",
    "text",
    "question",
    "document",
    "docid",
    "documentdate",
    "file",
    "filename",
    "path",
}
_HEADER_ROWS = 20
_HINT = "; name it to read it as a document"


class FoundFile(NamedTuple):
    """A file to read, and the name that it is known by."""

    path: Path
    name: str
    """The path from the folder given, that folder's name included; for a file given alone, its name."""


def find_files(paths: Iterable[StrPath], suffixes: Collection[str] = DOCUMENT_SUFFIXES) -> list[FoundFile]:
    """List the files given, and those with one of `suffixes` anywhere in the folders given, each once.

    Other files in a folder are named in a warning; hidden ones and Office's lock files are not documents.

    Args:
        paths: Files and folders.
        suffixes: The formats to take from a folder.

    Returns:
        The files, in the order given, and by name within a folder.

    Raises:
        InputError: A path does not exist.
    """
    found: dict[str, FoundFile] = {}
    passed_over = []
    for given in map(Path, paths):
        if not given.exists():
            raise InputError("No such file or directory", given)
        if not given.is_dir():
            found.setdefault(str(given.resolve()), FoundFile(given, given.name))
            continue
        root = given.resolve()
        for parts, is_link in _visible_files(given):
            path, name = given.joinpath(*parts), "/".join(filter(None, (root.name, *parts)))
            if format_suffix(path) in suffixes:
                # Resolving every path would take most of the time in a large folder.
                real = str(path.resolve()) if is_link else os.path.join(root, *parts)  # noqa: PTH118
                found.setdefault(real, FoundFile(path, name))
            else:
                passed_over.append(name)
    if passed_over:
        logger.warning("Not read, because the format is not supported: %s", preview(passed_over, 20))
    return list(found.values())


class SheetLook(NamedTuple):
    """What a spreadsheet's own content says about whether it is a document."""

    objection: str | None
    listed: list[str]
    """The files that it lists by name. If one is in the folder, it is a table about the documents."""


def find_documents(
    paths: Iterable[StrPath],
    suffixes: Collection[str] = DOCUMENT_SUFFIXES,
    exclude: Collection[StrPath] = (),
    look: Callable[[FoundFile], SheetLook] | None = None,
) -> list[FoundFile]:
    """As `find_files`, but without the spreadsheets that lie beside a folder's documents and are none.

    A spreadsheet that is named in `paths` is always a document. One that is found in a folder is passed over,
    with a warning, if it is a table about the documents, a large data set, or unreadable.

    Args:
        paths: Files and folders.
        suffixes: The formats to take from a folder.
        exclude: Files that the user gave for another purpose. They are passed over with no warning.
        look: Stands in for `look_at_sheet`, as one that remembers does.

    Returns:
        The documents.

    Raises:
        InputError: A path does not exist.
    """
    paths = list(paths)
    excluded = {Path(path).resolve() for path in exclude}
    files = find_files(paths, suffixes)
    if excluded:
        files = [file for file in files if file.path.resolve() not in excluded]
    named = {Path(path).resolve() for path in paths}
    names = {name for file in files for name in (file.path.name, file.path.stem)}
    documents = []
    for file in files:
        is_found_sheet = format_suffix(file.path) in _SHEET_SUFFIXES and file.path.resolve() not in named
        if is_found_sheet and (cause := _why_no_document((look or look_at_sheet)(file), names)):
            logger.warning("Not read: %s %s", file.name, cause)
        else:
            documents.append(file)
    return documents


def _why_no_document(look: SheetLook, file_names: set[str]) -> str | None:
    return look.objection if file_names.isdisjoint(look.listed) else f"is a table about the documents{_HINT}"


def look_at_sheet(file: FoundFile) -> SheetLook:
    """Open a spreadsheet that was found in a folder."""
    try:
        read_bytes(file.path, limits.FOLDER_SHEET_BYTES)
    except InputError as error:
        return SheetLook(error.cause.partition(";")[0] + _HINT, [])
    try:
        sheet = read_document(file.path)
    except InputError as error:
        return SheetLook(error.cause, [])
    rows = [line.split(CELL_SEPARATOR) for line in sheet.text.split("\n") if line]
    listed: set[str] = set()
    for index, row in enumerate(rows[:_HEADER_ROWS]):
        columns = [column_key(cell) for cell in row]
        if "name" in columns:
            at = columns.index("name")
            listed |= {Path(cell).name for below in rows[index + 1 :] for cell in below[at : at + 1]}
        if not _OWN_COLUMNS.isdisjoint(columns):
            return SheetLook(f"is a checklist, or a table about the documents{_HINT}", sorted(listed))
    return SheetLook(None, sorted(listed))


def _visible_files(folder: Path, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], bool]]:
    """In order, the parts of each file's path from `folder`, and whether it is a link."""
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: os.path.normcase(entry.name))
    except OSError as error:
        logger.warning("Not read: %s: %s", error.filename, error.strerror)
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _visible_files(folder / entry.name, (*above, entry.name))
        elif entry.is_symlink() and Path(entry).is_dir():
            logger.warning("Not read: %s is a link to a folder; name it to include it", folder / entry.name)
        elif not entry.name.startswith("~$"):
            yield (*above, entry.name), entry.is_symlink()
