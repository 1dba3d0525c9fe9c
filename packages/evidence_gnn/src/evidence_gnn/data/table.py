"""A user's table, with checks whose errors name the file, the line and the value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import polars as pl

from evidence_gnn.data.arrays import PAD, Floats, Ints
from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath, parse_json
from evigraph_common.ids import MISSING, IdRegistry
from evigraph_common.tables import LINE, read_table

_LIST_COLUMNS = {"sentences", "pages", "offsets", "examples"}
_FLAGS = {"1": 1, "0": 0, "true": 1, "false": 0, "yes": 1, "no": 0}
_TICKS = {"y": 1, "n": 0, "x": 1, "✓": 1, "✔": 1}


@dataclass(frozen=True)
class Table:
    path: Path
    frame: pl.DataFrame

    @classmethod
    def read(
        cls,
        path: StrPath,
        required: Sequence[str],
        optional: Sequence[str] = (),
        *,
        header: Sequence[str] = (),
    ) -> Self:
        """Every cell of a `required` column must be filled; a column in `header` need only exist."""
        table = cls(Path(path), read_table(path, [*required, *header], optional))
        for name in {*required, *optional, *header} - _LIST_COLUMNS:
            if table[name].dtype != pl.String:
                raise InputError(f"the column {name!r} holds lists; give each value a row of its own", path)
        for name in required:
            table.refuse(table[name].is_null(), f"has no {name}")
        return table

    def __len__(self) -> int:
        return self.frame.height

    def __contains__(self, name: str) -> bool:
        return name in self.frame.columns

    def __getitem__(self, name: str) -> pl.Series:
        """An absent column is empty throughout."""
        return self.frame[name] if name in self else pl.Series(name, [None] * len(self), pl.String)

    def with_column(self, name: str, values: Sequence[str | None] | pl.Series) -> Self:
        return replace(self, frame=self.frame.with_columns(pl.Series(name, values, pl.String)))

    def where(self, kept: pl.Series) -> Self:
        return replace(self, frame=self.frame.filter(kept))

    def line(self, row: int) -> int:
        return int(self.frame[LINE][int(row)])

    def refuse(self, faulty: Any, cause: str, *columns: str) -> None:
        """Raise for the first row that the mask `faulty` marks. Its `columns` fill the `{}` in `cause`."""
        rows = pl.Series(faulty, dtype=pl.Boolean).arg_true()
        if len(rows):
            more = f" (and {len(rows) - 1:,} more rows)" if len(rows) > 1 else ""
            values = (preview([self[name][rows[0]]]) for name in columns)
            raise InputError(cause.format(*values) + more, self.path, self.line(rows[0]))

    def refuse_repeats(self, *columns: str) -> None:
        repeated = ~self.frame.select(pl.struct(columns).is_first_distinct()).to_series()
        self.refuse(repeated, "repeats " + ", ".join(f"{name} {{}}" for name in columns), *columns)

    def places(self, name: str, known: Sequence[str]) -> Ints:
        """The place of each of the column's ids in `known`."""
        places = IdRegistry(known).find(self[name])
        self.refuse(places == MISSING, f"names the unknown {name} {{}}", name)
        return places

    def numbers(self, name: str) -> Floats:
        values = self[name].str.replace("−", "-").cast(pl.Float64, strict=False)
        cause = f"{name} {{}} is not a finite number with a decimal point"
        self.refuse(~values.is_finite().fill_null(False), cause, name)
        return values.to_numpy()

    def indices(self, name: str) -> Ints:
        """Whole numbers from 0, and `PAD` for an empty cell. Spreadsheets and pandas may write 3 as 3.0."""
        values = self[name].str.replace(r"[.,]0+$", "").cast(pl.UInt32, strict=False)
        self.refuse(
            values.is_null() & self[name].is_not_null(), f"{name} {{}} is not a whole number from 0", name
        )
        return values.cast(pl.Int64).fill_null(PAD).to_numpy()

    def choices(self, name: str, meanings: dict[str, int], empty: int) -> Ints:
        """What each word of the column means, in any letter case."""
        words = self[name].str.to_lowercase().str.replace(r"[.,]0+$", "")
        values = words.replace_strict(meanings, default=None, return_dtype=pl.Int64)
        self.refuse(
            values.is_null() & words.is_not_null(), f"{name} {{}} is none of {', '.join(meanings)}", name
        )
        return values.fill_null(empty).to_numpy()

    def flags(self, name: str) -> Ints:
        """1, 0, or `PAD` for an empty cell."""
        return self.choices(name, _FLAGS, PAD)

    def ticks(self, name: str) -> Ints:
        """As `flags`, for a column in which a person ticks rows off."""
        return self.choices(name, _FLAGS | _TICKS, PAD)

    def lists(self, name: str) -> list[list[str] | None]:
        """A column of lists, which flat formats hold as JSON."""
        if self[name].dtype != pl.String:
            return self[name].to_list()
        return [text and self._parse_list(name, text, row) for row, text in enumerate(self[name])]

    def _parse_list(self, name: str, text: str, row: int) -> list[str]:
        items = parse_json(text, self.path, self.line(row)) if text.startswith("[") else None
        if items is None or not all(isinstance(item, str | int) for item in items):
            raise InputError(f'{name} must be a list such as ["One.", "Two."]', self.path, self.line(row))
        return [str(item) for item in items]
