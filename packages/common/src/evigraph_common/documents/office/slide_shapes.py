"""A slide's shapes: what each is for, and the order in which they are read."""

from collections.abc import Iterator

from evigraph_common.documents.archive import Xml, attribute, flag, number

TITLES = ("title", "ctrTitle")

_SHAPES = "sp | grpSp | graphicFrame | AlternateContent/Choice/*"
_SAME_LINE = 228_600  # A quarter of an inch, in Office's units.

Places = dict[str, tuple[int, int]]
"""The top and left of a layout's placeholders, by their index."""


def _placeholder(shape: Xml) -> Xml | None:
    return shape.find("*/nvPr/ph")


def role_of(shape: Xml) -> str:
    """What a placeholder is for, such as `title` or `body`; "" for any other shape."""
    placeholder = _placeholder(shape)
    return "" if placeholder is None else attribute(placeholder, "type", "body")


def _corner(shape: Xml) -> tuple[int, int] | None:
    offsets = shape.xpath("xfrm/off | */xfrm/off")
    return (number(offsets[0], "y"), number(offsets[0], "x")) if offsets else None


def layout_places(layout: Xml) -> Places:
    """Where a slide's layout puts its placeholders."""
    places = {}
    for shape in layout.iter("sp"):
        if role_of(shape) and (corner := _corner(shape)):
            places[attribute(_placeholder(shape), "idx")] = corner
    return places


def in_reading_order(group: Xml, places: Places) -> Iterator[Xml]:
    """The title first, and then the other shapes from the top."""

    def corner(shape: Xml) -> tuple[int, int]:
        return _corner(shape) or places.get(attribute(_placeholder(shape), "idx"), (0, 0))

    shapes = [shape for shape in group.xpath(_SHAPES) if not flag(shape.find("*/cNvPr"), "hidden")]
    yield from (shape for shape in shapes if role_of(shape) in TITLES)
    lines: list[list[Xml]] = []
    for shape in sorted((shape for shape in shapes if role_of(shape) not in TITLES), key=corner):
        if not lines or corner(shape)[0] - corner(lines[-1][0])[0] > _SAME_LINE:
            lines.append([])
        lines[-1].append(shape)
    bands: list[list[list[Xml]]] = []
    for line in lines:
        if not bands or len(line) != len(bands[-1][0]):
            bands.append([])
        bands[-1].append(sorted(line, key=lambda shape: corner(shape)[1]))
    for band in bands:
        # Two even lines are columns, each a name over its text. More lines are the rows of a grid.
        for run in band if len(band) > 2 else zip(*band, strict=True):
            for shape in run:
                yield from in_reading_order(shape, places) if shape.tag == "grpSp" else [shape]
