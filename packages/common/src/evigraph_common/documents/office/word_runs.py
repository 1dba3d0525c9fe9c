"""The text of a Word paragraph, with tracked changes accepted and hidden text left out."""

from dataclasses import dataclass, field

from evigraph_common.documents.archive import Xml, attribute
from evigraph_common.documents.office.equations import formula_text
from evigraph_common.documents.office.word_styles import Styles, is_on, style_of, value
from evigraph_common.documents.raised import lowered, raised

# Deleted and moved-away text, the copy of a text box that is kept for old readers, and reading aids.
NOT_SHOWN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr"}
_FLOATING = {"txbxContent", "chart", "relIds"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HIDING = ("vanish", "strike", "dstrike")
# Word stores a character of these fonts by its place in the font, and not as Unicode.
_SYMBOL_FONTS = {
    "Symbol": str.maketrans(
        "abcdefghijklmnopqrstuvwxyzDFGLPQSWY\xa3\xa5\xae\xb3\xb4\xb7\xb8\xb9\xbb\xd2\xd3\xd4",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΔΦΓΛΠΘΣΩΨ≤∞→≥×•÷≠≈®©™",
    ),
    "Wingdings": str.maketrans("o\xa8x\xfd\xfe\xfb\xfc\xe0\xa7", "☐☐☒☒☑✗✓→▪"),
}
_FROM_PRIVATE_AREA = {0xF000 + code: code for code in range(0x20, 0x100)}


@dataclass
class Runs:
    """Gathers one paragraph, or several whose marks between them are deleted."""

    styles: Styles
    open_fields: list[bool]
    """For each field that has begun and not ended, whether its result has been reached."""
    texts: list[str] = field(default_factory=list)
    floating: list[Xml] = field(default_factory=list)
    """Text boxes, charts and diagrams, which are anchored in a sentence and are no part of it."""
    all_bold: bool = True

    def add(self, paragraph: Xml) -> None:
        """Take in a paragraph's runs."""
        self._read(paragraph, style_of(paragraph))

    def _read(self, parent: Xml, style: str) -> None:
        for element in parent:
            if element.tag == "r":
                self._read_run(element, style)
            elif element.tag == "oMath":
                self.texts.append(formula_text(element))
            elif element.tag not in NOT_SHOWN:
                self._read(element, style)

    def _read_run(self, run: Xml, style: str) -> None:
        settings = self.styles.run_settings(run.find("rPr"), style)
        anchored = len(self.floating)
        text = self._content(run)
        if any(is_on(settings.get(name)) for name in _HIDING):
            del self.floating[anchored:]
            return
        font = attribute(settings.get("rFonts"), "ascii")
        if font in _SYMBOL_FONTS and run.find("sym") is None:
            text = text.translate(_FROM_PRIVATE_AREA).translate(_SYMBOL_FONTS[font])
        if text.strip():
            self.all_bold &= is_on(settings.get("b"))
        alignment = value(settings.get("vertAlign"))
        height = value(settings.get("position"))
        is_lifted = height.isdecimal() and int(height) >= 4 and len(text) <= 4
        if text and (alignment == "superscript" or is_lifted):
            text = raised(text)
        self.texts.append(lowered(text) if alignment == "subscript" else text)

    def _content(self, parent: Xml) -> str:
        texts = []
        for element in parent:
            if element.tag == "fldChar":
                texts.append(self._pass_field_mark(element))
            elif element.tag in _FLOATING:
                self.floating.append(element)
            elif element.tag in NOT_SHOWN or not all(self.open_fields):
                continue
            elif element.tag == "t":
                texts.append(element.text or "")
            elif element.tag == "sym":
                texts.append(_symbol(element))
            else:
                texts.append(_CHARACTERS.get(element.tag) or self._content(element))
        return "".join(texts)

    def _pass_field_mark(self, mark: Xml) -> str:
        """A form's check box and its chosen list entry are held in the mark that begins their field."""
        stage = attribute(mark, "fldCharType")
        if stage == "begin":
            self.open_fields.append(False)
        elif self.open_fields and stage == "separate":
            self.open_fields[-1] = True
        elif self.open_fields:
            self.open_fields.pop()
        if (box := mark.find("ffData/checkBox")) is not None:
            state = box.find("checked")
            return "☒" if is_on(box.find("default") if state is None else state) else "☐"
        entries = {str(index): value(entry) for index, entry in enumerate(mark.iter("listEntry"))}
        return entries.get(value(mark.find("ffData/ddList/result")) or "0", "")


def _symbol(element: Xml) -> str:
    font = attribute(element, "font")
    try:
        code = int(attribute(element, "char"), 16)
        if font != "Symbol" and not font.endswith(("dings", "dings 2", "dings 3")):
            return chr(code) if code < 0xD800 else "□"
    except ValueError:
        return "□"
    character = chr(code & 0xFF)
    known = _SYMBOL_FONTS.get(font, {})
    return character.translate(known) if font == "Symbol" or ord(character) in known else "□"
