"""What an HTML element is to a reader: a block, hidden, a part of the site, a footnote or its mark."""

import re

from turbohtml import Element
from turbohtml.cssom import ComputedStyle

from evigraph_common.documents.document import BlockKind
from evigraph_common.documents.plain import reads_as_prose

HEADINGS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = {
    *HEADINGS, "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol",
    "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
}  # fmt: skip
_NOT_TEXT = {
    "annotation", "annotation-xml", "audio", "canvas", "datalist", "del", "head", "iframe",
    "ix:header", "noembed", "noframes", "noscript", "rp", "rt", "s", "script", "select", "strike", "style",
    "svg", "template", "title", "video",
}  # fmt: skip
KNOWN_TAGS = BLOCK_TAGS | {
    "a", "abbr", "b", "big", "body", "br", "cite", "code", "col", "colgroup", "del", "em", "font", "html",
    "i", "iframe", "img", "ins", "kbd", "mark", "math", "nav", "picture", "q", "s", "samp", "script",
    "small", "source", "span", "strike", "strong", "style", "sub", "sup", "svg", "tbody", "tfoot", "thead",
    "tt", "u", "var", "video", "wbr",
}  # fmt: skip
"""The tags that count as HTML inside Markdown."""

_SITE_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar"}
_PLACE = "(site|main|top|left|side|sub)?[-_]?"
_MENU = re.compile(rf"(?i){_PLACE}menu")
_SITE_PARTS = re.compile(
    rf"(?i){_PLACE}(nav|navbar|navigation|breadcrumbs?|footer)"
    r"|nav(header|footer)|mw-editsection|cookie[-_]?(banner|consent|notice)"
)
# Common style sheets hide these, and a saved page seldom has its style sheets.
_HIDING_CLASSES = {"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "katex-html"}
_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_FAR_OFF = re.compile(r"-\d{4,}[a-z]+")
_NOTE_REFERENCE = re.compile(r"(?i)noteref|footnote-?(ref|anchor)|sdfootnoteanc")
_KINDS: dict[BlockKind, re.Pattern[str]] = {
    "footnote": re.compile(r"(?i)(doc-|sd)?(foot|end|rear)notes?\d*"),
    "reference": re.compile(r"(?i)(doc-)?biblio(graphy|entry)|csl-(entry|bib-body)"),
    "contents": re.compile(r"(?i)(doc-)?toc|table-of-contents"),
}


def _names(element: Element) -> list[str]:
    values = (element.attr(attribute) or "" for attribute in ("id", "class", "role", "epub:type"))
    return " ".join(values).split()


def takes_no_room(element: Element, css: ComputedStyle) -> bool:
    """Whether the page is laid out as if an element were not there."""
    return element.attr("hidden") not in (None, "until-found") or css["display"].lower() == "none"


def _is_whole_title(button: Element) -> bool:
    """The title of a section that folds, or of a column that sorts, is a button."""
    title = button.closest("h1, h2, h3, h4, h5, h6, th, dt")
    return title is not None and title.text.strip() == button.text.strip()


def is_hidden(element: Element, css: ComputedStyle) -> bool:
    """Whether an element shows no text, or shows it struck out."""
    if element.tag in ("html", "body"):  # Pages hide these until a script has run.
        return False
    if element.tag in _NOT_TEXT or takes_no_room(element, css):
        return True
    if element.tag == "button" and not _is_whole_title(element):
        return True
    if element.tag == "dialog" and element.attr("open") is None:
        return True
    if _FAR_OFF.fullmatch(css["left"]) or _FAR_OFF.fullmatch(css["text-indent"]):
        return True
    if css["overflow-y"] == "hidden" and any(_ZERO.fullmatch(css[name]) for name in ("height", "max-height")):
        return True
    if "line-through" in (element.attr("style") or ""):
        return True
    return not _HIDING_CLASSES.isdisjoint((element.attr("class") or "").split())


def hides_own_text(css: ComputedStyle) -> bool:
    """These are inherited, and an element further in may undo them."""
    is_invisible = css["visibility"].lower() in ("hidden", "collapse")
    return is_invisible or bool(_ZERO.fullmatch(css["font-size"]) or _ZERO.fullmatch(css["opacity"]))


def is_site_furniture(element: Element) -> bool:
    """Whether an element belongs to the site, and not to the page."""
    if element.tag == "nav" or element.attr("role") in _SITE_ROLES:
        return True
    if element.tag in ("header", "footer", "aside") and not element.closest("article, main, section"):
        # A page's own title, and a note beside the text, may stand in these too.
        if element.tag == "aside" and _holds_prose(element):
            return False
        is_linked = element.tag == "footer" or element.select_one("a") is not None
        return is_linked and not element.select_one("h1") and named_kind(element) != "footnote"
    if element.tag in ("html", "body", *HEADINGS):  # A heading's id repeats its words.
        return False
    names = _names(element)
    if any(map(_SITE_PARTS.fullmatch, names)):
        return True
    return any(map(_MENU.fullmatch, names)) and not _holds_prose(element)


def _holds_prose(element: Element) -> bool:
    """Whether an element has sentences, and few of its words are links."""
    words = element.text.split()
    linked = sum(len(link.text.split()) for link in element.select("a"))
    return 3 * linked < len(words) and reads_as_prose(" ".join(words))


def named_kind(element: Element) -> BlockKind | None:
    """The kind that a block's role, class or id gives to the text inside it."""
    for name in _names(element):
        for kind, pattern in _KINDS.items():
            if pattern.fullmatch(name):
                return kind
    return None


def is_note_reference(link: Element) -> bool:
    """Whether a link is marked as leading to a footnote."""
    return any(_NOTE_REFERENCE.search(name) for name in _names(link))


def vertical_shift(element: Element, css: ComputedStyle) -> int:
    """1 for raised text, -1 for lowered text, and 0 for text on the line."""
    alignment = css["vertical-align"].lower()
    if element.tag == "sub" or alignment == "sub":
        return -1
    is_moved_up = css["position"] == "relative" and css["top"].startswith("-")
    is_small_and_high = (is_moved_up or alignment in ("top", "text-top")) and len(element.text) <= 4
    return int(element.tag == "sup" or alignment == "super" or is_small_and_high)
