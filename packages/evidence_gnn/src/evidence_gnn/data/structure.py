"""Lists in a text. An item such as "(b) its employees" means little without the sentence that leads in."""

import re
from collections.abc import Sequence

from evidence_gnn.data.arrays import PAD
from evigraph_common.text.sentences import LIST_MARKER

_FIRST_ITEM = re.compile(r"\(?[aAiI1][.)]")
_COUNTERS = (("1", r"\d+"), ("i", r"\b[ivx]+\b"), ("a", r"\b[a-hj-z]\b"), ("A", r"[A-Z]"))


def list_style(sentence: str) -> str | None:
    """What the markers of one list share: `(a)` for `(c)`, `1.1` for `4.2`."""
    marker = LIST_MARKER.match(sentence + " ")
    if not marker:
        return None
    style = marker[0].strip()
    for first, counter in _COUNTERS:
        style = re.sub(counter, first, style)
    return style


def find_lead_ins(sentences: Sequence[str]) -> list[int]:
    """For each sentence that is a list item, the sid that opens its list; `PAD` for the others."""
    lead_ins = [PAD] * len(sentences)
    open_lists: dict[str, int] = {}  # By style, from the outermost list to the innermost.
    for sid in range(1, len(sentences)):
        before, style = sentences[sid - 1].rstrip(), list_style(sentences[sid])
        # Word keeps bullets and numbers out of the text, which leaves only the punctuation to go by.
        if style is None and before.endswith((":", ";", "; and", "; or")):
            style = ""
        if style is None:
            continue
        if before.endswith(":") or (_FIRST_ITEM.match(sentences[sid]) and not before.endswith((".", ";"))):
            open_lists.pop(style, None)
            open_lists[style] = sid - 1
        while open_lists and next(reversed(open_lists)) != style:
            open_lists.popitem()
        lead_ins[sid] = open_lists.get(style, PAD)
    return lead_ins
