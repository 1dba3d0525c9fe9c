"""A printed line as the cells of a table, with each figure joined to its currency sign, bracket and `%`."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from evigraph_common.documents.pdf.line_ends import ends_sentence
from evigraph_common.documents.pdf.lines import PHRASE_GAP, Line
from evigraph_common.documents.pdf.page import Rule, Sheet, Word

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩])"
# Outside America, spaces or apostrophes may part the thousands.
_DIGITS = r"(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|\.?\d(?:[\d,.]*\d)?)"
_SCALE = r"(?:[%xkmp]|bn|(?<=\.\d)[KMB]|(?<=\.\d\d)[KMB])"
_NUMBER = rf"[(\[]?[-−–+<>~±]?{_CURRENCY}?\(?[-−–]?{_DIGITS}{_SCALE}?[)\]]?%?"
# A run of asterisks is taken whole: trying each way to split a long one would never end.
_MARKS = r"(?: ?(?:\[[^\]]+\]|\*++))*"
_FIGURE = re.compile(rf"(?:{_NUMBER}|{_CURRENCY}?[-−–—]+%?|N/?[AM]|n/a|\*++|[☐☒☑✓✔]){_MARKS}")
_YEARS = re.compile(rf"(?:19|20)\d\d(?: ?[-–/] ?\d{{2,4}})?{_MARKS}")
_OPENS_FIGURE = re.compile(rf"\(?{_CURRENCY}\(?|\(")
_CLOSES_FIGURE = re.compile(r"\)?%\)?|\)")
_LEADER = re.compile(r"[.·…]{4,}|[_=]{4,}|-{5,}")
_PERIOD = re.compile(r"(?i).*\b(?:ended|ending|as (?:of|at)|years?|fiscal)\b\D*(?:\d\d?\b\D*)?|\D+ \d\d?,")
_UNIT = re.compile(r"(?i)\(?(?:\S+ ){0,3}?in (?:\S+ )?(?:thousands|millions|billions)\b.*|\(unaudited\)")
_FIGURE_GAP = 0.45
_WIDEST_TYPED_SPACE = 0.9


@dataclass
class CellLine:
    """One printed line of a table."""

    line: Line
    cells: list[Line]
    rules_above: Sequence[Rule] = ()
    """Those between it and the line before."""


def is_figure(cell: Line) -> bool:
    return bool(_FIGURE.fullmatch(cell.text))


def is_year(cell: Line) -> bool:
    return bool(_YEARS.fullmatch(cell.text))


def is_amount(cell: Line) -> bool:
    return is_figure(cell) and not is_year(cell)


def is_period(cell: Line) -> bool:
    """Whether a header needs the years below it, as "Years ended June 30," does."""
    return bool(_PERIOD.fullmatch(cell.text))


def is_unit(cell: Line) -> bool:
    return bool(_UNIT.fullmatch(cell.text))


def cut_lines(lines: Sequence[Line], sheet: Sheet) -> list[CellLine]:
    """Each line's cells. A line of prose is one cell."""
    cut = []
    rules = sheet.horizontal_rules
    for index, line in enumerate(lines):
        top = lines[index - 1].baseline if index else line.baseline - 2 * line.size
        bottom = line.baseline - line.size / 2
        between = rules[bisect_left(rules, (top,)) : bisect_left(rules, (bottom,))]
        borders = [rule.place for rule in sheet.vertical_rules if rule.start < bottom < rule.end]
        cells = _cells(line, borders)
        if len(cells) > 1 and not borders:
            cells = _without_wide_spaces(
                cells, [*lines[max(index - 1, 0) : index], *lines[index + 1 : index + 2]]
            )
        cut.append(CellLine(line, cells, between))
    return cut


def _without_wide_spaces(cells: list[Line], neighbours: Sequence[Line]) -> list[Line]:
    """A gap between words is a stretched space if the lines above and below it both run across it."""
    size = cells[0].size
    close = [line for line in neighbours if abs(line.baseline - cells[0].baseline) < 1.5 * size]
    is_prose = sum(word.text.islower() for cell in cells for word in cell.words) >= 2
    if not (close and is_prose):
        return cells
    joined = cells[:1]
    for cell in cells[1:]:
        before = joined[-1]
        middle = (before.right + cell.left) / 2
        is_crossed = all(
            any(word.left - size / 4 < middle < word.right + size / 4 for word in line.words)
            for line in close
        )
        is_narrow = cell.left - before.right < 3.5 * size and not (is_figure(before) or is_figure(cell))
        if is_crossed and is_narrow and (len(close) == 2 or len(before.words) > 3):
            joined[-1] = before.with_words([*before.words, *cell.words])
        else:
            joined.append(cell)
    return joined


def _cells(line: Line, borders: list[float]) -> list[Line]:
    has_leader = "...." in line.text or ". . . ." in line.text
    if not (borders or has_leader) and max(line.gaps, default=0) < _FIGURE_GAP * line.size:
        return [line]
    words = _with_whole_figures(_without_leaders(line.words) if has_leader else line.words)
    if not words:
        return [line]
    gaps = [after.left - before.right for before, after in pairwise(words)]
    # A justified line stretches all its spaces alike.
    usual = sorted(gaps)[len(gaps) // 3] if len(gaps) >= 4 else 0
    is_stretched = usual < 2 * line.size and sum(word.text.islower() for word in words) >= 2
    widest_space = max(PHRASE_GAP * line.size, 1.5 * usual if is_stretched else 0)
    if line.style.fixed_pitch:
        widest_space = max(widest_space, _WIDEST_TYPED_SPACE * line.size)
    cuts = []
    for index, (before, after) in enumerate(pairwise(words), 1):
        gap = gaps[index - 1]
        if (after.is_mark or after.text == "*") and gap < 2 * line.size:
            continue
        if (
            before.style.fixed_pitch
            and gap < 1.3 * line.size
            and ends_sentence(before.text)
            and after.text[0].isalpha()
        ):
            # A typist's two spaces.
            continue
        is_ruled = borders and any(before.right - 0.5 <= border <= after.left + 0.5 for border in borders)
        if (
            gap > widest_space
            or is_ruled
            or _fills_column(after)
            or _are_two_figures(before, after, gap / line.size)
        ):
            cuts.append(index)
    return line.with_words(words).cut(cuts)


def _fills_column(word: Word) -> bool:
    """Whether a sum's sign stands far from its digits, as it does only in a cell of its own."""
    is_stretched = word.right - word.left > (len(word.text) + 2) * word.style.size
    return is_stretched and _OPENS_FIGURE.match(word.text) is not None


def _are_two_figures(before: Word, after: Word, gap: float) -> bool:
    """Tight tables leave little more than a space between figures."""
    is_wide = gap > (_WIDEST_TYPED_SPACE if before.style.fixed_pitch else _FIGURE_GAP)
    if not (is_wide or after.text.startswith("$")) or before.text.endswith((",", ".")):
        return False
    return bool(_FIGURE.fullmatch(before.text) and _FIGURE.fullmatch(after.text))


def _without_leaders(words: Sequence[Word]) -> list[Word]:
    """The dots that lead the eye from a label to its figure are a gap."""
    kept = []
    for index, word in enumerate(words):
        neighbours = [other.text for other in words[max(index - 1, 0) : index + 2]]
        if word.text == "." and neighbours.count(".") > 1:
            continue
        if word.text.endswith(".") and neighbours[-1] == "." != word.text:
            word = replace(word, text=word.text[:-1])
        width = (word.right - word.left) / len(word.text)
        start = 0
        for leader in [*_LEADER.finditer(word.text), None]:
            end = leader.start() if leader else len(word.text)
            if start < end:
                left = word.left if start == 0 else word.right - 2 * width * (end - start)
                right = word.left + width * end if leader else word.right
                kept.append(replace(word, text=word.text[start:end], left=max(left, word.left), right=right))
            start = leader.end() if leader else end
    return kept


def _with_whole_figures(words: Sequence[Word]) -> list[Word]:
    """Statements set `$` at a column's left edge, and `)` and `%` beyond its right edge."""
    joined: list[Word] = []
    for word, after in zip(words, [*words[1:], None], strict=False):
        before = joined[-1] if joined else None
        opens = bool(before and _OPENS_FIGURE.fullmatch(before.text))
        if opens and after and after.text.islower():
            opens = after.left - word.right > _FIGURE_GAP * word.style.size
        if opens and len(joined) > 1 and _YEARS.fullmatch(word.text):
            # In a header such as "Millions of €", the sign ends its own cell.
            opens = word.left - joined[-1].right <= joined[-1].left - joined[-2].right
        closes = (
            before and _CLOSES_FIGURE.fullmatch(word.text) and word.left - before.right < 2 * word.style.size
        )
        if before and (opens or closes) and _FIGURE.fullmatch(before.text + word.text):
            joined[-1] = replace(before, text=before.text + word.text, right=word.right)
        else:
            joined.append(word)
    return joined
