"""Plain text, kept as written so that offsets point into the user's own file."""

import re
from collections.abc import Iterator

from evigraph_common import limits
from evigraph_common.documents.captions import add_captions
from evigraph_common.documents.document import (
    CELL_SEPARATOR,
    Block,
    BlockKind,
    Document,
    check_length,
    lay_out,
    reads_as_heading,
)
from evigraph_common.documents.grids import cells_of_rows, make_table
from evigraph_common.documents.listings import mark_listings
from evigraph_common.documents.typescript import mark_typescript
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_text
from evigraph_common.text.sentences import LIST_MARKER

_SHARE_OF_STRAY_CONTROLS = 0.1
_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_UNDERLINED = re.compile(r"(?:[=*~-]{3,}\n)?(.+)\n[ \t]*([=*~-])\2{2,}[ \t]*(?=\n|\Z)")
_UNDERLINE_LEVELS = {"*": 1, "=": 1, "-": 2, "~": 3}
_BULLET = re.compile(r"[ \t]*[-*+•◦▪‣][ \t]")
_DECIMAL = re.compile(r"\s*\d+\.\d")
_BRACKETED_NUMBER = re.compile(r"\s*\((\d{1,3})\)")
_NOTE = re.compile(r"\[\^[^\]\s]+\]:")
_CODE_SIGNS = re.compile(r"[{}<>=\\|_`#]|\w\(|--| {3}\S")


def read_plain(path: StrPath) -> Document:
    """Read a text file."""
    return _parse(read_source(path))


def read_source(path: StrPath) -> str:
    """A UTF-8 file's text."""
    text = read_text(path, limits.MARKUP_BYTES)
    check_is_text(text)
    return text


def check_is_text(text: str) -> None:
    """Refuse UTF-16 without its mark, which passes for UTF-8 with a control code beside each letter."""
    controls = sum(text.count(chr(code)) for code in range(8))
    if controls > len(text) * _SHARE_OF_STRAY_CONTROLS:
        raise InputError(
            "is not UTF-8 text, but UTF-16 or binary data; save it again with the UTF-8 encoding"
        )


def parse_text(text: str) -> Document:
    """Find the paragraphs, list items, underlined headings and ` | ` tables of plain text.

    Args:
        text: The text, with any line ends.

    Returns:
        A document with the same text, but for LF line ends.

    Raises:
        InputError: The text is past the limit.
    """
    return add_captions(mark_listings(_parse(normalise(text))))


def _parse(text: str) -> Document:
    check_length(len(text))
    blocks: list[Block] = []
    for start, end in paragraph_spans(text, 0, len(text)):
        title = _UNDERLINED.match(text, start, end)
        if title and reads_as_heading(title[1]):
            blocks.append(Block(start, title.end(), _UNDERLINE_LEVELS[title[2]], title[1].strip(), "heading"))
            start = title.end()
        for body_start, body_end in paragraph_spans(text, start, end):
            blocks += paragraph_blocks(text[body_start:body_end], body_start)
    return Document(text, tuple(mark_typescript(text, blocks)), "txt")


def normalise(text: str) -> str:
    """`text` with LF line ends and no byte-order mark."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def paragraph_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The runs of lines that are not blank, without the white space around them."""
    for match in _PARAGRAPH.finditer(text, start, end):
        yield match.start(), match.start() + len(match[0].rstrip())


def reads_as_prose(text: str) -> bool:
    """Whether indented or preformatted text is sentences, and not code."""
    lines = [line.strip() for line in text.strip().split("\n")]
    ends_sentence = re.search(r"[a-z)][.:;!?][\"”]?(?: |$)", " ".join(lines))
    return bool(ends_sentence) and len(text.split()) >= 5 and not any(map(_CODE_SIGNS.search, lines))


def paragraph_blocks(paragraph: str, start: int) -> list[Block]:
    """The table, or the lead-in and items, that a run of lines at the offset `start` holds."""
    lines = paragraph.split("\n")
    if len(lines) > 1 and all(CELL_SEPARATOR in line for line in lines):
        rows = [line.split(CELL_SEPARATOR) for line in lines]
        laid_out, table = lay_out([make_table(cells_of_rows(rows))], start)
        if laid_out == paragraph:
            return list(table)
    blocks: list[Block] = []
    previous = ""
    for line in lines:
        in_list = bool(blocks) and blocks[-1].kind == "list_item"
        kind = _kind_opened_by(line, previous, in_list and _may_be_next_item(line, paragraph))
        end = start + len(line.rstrip())
        if kind or not blocks:
            blocks.append(Block(end - len(line.strip()), end, kind=kind or "paragraph"))
        else:
            blocks[-1] = blocks[-1]._replace(end=end)
        start += len(line) + 1
        previous = line.rstrip()
    return blocks


def _may_be_next_item(line: str, paragraph: str) -> bool:
    """Not "3.5", nor the "(30)" of a wrapped "thirty (30) days", which no "(29)" comes before."""
    if number := _BRACKETED_NUMBER.match(line):
        return int(number[1]) <= 1 or f"({int(number[1]) - 1})" in paragraph
    return not _DECIMAL.match(line)


def _kind_opened_by(line: str, previous: str, in_list: bool) -> BlockKind | None:
    if _NOTE.match(line):
        return "footnote"
    # A wrapped line may start with "3.5" or "J.", so a number needs a break or a list before it.
    may_open = in_list or not previous or previous.endswith((".", ":", ";", "!", "?"))
    if _BULLET.match(line) or (may_open and LIST_MARKER.match(line)):
        return "list_item"
    return None
