"""Word's styles, which decide what a paragraph is and how its runs are set."""

import re
from collections.abc import Iterator

from evigraph_common.documents.archive import Xml, attribute, number
from evigraph_common.documents.document import BlockKind
from evigraph_common.documents.office.package import Part

_BODY_TEXT_OUTLINE = 9
_HEADING = re.compile(r"heading (\d)|title")
_KINDS: dict[BlockKind, re.Pattern[str]] = {
    "contents": re.compile(r"toc \d|table of figures|contents \d"),
    "reference": re.compile(r"(endnote )?bibliography( \d)?"),
    "code": re.compile(r"(source )?code( block)?|html preformatted"),
    "list_item": re.compile(r"list (bullet|number)( \d)?"),
}


def value(element: Xml | None) -> str:
    """The `val` of a setting, or ""."""
    return attribute(element, "val")


def is_on(switch: Xml | None) -> bool:
    """Whether a setting such as `vanish` is there, and not turned off."""
    return switch is not None and value(switch) not in ("0", "false", "off")


class Styles:
    """Looks a setting up on a run or paragraph, and then in the styles that it is based on."""

    def __init__(self, part: Part | None) -> None:
        styles = part.root.iterfind("style") if part else ()
        self._styles = {attribute(style, "styleId"): style for style in styles}
        self._run_settings: dict[str, dict[str, Xml]] = {}

    def lineage(self, style_id: str) -> Iterator[Xml]:
        """A style and those that it is based on."""
        seen = set()
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield self._styles[style_id]
            style_id = value(self._styles[style_id].find("basedOn"))

    def paragraph_setting(self, paragraph: Xml, path: str) -> Xml | None:
        """The element at `path` in the paragraph's properties, or in those of its styles."""
        for holder in (paragraph, *self.lineage(style_of(paragraph))):
            if (setting := holder.find(f"pPr/{path}")) is not None:
                return setting
        return None

    def run_settings(self, properties: Xml | None, paragraph_style: str) -> dict[str, Xml]:
        """The settings that hold for a run with these properties, by their tags."""
        own = {} if properties is None else {setting.tag: setting for setting in properties}
        return self._settings_of(paragraph_style) | self._settings_of(value(own.get("rStyle"))) | own

    def _settings_of(self, style_id: str) -> dict[str, Xml]:
        if style_id not in self._run_settings:
            settings = self._run_settings[style_id] = {}
            for style in self.lineage(style_id):
                for setting in style.iterfind("rPr/*"):
                    settings.setdefault(setting.tag, setting)
        return self._run_settings[style_id]

    def _name(self, paragraph: Xml) -> str:
        style = self._styles.get(style_of(paragraph))
        return "" if style is None else value(style.find("name")).lower()

    def heading_level(self, paragraph: Xml) -> int:
        """From 1, or 0 for body text."""
        named = _HEADING.fullmatch(self._name(paragraph))
        if named and paragraph.find("pPr/outlineLvl") is None:
            return int(named[1] or 1)
        outline = number(self.paragraph_setting(paragraph, "outlineLvl"), "val", _BODY_TEXT_OUTLINE)
        return outline + 1 if 0 <= outline < _BODY_TEXT_OUTLINE else 0

    def kind(self, paragraph: Xml) -> BlockKind | None:
        """The kind that the name of a paragraph's style gives it."""
        name = self._name(paragraph)
        return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(name)), None)


def style_of(paragraph: Xml) -> str:
    """The id of a paragraph's style."""
    return value(paragraph.find("pPr/pStyle"))
