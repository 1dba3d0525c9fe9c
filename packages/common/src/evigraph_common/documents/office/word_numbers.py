"""Word's automatic numbers and bullets, which a paragraph shows and does not hold."""

import re

from evigraph_common.documents.archive import Xml, attribute, number
from evigraph_common.documents.numerals import format_number
from evigraph_common.documents.office.package import Part
from evigraph_common.documents.office.word_styles import Styles, is_on, style_of, value

BULLETS = ("•", "◦")

_LIST_LEVELS = 9


class Numbering:
    """Counts list paragraphs in reading order. Lists that share a definition share their count."""

    def __init__(self, part: Part | None, styles: Styles) -> None:
        self._styles = styles
        self._lists: dict[str, Xml] = {}
        self._definitions: dict[str, Xml] = {}
        self._counts: dict[str, dict[int, int]] = {}
        self._restarted: set[tuple[str, int]] = set()
        if part:
            self._lists = {attribute(entry, "numId"): entry for entry in part.root.iterfind("num")}
            definitions = part.root.findall("abstractNum")
            by_style = {value(entry.find("styleLink")): entry for entry in definitions}
            for entry in definitions:
                linked = value(entry.find("numStyleLink"))
                self._definitions[attribute(entry, "abstractNumId")] = by_style.get(linked or "?", entry)

    def next_label(self, paragraph: Xml) -> str | None:
        """Count a paragraph, and give its number or bullet, or None outside a list."""
        list_id = value(self._styles.paragraph_setting(paragraph, "numPr/numId"))
        entry = self._lists.get(list_id)
        definition = None if entry is None else self._definitions.get(value(entry.find("abstractNumId")))
        if entry is None or definition is None:
            return None
        levels = {number(level, "ilvl"): level for level in definition.findall("lvl")}
        levels |= {number(level, "ilvl"): level for level in entry.findall("lvlOverride/lvl")}
        depth = self._depth(paragraph, levels)
        if depth not in levels:
            return None
        counts = self._counts.setdefault(attribute(definition, "abstractNumId"), {})
        for override in entry.iterfind("lvlOverride[startOverride]"):
            if number(override, "ilvl") == depth and (list_id, depth) not in self._restarted:
                self._restarted.add((list_id, depth))
                counts[depth] = number(override.find("startOverride"), "val") - 1
        _count(counts, levels, depth)
        return _label(counts, levels, depth)

    def _depth(self, paragraph: Xml, levels: dict[int, Xml]) -> int:
        if (setting := self._styles.paragraph_setting(paragraph, "numPr/ilvl")) is not None:
            return number(setting, "val")
        style = style_of(paragraph) or None
        return next((depth for depth, level in levels.items() if value(level.find("pStyle")) == style), 0)


def _start(level: Xml) -> int:
    return number(level.find("start"), "val", 1)


def _count(counts: dict[int, int], levels: dict[int, Xml], depth: int) -> None:
    counts[depth] = counts[depth] + 1 if depth in counts else _start(levels[depth])
    for other, level in levels.items():
        if other < depth:
            counts.setdefault(other, _start(level))
        elif other > depth and depth < number(level.find("lvlRestart"), "val", _LIST_LEVELS):
            counts.pop(other, None)


def _label(counts: dict[int, int], levels: dict[int, Xml], depth: int) -> str:
    if value(levels[depth].find("numFmt")) == "bullet":
        return BULLETS[depth > 0]
    only_digits = is_on(levels[depth].find("isLgl"))

    def shown(place: re.Match[str]) -> str:
        other = int(place[1]) - 1
        if other not in counts or other not in levels:
            return ""
        style = value(levels[other].find(".//numFmt"))
        if only_digits and not style.startswith("decimal"):
            style = "decimal"
        return "" if style == "none" else format_number(counts[other], style)

    return re.sub(r"%(\d)", shown, value(levels[depth].find("lvlText")))
