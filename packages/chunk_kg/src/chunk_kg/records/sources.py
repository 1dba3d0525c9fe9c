"""A stored document's `source`: the path of its file, with a line's number for one of several in it.

An export conceals the path behind a digest, which still tells whether a given file is that one.
"""

import re

from chunk_kg.records.documents import digest

_CONCEALED = "path-digest:"


def file_of(source: str) -> str:
    """The source without a line's number."""
    return re.sub(r"#\d+\Z", "", source)


def is_concealed(source: str | None) -> bool:
    return source is not None and source.startswith(_CONCEALED)


def concealed(source: str) -> str:
    """The source as an export has it, and a store that imported the export."""
    if is_concealed(source):
        return source
    file = file_of(source)
    return _CONCEALED + digest(file) + source.removeprefix(file)


def forms_of(source: str) -> set[str]:
    """The ways in which a store may hold this source."""
    return {source, concealed(source)}


def is_same_source(first: str | None, second: str | None) -> bool:
    if first is None or second is None:
        return first == second
    return concealed(first) == concealed(second)
