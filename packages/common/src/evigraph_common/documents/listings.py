"""Reference lists and contents pages, known by their form. Both name many things and state none."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from evigraph_common.documents.document import Block, BlockKind, Document

_NUMBERING = r"[\W_]*(?:[\dIVX]{1,4}[.\d]{0,5}\s+)?"
_REFERENCES_TITLE = re.compile(
    rf"(?i){_NUMBERING}(?:(?:\w+ )?(?:references|bibliography)|(?:works|literature|references) cited"
    r"|further reading|sources|citations"
    r"|literatur(?:verzeichnis)?|références|bibliographie|referencias)[\W_]*"
)
_CONTENTS_TITLE = re.compile(
    rf"(?i){_NUMBERING}(?:(?:table of )?contents|index|list of (?:tables|figures)|inhalt(?:sverzeichnis)?"
    r"|sommaire|table des matières|índice)[\W_]*"
)

_ENTRY_NUMBER = r"(?:[-*•]\s+)?(?:\[[\w+ ]{1,12}\]\s*|\d{1,3}[.)]\s+)?"
_SURNAME = r"(?:(?:van|von|de|der|di) )*[A-ZÀ-Þ][\w'’-]+"
_AUTHORS = re.compile(
    rf"{_ENTRY_NUMBER}(?:{_SURNAME}, (?:[A-Z]\.|[A-Z]\w+(?: [A-Z])?\.)|{_SURNAME} [A-Z]{{1,3}}[,.] "
    rf"|(?:[A-Z]\.[ -]?){{1,3}}{_SURNAME}(?:[,.] [^a-z]| and | et al))"
)
_KEY_IN_MARGIN = re.compile(r"(?m)^\[[\w+ ]{1,12}\] \| ")
_YEAR = re.compile(r"\b(?:1[6-9]|20)\d\d[a-z]?\b")
_YEAR_AS_FIELD = re.compile(r"\((?:1[6-9]|20)\d\d[a-z]?\)|[.,] (?:1[6-9]|20)\d\d[a-z]?[.;,]")
_MONTH = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?(?: \d\d?)?,")
# As news is cited: "Title". Harbour Times, 3 May 2004.
_SOURCE_AND_DATE = re.compile(
    r"\b[A-Z]\w+[*_]?[,.] (?:\d\d? )?[A-Z][a-z]{2,8}\.?(?: \d\d?,)? (?:1[6-9]|20)\d\d(?:\.|$)"
)
_LOCATOR = re.compile(
    r"(?i:\bdoi\b|arxiv|\bisbn\b|https?://|\bpp?\. ?\d|\bpages \d|\bvol\. ?\d)|\d\(\d+\)|\d[:,] ?\d+[–-]\d"
    r"|\b(?:Proceedings|Journal|Press|Retrieved)\b"
)

_LEADER = re.compile(r"(?:[.·…] ?){4}\s*(?:\d{1,4}|[ivxlc]{1,6})\s*$")
_PAGE_AT_END = re.compile(r"[^\W\d].*[\s|.…](\d{1,4})[\s|]*$")
_LINK_WITHIN = re.compile(r"\s*(?:(?:[-*+]|[\d.]+)\s+)?\[.+\]\(#[^)]*\)\s*")
_PROSE = re.compile(r"(?: [a-z]+,?){6}[.;] \w")
_NAMES_PAGES = re.compile(r"(?i)(?:\bpage(?: no\.?)?|table of contents)[\s|]*$|^index to ")
_SENTENCE_END = re.compile(r"[a-z)][.!?][\"”]?\s*$")

_FEWEST_ENTRIES = 3
_LONGEST_TITLE = 40
_LONGEST_LABEL = 150
_LONGEST_CONTENTS_LINE = 300
_BRIDGED_BLOCKS = 2
_TEXT_KINDS = ("paragraph", "list_item", "footnote")


def mark_listings(document: Document) -> Document:
    """Give the kinds `reference` and `contents` to the blocks of such lists. The text stays as it is."""
    blocks = list(document.blocks)
    body = [index for index, block in enumerate(blocks) if block.kind != "running_line"]
    parts = [(blocks[index], document.text[blocks[index].start : blocks[index].end]) for index in body]
    finders: dict[BlockKind, Callable[[list[tuple[Block, str]]], Iterator[int]]] = {
        "contents": _find_contents,
        "reference": _find_references,
    }
    for kind, find in finders.items():
        for position in find(parts):
            block = parts[position][0]
            blocks[body[position]] = Block(block.start, block.end, kind=kind)
    for position, (block, text) in enumerate(parts[:-1]):
        # As a heading, the title of a contents list would stand over the sections after the list.
        if (
            block.heading
            and blocks[body[position + 1]].kind in ("contents", "heading")
            and _is_title(_CONTENTS_TITLE, block, text)
        ):
            blocks[body[position]] = Block(block.start, block.end, kind="contents")
    return replace(document, blocks=tuple(blocks))


def _is_title(pattern: re.Pattern[str], block: Block, text: str) -> bool:
    words = block.heading or text
    return len(words) <= _LONGEST_TITLE and pattern.fullmatch(words) is not None


def _runs(positions: list[int]) -> Iterator[list[int]]:
    """Group positions that lie close together."""
    run: list[int] = []
    for position in positions:
        if run and position - run[-1] > _BRIDGED_BLOCKS + 1:
            yield run
            run = []
        run.append(position)
    if run:
        yield run


def _citation_signs(text: str) -> int:
    """How many of a citation's three parts a text has: authors first, a year set apart, and a locator."""
    if not _YEAR.search(text):
        return 0
    has_year_apart = _YEAR_AS_FIELD.search(_MONTH.sub("", text)) is not None
    return bool(_AUTHORS.match(text)) + has_year_apart + bool(_LOCATOR.search(text))


def _could_be_citation(text: str) -> bool:
    """Under a title such as References, one sign is enough."""
    if "://" in text or text.startswith("[") or _AUTHORS.match(text):
        return True
    return bool(_citation_signs(text) or _SOURCE_AND_DATE.search(text))


def _find_references(parts: list[tuple[Block, str]]) -> Iterator[int]:
    """Under a title such as References, most blocks must look like citations. With no title, all must."""
    for position, (block, text) in enumerate(parts):
        if _is_title(_REFERENCES_TITLE, block, text):
            yield from _titled_references(parts, position + 1)
    entries = []
    for position, (block, text) in enumerate(parts):
        if block.kind in _TEXT_KINDS and _AUTHORS.match(text) and _citation_signs(text) >= 2:
            entries.append(position)
    for run in _runs(entries):
        if len(run) >= _FEWEST_ENTRIES:
            yield from run


def _titled_references(parts: list[tuple[Block, str]], start: int) -> range:
    last, cited = start - 1, 0
    for position in range(start, len(parts)):
        block, text = parts[position]
        # A list with its keys in the margin looks like a table on a printed page.
        is_keyed_table = block.table is not None and _KEY_IN_MARGIN.search(text) is not None
        is_entry = (block.kind in _TEXT_KINDS or is_keyed_table) and not text.startswith("[^")
        if not is_entry or position - last > _BRIDGED_BLOCKS + 1:
            break
        if _could_be_citation(text):
            last, cited = position, cited + 1
    return range(start, last + 1) if 2 * cited > last + 1 - start else range(0)


def _find_contents(parts: list[tuple[Block, str]]) -> Iterator[int]:
    """Lines that end in a page number count after a title such as Contents, or with dots that lead to it."""
    entries = [position for position, (block, text) in enumerate(parts) if _lists_pages(block, text)]
    for run in _runs(entries):
        lines = [line for position in run for line in parts[position][1].split("\n")]
        before = parts[max(0, run[0] - _BRIDGED_BLOCKS - 2) : run[0]]
        labels = [*(block.heading or text for block, text in before), *lines[:2]]
        is_titled = any(map(_announces_contents, labels))
        pages = [int(match[1]) for line in lines if (match := _page_at_end(line))]
        rises = sum(earlier <= later for earlier, later in pairwise(pages))
        is_in_order = len(pages) >= _FEWEST_ENTRIES and rises >= 0.85 * (len(pages) - 1)
        has_leaders = 2 * sum(_LEADER.search(line) is not None for line in lines) >= len(lines)
        links = sum(_LINK_WITHIN.fullmatch(line) is not None for line in lines)
        if (is_in_order and (is_titled or has_leaders)) or links >= _FEWEST_ENTRIES:
            for position in range(run[0], run[-1] + 1):
                block, text = parts[position]
                is_label = len(text) <= _LONGEST_LABEL and not _SENTENCE_END.search(text)
                if _lists_pages(block, text) or (is_label and not block.table):
                    yield position


def _announces_contents(label: str) -> bool:
    return len(label) <= _LONGEST_LABEL and bool(
        _CONTENTS_TITLE.fullmatch(label) or _NAMES_PAGES.search(label)
    )


def _page_at_end(line: str) -> re.Match[str] | None:
    """Some converters give each page as one line, which ends in its number too."""
    if not line.rstrip(" |")[-1:].isdigit() or len(line) > _LONGEST_CONTENTS_LINE or _PROSE.search(line):
        return None
    match = _PAGE_AT_END.search(line)
    return None if match is None or _YEAR.fullmatch(match[1]) else match


def _lists_pages(block: Block, text: str) -> bool:
    if block.kind == "code" or (block.kind == "heading" and not _LEADER.search(text)):
        return False
    entries = [line for line in text.split("\n") if _page_at_end(line) or _LINK_WITHIN.fullmatch(line)]
    return 2 * sum(map(len, entries)) >= len(text)
