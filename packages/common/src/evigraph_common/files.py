"""Reading users' files: plain or gzipped, UTF-8, within the limits."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

from evigraph_common import limits
from evigraph_common.errors import InputError

StrPath = str | PathLike[str]

_NOT_UTF8 = "is not UTF-8 text; save it again with the UTF-8 encoding"


def format_suffix(path: StrPath) -> str:
    """The lower-case suffix that names a file's format: `.csv` for `Posts.CSV.gz`."""
    name = (path if isinstance(path, Path) else Path(path)).name.lower().removesuffix(".gz")
    stem, _, ending = name.rpartition(".")
    return f".{ending}" if stem and ending else ""


def is_gzipped(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".gz"


@contextmanager
def open_bytes(path: StrPath) -> Iterator[gzip.GzipFile | BinaryIO]:
    """Open a plain or gzipped file. A failure to read it becomes an `InputError`."""
    try:
        with gzip.open(path) if is_gzipped(path) else Path(path).open("rb", limits.MIB) as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"is not a whole gzip file ({error})", path) from error
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from error


def _check_size(path: StrPath, limit: int) -> None:
    """A gzipped file is expanded once into nothing, so that a refusal costs no memory and comes first."""
    size = Path(path).stat().st_size
    if is_gzipped(path):
        with Path(path).open("rb") as packed, gzip.open(packed) as stream:
            while stream.read(limits.MIB) and (size := stream.tell()) <= limit:
                if size > max(limits.LINE_BYTES, packed.tell() * limits.EXPANSION_RATIO):
                    cause = f"expands past the limit of {limits.EXPANSION_RATIO} times its size"
                    raise InputError(f"{cause}; unpack it first if that is right", path)
    if size > limit:
        raise _too_large(path, limit)


def _too_large(path: StrPath, limit: int) -> InputError:
    verb = "expands past" if is_gzipped(path) else "is larger than"
    return InputError(f"{verb} the limit of {limit // limits.MIB:,} MiB; split it into smaller files", path)


def read_bytes(path: StrPath, limit: int = limits.TABLE_BYTES) -> bytes:
    """Read a whole file, plain or gzipped.

    Args:
        path: The file.
        limit: The most bytes that it may hold, unpacked.

    Returns:
        Its content, unpacked.

    Raises:
        InputError: It cannot be read, or is past the limit.
    """
    with open_bytes(path) as stream:
        _check_size(path, limit)
        content = io.BytesIO()
        while block := stream.read(limits.MIB):
            content.write(block)
            if content.tell() > limit:  # A pipe has no size to check beforehand.
                raise _too_large(path, limit)
        return content.getvalue()


def read_archive(path: StrPath, limit: int) -> io.BytesIO:
    """A ZIP-based file such as XLSX or DOCX, refused if its parts add up to more than `limit`."""
    content = io.BytesIO(read_bytes(path, limits.DOCUMENT_BYTES))
    try:
        with zipfile.ZipFile(content) as archive:
            size = sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename)
    except zipfile.BadZipFile as error:
        kind = format_suffix(path)
        raise InputError(f"is damaged, protected by a password or not a {kind} file", path) from error
    if size > limit:
        raise InputError(f"expands past the limit of {limit // limits.MIB:,} MiB", path)
    content.seek(0)
    return content


def _decode(content: bytes, path: StrPath, first_line: int = 1) -> str:
    try:
        text = content.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(_NOT_UTF8, path, first_line + content.count(b"\n", 0, error.start)) from error
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: StrPath, limit: int = limits.TABLE_BYTES) -> str:
    """Read a whole UTF-8 file, plain or gzipped.

    Args:
        path: The file.
        limit: The most bytes that it may hold, unpacked.

    Returns:
        Its text, with LF line ends and no byte-order mark.

    Raises:
        InputError: It cannot be read, is past the limit or is not UTF-8.
    """
    return _decode(read_bytes(path, limit), path)


def read_text_blocks(path: StrPath, limit: int) -> Iterator[str]:
    """Stream what `read_text` gives, as whole lines of about a MiB at a time."""
    with open_bytes(path) as stream:
        _check_size(path, limit)
        lines = size = 0
        while start := stream.read(limits.MIB):
            rest = stream.readline(limits.LINE_BYTES + 1)
            if len(rest) > limits.LINE_BYTES:
                raise _too_long(path, lines + start.count(b"\n") + 1)
            if (size := size + len(start) + len(rest)) > limit:
                raise _too_large(path, limit)
            block = _decode(start + rest, path, lines + 1)
            lines += block.count("\n")
            yield block


def _too_long(path: StrPath, line: int) -> InputError:
    return InputError(f"is longer than the limit of {limits.LINE_BYTES // limits.MIB} MiB a line", path, line)


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Stream `(line number, text)` for every line, blank ones too, counting from 1."""
    with open_bytes(path) as stream:
        _check_size(path, limits.STREAM_BYTES)
        number = 0
        while raw := stream.readline(limits.LINE_BYTES + 1):
            if len(raw) > limits.LINE_BYTES:
                raise _too_long(path, number + 1)
            text = _decode(raw, path, number + 1).removesuffix("\n")
            for line in text.split("\n") if "\n" in text else [text]:  # Searching is faster than splitting.
                number += 1
                yield number, line


def parse_json(text: str, path: StrPath, line: int | None = None) -> Any:
    """Parse a JSON file's text, or the text of its line `line`."""
    from pydantic_core import from_json  # Unlike `json`, it bounds nesting and refuses lone surrogates.

    try:
        return from_json(text)
    except ValueError as error:
        detail = str(error) if line is None else str(error).replace("line 1 ", "")
        raise InputError(f"is not valid JSON ({detail})", path, line) from error


def read_json(path: StrPath, limit: int = limits.TABLE_BYTES) -> Any:
    """Read a JSON file as `read_text` does, and parse it."""
    return parse_json(read_text(path, limit), path)


def read_jsonl(path: StrPath) -> Iterator[tuple[int, dict[str, Any]]]:
    """Stream `(line number, object)` for every line that is not blank."""
    for number, line in read_lines(path):
        if not (content := line.strip()):
            continue
        # A file of plain JSON opens with a lone bracket.
        record = None if len(content) == 1 else parse_json(line, path, number)
        if not isinstance(record, dict):
            raise InputError("holds no whole JSON object; JSON Lines has one object a line", path, number)
        yield number, record
