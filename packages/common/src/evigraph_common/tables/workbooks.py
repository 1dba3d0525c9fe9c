"""Opening XLSX files, within the limits."""

import io
import logging
import re
import zipfile
import zlib
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook

from evigraph_common import limits
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, read_archive

logger = logging.getLogger(__name__)

_PROPERTIES = "docProps/custom.xml"
# Some programs give the tag a prefix, or write the cell's place after its other attributes.
_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c [^>/]{0,200}?\br="([A-Z]{1,3})(\d{1,7})"[^>/]{0,200}>')


def _check_sheets(content: io.BytesIO, path: StrPath) -> None:
    """The reader takes errors such as #REF! for empty cells, and all memory for one stray cell far away."""
    errors = []
    with zipfile.ZipFile(content) as archive:
        for part in archive.namelist():
            rows = columns = 0
            for cell in _FILLED_CELL.finditer(archive.read(part) if "worksheets/" in part else b""):
                column = sum((letter - 64) * 26**power for power, letter in enumerate(cell[1][::-1]))
                rows, columns = max(rows, int(cell[2])), max(columns, column)
                name = (cell[1] + cell[2]).decode()
                if b't="e"' in cell[0]:
                    errors.append(name)
                if rows * columns > limits.TABLE_CELLS:
                    raise InputError(f"cell {name} is past the limit of {limits.TABLE_CELLS:,} cells", path)
    if errors:
        logger.warning("%s: cell %s holds a spreadsheet error and is read as empty", path, preview(errors))
    content.seek(0)


def open_workbook(path: StrPath) -> CalamineWorkbook:
    """Open an XLSX file. One that is damaged or past a limit is an `InputError`."""
    content = read_archive(path, limits.TABLE_BYTES)
    try:
        _check_sheets(content, path)
        return CalamineWorkbook.from_filelike(content)
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"is not a readable workbook ({error})", path) from error


def workbook_properties(path: StrPath) -> dict[str, str]:
    """The custom properties of an XLSX file, by name. Spreadsheet programs keep them when they save."""
    try:
        with zipfile.ZipFile(read_archive(path, limits.TABLE_BYTES)) as archive:
            if _PROPERTIES not in archive.namelist():
                return {}
            properties = ElementTree.fromstring(archive.read(_PROPERTIES))
    except (ElementTree.ParseError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"is not a readable workbook ({error})", path) from error
    return {entry.get("name", ""): "".join(entry.itertext()).strip() for entry in properties}
