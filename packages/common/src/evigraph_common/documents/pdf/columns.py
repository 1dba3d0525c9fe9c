"""The reading order of a page: columns of text are read one after another, and tables are left whole.

A gutter is a white strip down a run of rows. It parts columns if the file draws one side before the other,
or else if prose flows down both sides, each at its own pace.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from evigraph_common.documents.pdf.line_ends import ends_sentence, is_unspaced
from evigraph_common.documents.pdf.lines import PHRASE_GAP, Line, find_rows

# Distances are in ems.
_NARROWEST_COLUMN = 7
_PARAGRAPH_GAP = 1.7
_MOST_CUTS = 8


class _Row(NamedTuple):
    """A row's phrases on each side of a gutter."""

    number: int
    left: list[Line]
    right: list[Line]


def split_columns(rows: list[Line], cuts_left: int = _MOST_CUTS) -> list[list[Line]]:
    """The rows of each part of a page that is read from top to bottom, in reading order."""
    runs = [run for place in _gutter_places(rows) for run in _column_runs(rows, place)] if cuts_left else []
    if not runs:
        return [rows] if rows else []
    run = max(runs, key=lambda run: (len(run), _width_of_gutter(run)))
    page = rows[0].page
    left = find_rows((word for row in run for phrase in row.left for word in phrase.words), page)
    right = find_rows((word for row in run for phrase in row.right for word in phrase.words), page)
    parts = rows[: run[0].number], left, right, rows[run[-1].number + 1 :]
    return [region for part in parts for region in split_columns(part, cuts_left - 1)]


def _is_wordy(phrase: Line) -> bool:
    if is_unspaced(phrase.words[0].text[0]):
        return len(phrase.text) >= 10
    return len(phrase.words) >= 3 and phrase.right - phrase.left >= _NARROWEST_COLUMN * phrase.size


def _gutter_places(rows: list[Line]) -> list[float]:
    """Just outside the edges that several lines of prose share."""
    if len(rows) < 2:
        return []
    first, last = min(row.left for row in rows), max(row.right for row in rows)
    edges: Counter[int] = Counter()
    for row in rows:
        step, narrowest = PHRASE_GAP * row.size / 2, _NARROWEST_COLUMN * row.size
        for phrase in filter(_is_wordy, row.items):
            for place in (phrase.left - step, phrase.right + step):
                if first + narrowest < place < last - narrowest:
                    edges[round(place)] += 1
        for phrase in row.items[1:]:
            if phrase.opens_with_bullet and row.items[0].opens_with_bullet:  # Two lists side by side.
                edges[round(phrase.left - step)] += 2
    return [place for place, count in edges.most_common(8) if count >= 2]


def _column_runs(rows: list[Line], place: float) -> Iterator[list[_Row]]:
    parted = []
    for index, row in enumerate(rows):
        left = [phrase for phrase in row.items if phrase.right <= place]
        right = [phrase for phrase in row.items if phrase.left > place]
        parted.append(_Row(index, left, right) if len(left) + len(right) == len(row.items) else None)
    for is_clear, group in groupby(parted, key=lambda row: row is not None):
        run = [row for row in group if row] if is_clear else []
        if not _is_two_sided(run, 1):
            continue
        stretches = [stretch for stretch in _drawn_together(run) if _is_two_sided(stretch, 1)]
        columns = [stretch for stretch in stretches if _is_drawn_by_column(stretch, len(stretches) == 1)]
        yield from columns or filter(_flows_on_both_sides, [_without_title(run)])


def _is_two_sided(run: Sequence[_Row], least: int) -> bool:
    return sum(bool(row.left) for row in run) >= least and sum(bool(row.right) for row in run) >= least


def _width_of_gutter(run: list[_Row]) -> float:
    left = max(row.left[-1].right for row in run if row.left)
    return min(row.right[0].left for row in run if row.right) - left


def _order(phrases: list[Line]) -> int:
    """When a side of a row is drawn. Its longest word decides, since marks may be drawn last of all."""
    return max(phrases[0].words[:3], key=lambda word: len(word.text)).order


def _drawn_together(run: list[_Row]) -> Iterator[list[_Row]]:
    """Cut a run wherever all that is above is drawn before all that is below."""
    orders = [[_order(side) for side in (row.left, row.right) if side] for row in run]
    latest_above = list(accumulate(map(max, orders), max))
    earliest_below = list(accumulate(map(min, reversed(orders)), min))[::-1]
    cuts = [index for index in range(1, len(run)) if latest_above[index - 1] < earliest_below[index]]
    for start, end in pairwise([0, *cuts, len(run)]):
        yield run[start:end]


def _is_drawn_by_column(run: list[_Row], is_alone: bool) -> bool:
    """The cells of a table's row are drawn one by one too, but other rows stand above and below it."""
    left = [row.left for row in run if row.left]
    right = [row.right for row in run if row.right]
    drawn = sorted([(_order(side), "left") for side in left] + [(_order(side), "right") for side in right])
    switches = sum(before[1] != after[1] for before, after in pairwise(drawn))
    if switches > max(1, min(len(left), len(right)) // 4):
        return False
    if is_alone and all(any(phrases[0].opens_with_bullet for phrases in side) for side in (left, right)):
        return True
    wordy = [sum(any(map(_is_wordy, phrases)) for phrases in side) for side in (left, right)]
    if min(wordy) >= 6 or (is_alone and min(wordy) >= 2):
        return True
    # A table that is drawn by column has its rows side by side.
    side_by_side = sum(bool(row.left and row.right) for row in run)
    is_tall = len(left) >= 8 or (is_alone and len(left) >= 3)
    return is_tall and max(wordy) >= 3 and side_by_side < 0.7 * len(run)


def _without_title(run: list[_Row]) -> list[_Row]:
    """A run without the short lines above and below the columns, which a gap or their size sets apart."""
    shared = [index for index, row in enumerate(run) if row.left and row.right]
    if not shared:
        return run
    lines = [(row.left or row.right)[0] for row in run]
    start, end = shared[0], shared[-1] + 1
    while start and lines[start].baseline - lines[start - 1].baseline < _PARAGRAPH_GAP * lines[start].size:
        start -= 1
    while end < len(run) and lines[end].size == lines[end - 1].size:
        if lines[end].baseline - lines[end - 1].baseline > 2 * _PARAGRAPH_GAP * lines[end].size:
            break
        end += 1
    return run[start:end]


def _flows_on_both_sides(run: list[_Row]) -> bool:
    """In a table of prose, the cells of a row begin together. The paragraphs of two columns seldom do."""
    left = {row.number: row.left[-1] for row in run if row.left}
    right = {row.number: row.right[0] for row in run if row.right}
    if not any(map(_is_prose, [*left.values(), *right.values()])):
        return False
    starts = []
    for side in (left, right):
        if len(side) < 2 or sum(map(_is_wordy, side.values())) < 0.6 * len(side):
            return False
        starts.append(_paragraph_starts(side))
        if len(starts[-1]) > 0.7 * (len(side) - 1):
            return False
    widths = sorted(max(phrase.right - phrase.left for phrase in side.values()) for side in (left, right))
    together = len(starts[0] & starts[1])
    is_in_step = together > 0 and together >= 0.6 * max(map(len, starts))
    has_header = bool(run[0].left and run[0].right) and not any(map(_is_wordy, run[0].left + run[0].right))
    is_balanced = widths[0] > (0.55 if together else 0.3) * widths[1]
    return is_balanced and not (is_in_step and (together >= 2 or has_header))


def _is_prose(phrase: Line) -> bool:
    return phrase.starts_in_lower_case or ends_sentence(phrase.text) or is_unspaced(phrase.text[0])


def _paragraph_starts(side: dict[int, Line]) -> set[int]:
    """The rows, after the first, in which a new paragraph or cell seems to begin."""
    margin = max(phrase.right for phrase in side.values())
    starts = set()
    for (_, above), (index, line) in pairwise(side.items()):
        had_room = above.right + line.words[0].right - line.left + 2 * line.size < margin
        after_gap = line.baseline - above.baseline > _PARAGRAPH_GAP * line.size
        if not line.starts_in_lower_case and (after_gap or had_room or ends_sentence(above.text)):
            starts.add(index)
    return starts
