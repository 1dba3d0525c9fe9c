"""The numbers and bullets that a browser puts before a list's items."""

from turbohtml import Element
from turbohtml.cssom import ComputedStyle

from evigraph_common.documents.document import BlockKind
from evigraph_common.documents.html.tables import children
from evigraph_common.documents.numerals import format_number

_STYLES = {
    "a": "lowerLetter", "lower-alpha": "lowerLetter", "lower-latin": "lowerLetter",
    "A": "upperLetter", "upper-alpha": "upperLetter", "upper-latin": "upperLetter",
    "i": "lowerRoman", "lower-roman": "lowerRoman",
    "I": "upperRoman", "upper-roman": "upperRoman",
}  # fmt: skip


class ItemMarkers:
    """Counts the items of one parent."""

    def __init__(self, parent: Element) -> None:
        self._parent = parent
        self._number: int | None = None

    def next(self, item: Element, css: ComputedStyle, kind: BlockKind) -> str:
        """The marker of the next item, with a space after it, or "" if it shows none."""
        parent = self._parent
        if parent.tag != "ol":
            if kind != "list_item" or css["list-style-type"] == "none":
                return ""
            return "◦ " if parent.closest("li") else "• "
        is_reversed = parent.attr("reversed") is not None
        if self._number is None:
            first = len(list(children(parent, "li"))) if is_reversed else 1
            self._number = _whole_number(parent.attr("start"), first)
        else:
            self._number += -1 if is_reversed else 1
        self._number = _whole_number(item.attr("value"), self._number)
        style = _STYLES.get(parent.attr("type") or css["list-style-type"], "")
        return f"{format_number(self._number, style)}. "


def _whole_number(value: str | None, default: int) -> int:
    return int(value[:9]) if value and value.isdecimal() else default
