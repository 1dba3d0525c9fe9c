"""Which row of a table is its header, and what its columns are called."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from evigraph_common import limits
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.tables.delimited import Row
from evigraph_common.text.names import column_key

LINE = "_line"

HeaderTest = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Wanted:
    """The columns that a reader looks for. `test` knows a header whose columns may have several names."""

    required: Sequence[str]
    optional: Sequence[str]
    test: HeaderTest | None = None

    def spellings(self) -> dict[str, str]:
        """The wanted names by their `column_key`."""
        return {column_key(name): name for name in (*self.required, *self.optional)}

    def is_header(self, cells: Sequence[str]) -> bool:
        return not _missing(cells, self.required) and (self.test is None or self.test(cells))

    def names_in(self, cells: Sequence[str]) -> int:
        """How many wanted names a row has. A required one outweighs all the others."""
        keys = set(map(column_key, cells))
        required = sum(column_key(name) in keys for name in self.required)
        return required * (len(self.optional) + 1) + sum(column_key(name) in keys for name in self.optional)

    def fit(self, cells: Sequence[str]) -> tuple[bool, int, int]:
        """How much a row looks like the header: it has the wanted names or, short of that, most cells."""
        is_header = self.is_header(cells)
        is_sure = is_header and bool(self.required or self.test)
        return is_header, self.names_in(cells), 0 if is_sure else count_filled(cells)

    def find_header(self, top: Sequence[Row], path: StrPath) -> Row:
        if not top:
            raise InputError("is empty", path)
        at = max(range(len(top)), key=lambda i: self.fit(top[i][1]))
        if not self.required and not (self.test and self.test(top[at][1])):
            # With no name to go by, only a one-cell title may stand above the header.
            at = min(at, next((i for i, (_, cells) in enumerate(top) if count_filled(cells) > 1), at))
        return top[at]

    def column_names(self, header: Sequence[str], path: StrPath, line: int | None = None) -> list[str]:
        """The wanted columns by the names asked for, and the others by their own."""
        if len(header) > limits.TABLE_COLUMNS:
            raise InputError(f"has more than the limit of {limits.TABLE_COLUMNS:,} columns", path, line)
        if missing := _missing(header, self.required):
            found = preview([name for name in header if name.strip()], 10) or "none"
            raise InputError(f"has no column {preview(missing)}; its columns are {found}", path, line)
        wanted = self.spellings()
        names = [
            wanted.get(column_key(name), name.strip() or f"column {i + 1}") for i, name in enumerate(header)
        ]
        seen = {LINE}
        for name in names:
            if name in seen:
                raise InputError(f"has the column {name!r} twice", path, line)
            seen.add(name)
        return names


def count_filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _missing(names: Iterable[str], required: Sequence[str]) -> list[str]:
    present = set(map(column_key, names))
    return [name for name in required if column_key(name) not in present]
