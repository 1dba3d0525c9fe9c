"""The embedded store: one SQLite file, with a table for each label and each route."""

import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chunk_kg.records.period import ALWAYS, Period
from chunk_kg.store.base import End, Store, T, batches
from chunk_kg.store.schema import CHUNK, STORE_FORMAT, Edge, Label, Node, Route, check_version
from chunk_kg.store.sqlite_files import FileState, file_state, why_not_opened, write_obstacle
from chunk_kg.store.sqlite_schema import APPLICATION_ID, complete_schema, stored_columns
from chunk_kg.store.sqlite_words import WordIndex
from evigraph_common.errors import InputError, ServiceError

IN_MEMORY = ":memory:"

_LOCK_SECONDS = 600
_CACHE_KIB = 128 * 1024
_VALUES_PER_QUERY = 900
_PRIMARY_CODE = 0xFF


def _columns(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _marks(count: int) -> str:
    return ", ".join("?" * count)


class SqliteStore(Store):
    def __init__(self, path: str, group: str, *, create: bool) -> None:
        super().__init__(path, group)
        self._has_written = False
        self._file = None if path == IN_MEMORY else Path(path).resolve()
        if self._file is not None and not self._file.is_file():
            if self._file.is_dir():
                raise InputError("is a folder, and a store is a file", path)
            if not create:
                raise InputError("no such store; `chunk-kg ingest` makes one", path)
            self._file.parent.mkdir(parents=True, exist_ok=True)
        self._connect()

    def _connect(self) -> None:
        """A store that cannot be written is read with no locks, unless a log has to be read too.

        Locks need files beside it. A read-only folder refuses them, and beside a read-only file they would
        stay behind, read-only too, and stop its next writer.
        """
        file, address = self._file, IN_MEMORY
        self._unlocked_state: FileState | None = None
        if file is not None:
            address = file.as_uri()
            if file.exists() and write_obstacle(file) and not (state := file_state(file)).has_log:
                address, self._unlocked_state = f"{address}?mode=ro&immutable=1", state
        with self._explained():
            self._connection = sqlite3.connect(
                address, uri=True, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._words = WordIndex(self._connection, self.group)
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise

    def _reconnect(self) -> None:
        """If it fails, the next read tries again."""
        earlier = self._connection, self._words, self._unlocked_state
        try:
            self._connect()
        except BaseException:
            self._connection, self._words, self._unlocked_state = earlier
            raise
        earlier[0].close()

    def _was_changed_behind(self) -> bool:
        """Whether another user has written to a file that is read with no locks."""
        try:
            return self._file is not None and self._unlocked_state != file_state(self._file)
        except FileNotFoundError:  # What is open stays readable, as a locked store does when it is deleted.
            return False

    def _prepare(self) -> None:
        self._connection.execute("PRAGMA foreign_keys = ON")
        self._connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        if self._is_blank():
            self._use_write_ahead_log()
            self._transact("BEGIN IMMEDIATE", self._create_tables)
        if self._value("PRAGMA application_id") != APPLICATION_ID:
            raise InputError("is another program's SQLite database, not a chunk-kg store", self.location)
        check_version(self._value("PRAGMA user_version"), self.location)

    def _is_outdated(self) -> bool:
        return check_version(self._value("PRAGMA user_version"), self.location) < STORE_FORMAT.version

    def _use_write_ahead_log(self) -> None:
        # SQLite does not wait for this lock, which two first writers can want at once.
        deadline = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _is_blank(self) -> bool:
        return not self._value("SELECT count(*) FROM sqlite_schema")

    def _create_tables(self) -> None:
        if self._is_blank():
            self._has_written = True
            complete_schema(self._connection)

    def _value(self, query: str, parameters: Sequence[object] = ()) -> Any:
        return self._connection.execute(query, parameters).fetchone()[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object[:80]!r} is not valid Unicode text") from error
        except sqlite3.OperationalError as error:
            raise ServiceError(f"{self.location}: {self._cause_of(error)}") from error
        except sqlite3.DatabaseError as error:
            if type(error) is not sqlite3.DatabaseError:
                raise
            raise InputError(f"is damaged, or not a chunk-kg store ({error})", self.location) from error

    def _cause_of(self, error: sqlite3.OperationalError) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
        if self._file and code == sqlite3.SQLITE_READONLY and (cause := write_obstacle(self._file)):
            return f"cannot be written: {cause}"
        if self._file and code == sqlite3.SQLITE_CANTOPEN and (cause := why_not_opened(self._file)):
            return f"cannot be opened: {cause}"
        return str(error)

    def _transact(self, begin: str, work: Callable[[], T]) -> T:
        with self._turn, self._explained():
            if self._connection.in_transaction:
                return work()
            with self._connection:
                self._connection.execute(begin)
                self._has_written = False
                result = work()
                if not self._has_written:  # SQLite refuses to commit a read that met damage, as `verify` may.
                    self._connection.rollback()
                return result

    def read(self, work: Callable[[], T]) -> T:
        with self._turn:
            while self._unlocked_state is not None and not self._connection.in_transaction:
                if self._was_changed_behind():
                    self._reconnect()
                    continue
                try:
                    result = self._transact("BEGIN", work)
                    if not self._was_changed_behind():
                        return result
                except Exception:  # Pages of two states can go wrong in any way.
                    if not self._was_changed_behind():
                        raise
            return self._transact("BEGIN", work)

    def write(self, work: Callable[[], T]) -> T:
        def in_current_schema() -> T:
            self._has_written = True
            if self._is_outdated():
                complete_schema(self._connection)
            return work()

        return self._transact("BEGIN IMMEDIATE", in_current_schema)

    def put_nodes(self, label: Label, nodes: Sequence[Node]) -> None:
        if not nodes:
            return
        names = list(nodes[0])
        changes = ", ".join(f"`{name}` = excluded.`{name}`" for name in names if name != "uuid")
        searchable = [node["uuid"] for node in nodes] if label == CHUNK and "terms" in names else []
        for batch in batches(searchable, _VALUES_PER_QUERY):
            self._words.remove(batch)
        self._connection.executemany(
            f"INSERT INTO {label.name} (group_id, {_columns(names)}) VALUES ({_marks(len(names) + 1)}) "
            f"ON CONFLICT (uuid) DO UPDATE SET {changes} WHERE group_id = excluded.group_id",
            ([self.group, *(node[name] for name in names)] for node in nodes),
        )
        for batch in batches(searchable, _VALUES_PER_QUERY):
            self._words.add(batch)

    def delete_nodes(self, label: Label, uuids: Collection[str]) -> None:
        if label == CHUNK:
            for batch in batches(uuids, _VALUES_PER_QUERY):
                self._words.remove(batch)
        self._connection.executemany(
            f"DELETE FROM {label.name} WHERE uuid = ? AND group_id = ?",
            ((uuid, self.group) for uuid in uuids),
        )

    def put_edges(self, route: Route, edges: Sequence[Edge]) -> None:
        self._connection.executemany(
            f"INSERT INTO {route.name} ({_columns(Edge._fields)}, group_id) "
            f"VALUES (?, ?, ?, coalesce(?, ''), {_marks(len(Edge._fields[4:]))}, ?)",
            ((*edge, self.group) for edge in edges),
        )

    def delete_edges(self, route: Route, edges: Sequence[Edge]) -> None:
        self._connection.executemany(
            f"DELETE FROM {route.name} "
            "WHERE source = ? AND target = ? AND type = ? AND fact_uuid = coalesce(?, '') AND group_id = ?",
            ((*edge[:4], self.group) for edge in edges),
        )

    def _rows(
        self, query: str, parameters: Sequence[object], column: str, values: Collection[str] | None
    ) -> Iterator[tuple[Any, ...]]:
        if values is None:
            yield from self._connection.execute(query, parameters)
            return
        for batch in batches(set(values), _VALUES_PER_QUERY):
            narrowed = f"{query} AND `{column}` IN ({_marks(len(batch))})"
            yield from self._connection.execute(narrowed, [*parameters, *batch])

    def nodes(
        self,
        label: Label,
        values: Collection[str] | None = None,
        *,
        by: str = "uuid",
        fields: Sequence[str] | None = None,
        period: Period = ALWAYS,
    ) -> list[Node]:
        fields = fields or label.fields()
        # A leading + keeps the planner, which has no statistics, from choosing that column's index.
        group = "+group_id" if values is not None and by == "uuid" else "group_id"
        query = f"SELECT {self._selected(label, fields)} FROM {label.name} WHERE {group} = ?"
        if period:
            query += f" AND {'' if values is None else '+'}valid_at BETWEEN ? AND ?"
        rows = self._rows(query, [self.group, *(period.bounds if period else ())], by, values)
        return [dict(zip(fields, row, strict=True)) for row in rows]

    def _selected(self, kind: Label | Route, fields: Sequence[str]) -> str:
        """A column that an older file lacks reads as null, as a missing property does in Neo4j."""
        present = stored_columns(self._connection, kind) if self._is_outdated() else fields
        return ", ".join(f"`{name}`" if name in present else "NULL" for name in fields)

    def edges(self, route: Route, uuids: Collection[str] | None = None, *, at: End = "source") -> list[Edge]:
        columns = f"source, target, type, nullif(fact_uuid, ''), {self._selected(route, Edge._fields[4:])}"
        query = f"SELECT {columns} FROM {route.name} WHERE group_id = ?"
        return [Edge(*row) for row in self._rows(query, [self.group], at, uuids)]

    def count(self, kind: Label | Route) -> int:
        return int(self._value(f"SELECT count(*) FROM {kind.name} WHERE group_id = ?", [self.group]))

    def count_arriving(self, route: Route, targets: Collection[str]) -> dict[str, int]:
        counts: dict[str, int] = {}
        for batch in batches(set(targets), _VALUES_PER_QUERY):
            query = f"SELECT target, count(*) FROM {route.name} WHERE target IN ({_marks(len(batch))})"
            counts.update(self._connection.execute(f"{query} GROUP BY target", batch))
        return counts

    def match_words(self, phrases: Sequence[str], limit: int, period: Period) -> list[tuple[str, float]]:
        return self._words.match(phrases, limit, period)

    def word_index_fault(self) -> str | None:
        return self._words.fault()

    def rebuild_word_index(self) -> None:
        self._words.rebuild()

    def is_intact(self) -> bool:
        """Whether every page of the file is in order. It reads them all."""
        if self._file and self._file.stat().st_size % self.read(lambda: self._value("PRAGMA page_size")):
            return False  # SQLite reads the end of a last page that is cut short as zeros.
        return bool(self.read(lambda: self._value("PRAGMA quick_check(1)") == "ok"))

    def count_stray_edges(self) -> int:
        return 0  # Only routes have tables.

    def holds_v1(self) -> bool:
        return False  # V1 knew only Neo4j.

    def close(self) -> None:
        self._connection.close()
