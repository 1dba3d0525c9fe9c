"""Markdown and plain text, kept as written so that offsets point into the user's own file."""

import re
from itertools import accumulate

from evigraph_common.documents.document import Block, Document

_PARAGRAPH = re.compile(r"\S.*(?:\n[^\S\n]*\S.*)*")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:[\w-]+:.*\n)(?:.+\n)*?---[ \t]*(?:\n|\Z)")


def _normalise(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _paragraphs(text: str, start: int, end: int) -> list[Block]:
    found = _PARAGRAPH.finditer(text, start, end)
    return [Block(match.start(), match.start() + len(match[0].rstrip())) for match in found]


def parse_text(text: str) -> Document:
    text = _normalise(text)
    return Document(text, tuple(_paragraphs(text, 0, len(text))), "txt")


def parse_markdown(text: str) -> Document:
    from markdown_it import MarkdownIt

    text = _normalise(text)
    front = _FRONT_MATTER.match(text)
    position = front.end() if front else 0
    blocks = _paragraphs(text, 0, position)
    body = text[position:].replace("\xa0", " ")  # Pasted text has no-break spaces, after a # too.
    line_starts = list(accumulate((len(line) + 1 for line in body.split("\n")), initial=position))
    parser = MarkdownIt()
    tokens = MarkdownIt().disable("inline").parse(body)
    for index, token in enumerate(tokens):
        if token.type != "heading_open" or token.level or token.map is None:
            continue
        start, end = line_starts[token.map[0]], line_starts[token.map[1]] - 1
        pieces = parser.parseInline(tokens[index + 1].content)[0].children or []
        words = "".join(
            " " if piece.type == "softbreak" else piece.content
            for piece in pieces
            if piece.type != "html_inline"
        )
        blocks += _paragraphs(text, position, start)
        blocks.append(Block(start, end, int(token.tag[1]), words.strip()))
        position = end
    blocks += _paragraphs(text, position, len(text))
    title = next((block.heading for block in blocks if block.heading_level == 1), None)
    return Document(text, tuple(blocks), "md", title=title)
