"""Three levels of id: external (any string), global (a row of a registry), local (a row of one subgraph)."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from evigraph_common.errors import InputError, preview
from evigraph_common.files import StrPath
from evigraph_common.outputs import atomic_file
from evigraph_common.saved import Format

MISSING = -1

_FORMAT = Format("id-registry", 1)

IdArray = NDArray[np.int64]


def _as_series(names: Iterable[str]) -> pl.Series:
    if isinstance(names, pl.Series):
        return names.cast(pl.String).alias("id")
    return pl.Series("id", list(names), pl.String)


def _checked(ids: ArrayLike, size: int, level: str) -> IdArray:
    array = np.asarray(ids, dtype=np.int64)
    outside = array[(array < 0) | (array >= size)]
    if outside.size:
        raise InputError(f"{level} id {preview(np.unique(outside).tolist())} is outside 0 to {size - 1}")
    return array


class IdRegistry:
    """External ids in a fixed order, where a name's position is its global id.

    A name that stands twice shifts no id: both positions give the name, and the name gives the first.

    Args:
        names: The external ids, in the order of their global ids.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.names = _as_series(names)

    @classmethod
    def from_mentions(cls, names: Iterable[str]) -> Self:
        """Number the distinct names in first-seen order.

        Args:
            names: External ids, with any repeats.

        Returns:
            A registry in which each name stands once.
        """
        return cls(_as_series(names).unique(maintain_order=True))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def pad_id(self) -> int:
        """The id that fills a batch's unused places: one past the last global id."""
        return len(self)

    @cached_property
    def _sorted(self) -> tuple[pl.Series, IdArray]:
        rows = self.names.to_frame().with_row_index("row").sort("id", maintain_order=True)
        return rows["id"], rows["row"].to_numpy().astype(np.int64)

    def find(self, names: Iterable[str]) -> IdArray:
        """Look names up, in O(m log n) after one sort.

        Args:
            names: External ids.

        Returns:
            The global id of each name, or -1 for one that is unknown.
        """
        wanted = _as_series(names)
        if not len(self) or not len(wanted):
            return np.full(len(wanted), MISSING, dtype=np.int64)
        ordered, rows = self._sorted
        at = np.minimum(ordered.search_sorted(wanted, side="left").to_numpy(), len(self) - 1)
        return np.where(ordered.gather(at).eq_missing(wanted).to_numpy(), rows[at], MISSING)

    def to_global(self, names: Iterable[str]) -> IdArray:
        """Look up names that must all be known.

        Args:
            names: External ids.

        Returns:
            The global id of each name.

        Raises:
            InputError: A name is unknown.
        """
        wanted = _as_series(names)
        ids = self.find(wanted)
        if (ids == MISSING).any():
            raise InputError(
                f"unknown id {preview(wanted.filter(ids == MISSING).unique(maintain_order=True))}"
            )
        return ids

    def to_external(self, ids: ArrayLike) -> list[str]:
        """Turn global ids back into names.

        Args:
            ids: Global ids, in any shape.

        Returns:
            Their names, as a flat list.

        Raises:
            InputError: An id is outside the registry.
        """
        return self.names.gather(_checked(ids, len(self), "global").ravel()).to_list()

    def duplicates(self) -> dict[str, list[int]]:
        """Find the names that stand more than once.

        Returns:
            Each such name, with its global ids.
        """
        rows = self.names.to_frame().with_row_index("row").filter(pl.col("id").is_duplicated())
        return dict(rows.group_by("id", maintain_order=True).agg("row").iter_rows())

    def save(self, path: StrPath) -> None:
        """Write the registry, whole or not at all.

        Args:
            path: The Parquet file to write.
        """
        with atomic_file(path) as temporary:
            stamp = {"format": _FORMAT.name, "format_version": str(_FORMAT.version)}
            self.names.to_frame().write_parquet(
                temporary, compression="lz4", statistics=False, metadata=stamp
            )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a registry.

        Args:
            path: A file that `save` wrote.

        Returns:
            The registry, with the same ids.

        Raises:
            InputError: The file is damaged, of another format or from a later release.
        """
        try:
            with open(path, "rb") as stream:  # noqa: PTH123  Given a name, polars would expand it as a glob.
                _FORMAT.check(pl.read_parquet_metadata(stream), path)
                stream.seek(0)
                return cls(pl.read_parquet(stream)["id"])
        except (OSError, pl.exceptions.PolarsError) as error:
            raise InputError(f"is not a readable id registry ({error})", path) from error


class LocalIds:
    """One subgraph's ids: its distinct global ids, numbered from 0 in first-seen order.

    Args:
        global_ids: The subgraph's global ids, in any shape and with any repeats.
    """

    def __init__(self, global_ids: ArrayLike) -> None:
        mentions = np.asarray(global_ids, dtype=np.int64).ravel()
        self._ascending, first = np.unique(mentions, return_index=True)
        order = np.argsort(first)
        self.global_ids: IdArray = self._ascending[order]
        self._local_of_ascending = np.empty_like(order)
        self._local_of_ascending[order] = np.arange(len(order))

    def __len__(self) -> int:
        return len(self.global_ids)

    def find(self, global_ids: ArrayLike) -> IdArray:
        """Look global ids up in the subgraph.

        Args:
            global_ids: Global ids, in any shape.

        Returns:
            The local id of each, or -1 for one outside the subgraph, in the shape given.
        """
        wanted = np.asarray(global_ids, dtype=np.int64)
        if not len(self):
            return np.full(wanted.shape, MISSING, dtype=np.int64)
        at = np.minimum(np.searchsorted(self._ascending, wanted), len(self) - 1)
        return np.where(self._ascending[at] == wanted, self._local_of_ascending[at], MISSING)

    def to_local(self, global_ids: ArrayLike) -> IdArray:
        """Look up global ids that must all be in the subgraph.

        Args:
            global_ids: Global ids, in any shape.

        Returns:
            The local id of each, in the shape given.

        Raises:
            InputError: An id is not in the subgraph.
        """
        local = self.find(global_ids)
        if (local == MISSING).any():
            absent = np.unique(np.asarray(global_ids)[local == MISSING]).tolist()
            raise InputError(f"global id {preview(absent)} is not in the subgraph")
        return local

    def to_global(self, local_ids: ArrayLike) -> IdArray:
        """Turn local ids back into global ones.

        Args:
            local_ids: Local ids, in any shape.

        Returns:
            The global id of each, in the shape given.

        Raises:
            InputError: An id is outside the subgraph.
        """
        return self.global_ids[_checked(local_ids, len(self), "local")]
