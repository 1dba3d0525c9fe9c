"""Markdown, kept as written but for its tables, its HTML and its embedded pictures.

What is set anew is padded to its old length, so that later offsets still point into the user's own file.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt

from evigraph_common.documents.captions import add_captions
from evigraph_common.documents.document import AnyPiece, Block, BlockKind, Document, check_length, lay_out
from evigraph_common.documents.grids import cells_of_rows, make_table
from evigraph_common.documents.html import fragment_pieces, inline_text
from evigraph_common.documents.html.elements import KNOWN_TAGS
from evigraph_common.documents.listings import mark_listings
from evigraph_common.documents.plain import (
    normalise,
    paragraph_blocks,
    paragraph_spans,
    read_source,
    reads_as_prose,
)
from evigraph_common.files import StrPath

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n\n*(?:#.*\n)*[\w\"' -]+:.*\n"
    r"(?>(?:[\w\"'./@ -]+:.*|[ \t#-].*|[\]}]|)\n)*?(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
    r"|---[ \t]*\n[\w.-]+:.*\n(?:.+\n)*?---[ \t]*(?:\n|\Z)"
    r"|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+[ \t]*(?:\n|\Z)"
)
_DATA = (
    r"data:[\w/+.;=-]{0,100};base64,[A-Za-z0-9+/=%]*+(?:\n[A-Za-z0-9+/=]{40,}+)*+(?:\n[\w+/=]++(?=[)\"'>]))?"
)
_EMBEDDED_PICTURE = re.compile(
    rf"!\[[^\]\n]{{0,500}}\]\(<?{_DATA}>?(?: \"[^\"\n]*\")?\)|^\[[^\]\n]{{1,100}}\]: *<?{_DATA}>?|{_DATA}",
    re.MULTILINE,
)
_BARE_PICTURES = re.compile(r"(?:!\[\](?:\[[^\]]*\]|\([^)]*\))\s*)+")
_CODE_OR_TAG = re.compile(
    r"(?s)(`+).+?\1|\\<|<!--(?:(?!<!--).)*?-->|</?([A-Za-z][A-Za-z0-9]*)(?:\s[^<>]*)?/?>|[<&]"
)
_ENTITY = re.compile(r"&#?\w+;")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_INLINE_MARKUP = re.compile(r"[*_`\[<&\\~]")
_HIDDEN_OPENING = re.compile(r"(?i)\s*<(div|section|span)\b[^<>]*(?:\shidden\b|display:\s*none)")
_DEEPEST_NESTING = 20
_LEAVES = ("heading_open", "paragraph_open", "table_open", "html_block", "fence", "code_block")


class _Part(NamedTuple):
    """Some whole lines of the source, and the parser's name for them."""

    start: int
    end: int
    token: str = ""
    in_list: bool = False
    heading_level: int = 0
    heading: str = ""


def read_markdown(path: StrPath) -> Document:
    """Read a Markdown file."""
    return _parse(read_source(path))


def parse_markdown(text: str) -> Document:
    """Find the blocks of a Markdown text.

    Args:
        text: CommonMark with pipe tables, and any front matter.

    Returns:
        The document, whose title is its first top-level heading.

    Raises:
        InputError: The text is past a limit.
    """
    return add_captions(mark_listings(_parse(normalise(text))))


def _parse(source: str) -> Document:
    if ";base64," in source:
        source = _EMBEDDED_PICTURE.sub("", source)
    check_length(len(source))
    texts: list[str] = []
    blocks: list[Block] = []
    length = 0
    for part in _parts(source):
        written = source[part.start : part.end]
        read, found = _read_part(part, written, length)
        if read != written:
            read = _padded(read + "\n", len(written))
        texts.append(read)
        blocks += found
        length += len(read)
    title = next((block.heading for block in blocks if block.heading_level == 1), None)
    return Document("".join(texts), tuple(blocks), "md", title=title)


def _padded(text: str, length: int) -> str:
    """`text`, with a line of spaces after it if it is shorter than `length`."""
    return text.ljust(length - 1) + "\n" if len(text) < length else text


@cache
def _parser(*, inline: bool) -> MarkdownIt:
    parser = MarkdownIt().enable(["table", "strikethrough"])
    return parser if inline else parser.disable("inline")


def _parts(source: str) -> Iterator[_Part]:
    """Parts that cover the whole source, in order."""
    front = _FRONT_MATTER.match(source)
    position = front.end() if front else 0
    yield _Part(0, position, "front_matter")
    body = source[position:].replace("\xa0", " ")  # Pasted text has no-break spaces, after a # too.
    line_starts = list(accumulate((len(line) + 1 for line in body.split("\n")), initial=position))
    tokens = _parser(inline=False).parse(body)
    open_items = 0
    for index, token in enumerate(tokens):
        if token.tag == "li":
            open_items += token.nesting
        if token.type not in _LEAVES or token.map is None or line_starts[token.map[1]] <= position:
            continue
        start = max(position, line_starts[token.map[0]])
        part = _Part(start, min(line_starts[token.map[1]], len(source)), token.type, open_items > 0)
        if token.type == "heading_open" and not token.level:
            part = part._replace(heading_level=int(token.tag[1]), heading=_words(tokens[index + 1].content))
        elif token.type == "html_block":
            part = part._replace(end=_end_of_html(source, part))
        yield _Part(position, start)
        yield part
        position = part.end
    yield _Part(position, len(source))


def _end_of_html(source: str, part: _Part) -> int:
    """A blank line ends an HTML block, though its table or its hidden element may go on."""
    hidden = _HIDDEN_OPENING.match(source, part.start, part.end)
    tags = re.compile(rf"(?i)<(/?){hidden[1] if hidden else 'table'}\b")
    if not tags.search(source, part.start, part.end):
        return part.end
    depth = 0
    for tag in tags.finditer(source, part.start):
        if (depth <= 0 and tag.start() >= part.end) or depth > _DEEPEST_NESTING:
            break
        depth += -1 if tag[1] else 1
        if depth <= 0 and tag.end() > part.end:
            return source.find("\n", tag.end()) + 1 or len(source)
    return part.end


def _read_part(part: _Part, written: str, start: int) -> tuple[str, list[Block]]:
    """The text that stands for a part, and its blocks, placed from `start`."""
    if not written.strip():
        return written, []
    if part.token == "table_open":
        return _set_anew([_pipe_table(written)], start)
    if part.token == "html_block":
        return _set_anew(fragment_pieces(_as_html(written) or written.replace("<", "&lt;")), start)
    if part.token == "fence" or (part.token == "code_block" and not reads_as_prose(written)):
        return written, [_whole(written, start, "code")]
    if part.token != "front_matter" and (html := _as_html(written)):
        written = inline_text(html)
    if part.heading_level and written.strip():
        heading = _whole(written, start, "heading")
        return written, [heading._replace(heading_level=part.heading_level, heading=part.heading)]
    return written, _paragraphs_of(part, written, start)


def _paragraphs_of(part: _Part, written: str, start: int) -> list[Block]:
    blocks = []
    for left, right in paragraph_spans(written, 0, len(written)):
        paragraph = written[left:right]
        if not any(map(str.isalnum, paragraph)) and not part.token:  # A rule, or an empty line of a quote.
            blocks.append(_whole(paragraph, start + left, "running_line"))
        elif not part.token and paragraph.startswith("[") and not paragraph.startswith("[^"):
            blocks.append(_whole(paragraph, start + left, "reference"))
        elif part.in_list or part.token == "front_matter":
            blocks.append(_whole(paragraph, start + left, "list_item" if part.in_list else "paragraph"))
        elif not _BARE_PICTURES.fullmatch(paragraph):
            blocks += paragraph_blocks(paragraph, start + left)
    return blocks


def _whole(written: str, start: int, kind: BlockKind) -> Block:
    end = start + len(written.rstrip())
    return Block(end - len(written.strip()), end, kind=kind)


def _set_anew(pieces: list[AnyPiece], start: int) -> tuple[str, list[Block]]:
    text, blocks = lay_out(pieces, start)
    return text, list(blocks)


def _as_html(written: str) -> str | None:
    """Markdown as HTML in which only real tags and entities are markup, or None if it has neither.

    Code spans stay text, and so do `<name>` and `List<String>`.
    """
    has_markup = False

    def escape(match: re.Match[str]) -> str:
        nonlocal has_markup
        is_tag = match[0].startswith("<!--") or (match[2] or "").lower() in KNOWN_TAGS
        if is_tag or _ENTITY.match(written, match.start()):
            has_markup = True
            return match[0]
        return match[0].replace("&", "&amp;").replace("<", "&lt;")

    html = _CODE_OR_TAG.sub(escape, written)
    return html if has_markup else None


def _words(inline: str) -> str:
    """A heading or a cell without its markup."""
    if _INLINE_MARKUP.search(inline):
        inline = _parser(inline=True).renderInline(inline)
        inline = inline_text(_as_html(inline) or inline.replace("<", "&lt;"))
    return " ".join(inline.split())


def _pipe_table(written: str) -> AnyPiece:
    # The parser would drop the cells of a row that is longer than the header.
    header, _, *body = written.strip().split("\n")
    rows = []
    for line in (header, *body):
        cells = _CELL_BORDER.split(line.lstrip("> \t").rstrip().removeprefix("|"))
        rows.append([_words(cell.replace("\\|", "|").strip()) for cell in cells])
    return make_table(cells_of_rows(rows), marked_header_rows=1)
