"""Web pages, without their navigation."""

import datetime as dt
import re
import warnings
from contextlib import suppress
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString

from evigraph_common import limits
from evigraph_common.documents.document import (
    BOLD_HEADING_LEVEL,
    CELL_SEPARATOR,
    Document,
    join_blocks,
    reads_as_heading,
)
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, read_bytes

_NOT_CONTENT = {
    "head",
    "script",
    "style",
    "noscript",
    "template",
    "svg",
    "nav",
    "button",
    "select",
    "ix:header",
}
_SITE_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar"}
_SITE_PARTS = re.compile(
    r"(?i)(site|main|top|left|side|sub)?[-_]?(nav|navbar|navigation|menu|breadcrumbs?|footer)"
)
_HIDDEN = re.compile(r"(?i)display\s*:\s*none")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS, "address", "article", "aside", "blockquote", "caption", "center", "dd", "div", "dl", "dt",
    "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "ol", "p", "pre", "section",
    "table", "tr", "ul",
}  # fmt: skip
_DATE_FIELDS = re.compile(r"(?i)^(article:published_time|date|dc\.date|dcterms\.(date|created))$")


def read_html(path: StrPath) -> Document:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        page = BeautifulSoup(read_bytes(path, limits.MARKUP_BYTES), "lxml")
    mains = [tag for tag in page.select("main, [role=main]") if tag.get_text(strip=True)]
    reader = _BlockReader(path)
    reader.read(mains[0] if len(mains) == 1 else page, _Style())
    reader.close_block(0)
    text, blocks = join_blocks(reader.pieces)
    title = " ".join(page.title.get_text().split()) if page.title else None
    return Document(text, blocks, "html", title=title or None, created=_published(page))


def _published(page: BeautifulSoup) -> dt.date | None:
    for tag in page.find_all("meta"):
        if _DATE_FIELDS.match(str(tag.get("property") or tag.get("name"))):
            with suppress(ValueError):
                return dt.date.fromisoformat(str(tag.get("content"))[:10])
    return None


def _is_site_furniture(tag: Tag) -> bool:
    if tag.name in _NOT_CONTENT or tag.get("role") in _SITE_ROLES:
        return True
    if tag.has_attr("hidden") or _HIDDEN.search(str(tag.get("style", ""))):
        return True
    if tag.name in ("header", "footer", "aside") and not tag.find_parent(["article", "main", "section"]):
        # A page's own title, and a note beside the text, may stand in these too.
        return tag.name == "footer" or tag.find("a") is not None
    names = [str(tag.get("id", "")), *tag.get_attribute_list("class")]
    return tag.name not in ("html", "body") and any(_SITE_PARTS.fullmatch(name) for name in names)


class _Style(NamedTuple):
    level: int = 0
    link: bool = False
    bold: bool = False
    preformatted: bool = False

    def inside(self, tag: Tag) -> "_Style":
        return _Style(
            _HEADINGS.get(tag.name, self.level),
            self.link or (tag.name == "a" and tag.has_attr("href")),
            self.bold or tag.name in ("b", "strong"),
            self.preformatted or tag.name == "pre",
        )


class _BlockReader:
    """Collects a page's text block by block. A block with no word outside its links is navigation."""

    def __init__(self, path: StrPath) -> None:
        self.pieces: list[tuple[str, int]] = []
        self._path = path
        self._start_block()

    def _start_block(self) -> None:
        self._text: list[str] = []
        self._has_own_words = False
        self._all_bold = True

    def close_block(self, level: int, bold_level: int = BOLD_HEADING_LEVEL) -> None:
        text = "".join(self._text).strip().strip("|")
        if self._has_own_words or level or text.endswith("."):
            if not level and self._all_bold and reads_as_heading(text):
                level = bold_level
            # Two line breaks in a row are how old pages start a paragraph.
            self.pieces += [(part, level) for part in re.split(r"\n\s*\n", text)]
        self._start_block()

    def read(self, tag: Tag, style: _Style, depth: int = 0) -> None:
        if depth > limits.MARKUP_DEPTH:
            raise InputError(f"is nested deeper than the limit of {limits.MARKUP_DEPTH} elements", self._path)
        for child in tag.children:
            if type(child) is NavigableString:
                self._add_text(child, style)
            elif isinstance(child, Tag) and not _is_site_furniture(child):
                self._open(child, style)
                self.read(child, style.inside(child), depth + 1)
                if child.name in _BLOCKS:
                    self.close_block(style.inside(child).level)

    def _add_text(self, text: str, style: _Style) -> None:
        self._text.append(text if style.preformatted else re.sub(r"\s+", " ", text))
        if any(map(str.isalnum, text)):
            self._has_own_words |= not style.link
            self._all_bold &= style.bold

    def _open(self, tag: Tag, style: _Style) -> None:
        if tag.name in _BLOCKS:
            self.close_block(style.level)
        elif tag.name == "br" and self._all_bold and not style.level:
            self.close_block(0, BOLD_HEADING_LEVEL + 1)  # A bold first line heads its paragraph.
        elif tag.name == "br":
            self._text.append("\n")
        elif tag.name in ("td", "th") and self._has_own_words and tag.get_text(strip=True):
            self._text.append(CELL_SEPARATOR)
