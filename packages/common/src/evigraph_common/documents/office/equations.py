"""Office's equations, as one line of text."""

from evigraph_common.documents.archive import Xml, attribute

_FORMULAS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "rad": "{deg}√{e}",
    "func": "{fName} {e}",
}


def formula_text(element: Xml) -> str:
    """An equation on one line, so that the digits of a fraction or a power stay apart."""
    if element.tag == "t":
        return element.text or ""
    if element.tag in ("del", "moveFrom"):
        return ""
    if element.tag in _FORMULAS:
        parts = dict.fromkeys(("num", "den", "e", "sub", "sup", "deg", "fName"), "")
        parts.update({part.tag: _bracketed(formula_text(part)) for part in element})
        return _FORMULAS[element.tag].format_map(parts)
    if element.tag == "d":
        opening = attribute(element.find("dPr/begChr"), "val", "(")
        closing = attribute(element.find("dPr/endChr"), "val", ")")
        return opening + ", ".join(map(formula_text, element.iterfind("e"))) + closing
    if element.tag == "nary":
        sign = attribute(element.find("naryPr/chr"), "val", "∫")
        lower, upper, term = (
            "".join(map(formula_text, element.iterfind(tag))) for tag in ("sub", "sup", "e")
        )
        return f"{sign}_{_bracketed(lower)}^{_bracketed(upper)} {term}" if lower else f"{sign} {term}"
    text = previous = ""
    for part in element:
        words = formula_text(part)
        is_apart = element.tag in ("m", "mr", "eqArr") or "f" in (part.tag, previous)
        text += f" {words}" if is_apart and text else words
        previous = part.tag
    return text


def _bracketed(text: str) -> str:
    is_one_term = text.replace(".", "").isalnum() or (
        text.startswith("(") and text.find(")") == len(text) - 1
    )
    return text if is_one_term or not text else f"({text})"
