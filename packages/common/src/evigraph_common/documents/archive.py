"""The ZIP files of XML parts that Office and EPUB documents are."""

import io
import posixpath
import zipfile
import zlib
from typing import Any
from urllib.parse import unquote

from lxml import etree

from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix, read_bytes

Xml = Any
"""An lxml element."""

_MARKUP_SUFFIXES = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf")


class Archive:
    """Unpacks a part only when it is asked for, so pictures cost nothing and a missing one does no harm."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(read_bytes(path, limits.DOCUMENT_BYTES)))
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
            kind = format_suffix(path)
            raise InputError(f"is damaged, protected by a password or not a {kind} file") from error
        self._parts = {part.filename.replace("\\", "/").lower(): part for part in self._zip.infolist()}
        self._unpacked = 0
        markup = [part for name, part in self._parts.items() if name.endswith(_MARKUP_SUFFIXES)]
        _check_size(sum(part.file_size for part in markup))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def read(self, name: str) -> bytes:
        """A part's content. A part that is read twice counts twice toward the limit."""
        if name not in self:
            raise InputError(f"is damaged or not a {format_suffix(self.path)} file: it lacks {name}")
        part = self._parts[name.lower()]
        self._unpacked += part.file_size
        _check_size(self._unpacked)
        try:
            with self._zip.open(part) as stream:
                return stream.read(part.file_size)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"is damaged or protected by a password ({error})") from error

    def xml(self, name: str) -> Xml:
        """A part's tree, with names stripped of their namespaces, which differ in Office's strict format."""
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(self.read(name), parser)
        except etree.XMLSyntaxError as error:
            raise InputError(f"is damaged: {name} is not valid XML ({error.msg})") from error
        etree.strip_elements(root, etree.Entity, with_tail=False)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        return root


def _check_size(size: int) -> None:
    if size > limits.MARKUP_BYTES:
        raise InputError(f"expands past the limit of {limits.MARKUP_BYTES // limits.MIB} MiB")


def attribute(element: Xml | None, name: str, default: str = "") -> str:
    """The value of an attribute in any namespace. One that has a namespace comes first."""
    if element is None:
        return default
    for key, value in element.items():
        if key.endswith("}" + name):
            return str(value)
    return str(element.get(name, default))


def number(element: Xml | None, name: str, default: int = 0) -> int:
    """An attribute that holds a whole number."""
    try:
        return int(attribute(element, name))
    except ValueError:
        return default


def flag(element: Xml | None, name: str, default: bool = False) -> bool:
    """An attribute that is true or false."""
    stated = attribute(element, name)
    return stated in ("1", "true") if stated else default


def resolve(source: str, target: str) -> str:
    """The name of the part that the part `source` links to as `target`."""
    joined = posixpath.join("/", posixpath.dirname(source), unquote(target.partition("#")[0]))
    return posixpath.normpath(joined).lstrip("/")
