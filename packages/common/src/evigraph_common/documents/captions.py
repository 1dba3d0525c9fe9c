"""What a table shows, as the blocks before it say."""

import re
from collections.abc import Sequence
from dataclasses import replace

from evigraph_common.documents.document import Block, Document, one_line
from evigraph_common.text.sentences import split_sentences

_UNIT_LINE = re.compile(
    r"(?i)\(.*\)|\W*(?:\w+ ){0,4}in (?:\S+ )?(?:thousands|millions|billions|percent)\b.*|unaudited"
)
_TITLE = re.compile(r"(?i)(?:table|exhibit|schedule)\b[ \w.-]{0,8}[:.–—]")
_POINTS_AHEAD = re.compile(r"(?i)\b(?:tables?|follow(?:s|ing)|below)\b|:$")
_LONGEST_LINE = 150
_LONGEST_LEAD_IN = 400
_MOST_BLOCKS = 4


def add_captions(document: Document) -> Document:
    """Give each table that lacks a caption its title or lead-in sentence, and its unit line."""
    blocks = list(document.blocks)
    for index, block in enumerate(blocks):
        if block.table and not block.table.caption:
            caption = _caption(document.text, blocks[max(0, index - _MOST_BLOCKS) : index])
            blocks[index] = block._replace(table=block.table._replace(caption=caption))
    return replace(document, blocks=tuple(blocks))


def _caption(text: str, before: Sequence[Block]) -> str:
    parts: list[str] = []
    for block in reversed(before):
        if block.kind == "running_line":
            continue
        if block.kind not in ("heading", "paragraph", "list_item"):
            break
        words = block.heading or one_line(text[block.start : block.end]).strip("*_")
        is_short = len(words) <= _LONGEST_LINE
        if is_short and _UNIT_LINE.fullmatch(words):
            parts.append(words)
            continue
        is_title = block.kind == "heading" or (is_short and not words.endswith((".", "?", "!", ":")))
        parts.append(words if is_title or (is_short and _TITLE.match(words)) else _lead_in(words))
        break
    return " ".join(filter(None, reversed(parts)))


def _lead_in(paragraph: str) -> str:
    for start, end in reversed(split_sentences(paragraph)):
        if _POINTS_AHEAD.search(paragraph[start:end]) and end - start <= _LONGEST_LEAD_IN:
            return paragraph[start:end]
    return ""
