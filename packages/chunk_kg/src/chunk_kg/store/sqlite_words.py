"""The word index of one group in a SQLite store: an FTS5 table over its chunks' `terms`."""

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import suppress

from chunk_kg.records.documents import digest
from chunk_kg.records.period import Period
from chunk_kg.store.schema import CHUNK

_EXPECTED = "expected_words"


class WordIndex:
    """A table for each group keeps one tenant's words out of another's scores."""

    def __init__(self, connection: sqlite3.Connection, group: str) -> None:
        self._connection = connection
        self._group = group
        self._table = f"words_2_{digest(group)}"
        self._table_of_earlier_formats = f"words_{digest(group)}"

    def add(self, uuids: Collection[str]) -> None:
        """Call it after these chunks are written."""
        self._change(uuids, None)

    def remove(self, uuids: Collection[str]) -> None:
        """Call it before these chunks are written or deleted: the table must be told the terms it had."""
        if not self._exists():
            self._create("main", self._table)
        self._change(uuids, "delete")

    def rebuild(self) -> None:
        self._connection.execute(f"DROP TABLE IF EXISTS {self._table}")
        self._create("main", self._table)
        with suppress(sqlite3.DatabaseError):  # A damaged one cannot be dropped, and is never read again.
            self._connection.execute(f"DROP TABLE IF EXISTS {self._table_of_earlier_formats}")

    def match(self, phrases: Sequence[str], limit: int, period: Period) -> list[tuple[str, float]]:
        if not self._exists():
            return []
        table = self._table
        return self._connection.execute(
            f"SELECT uuid, -bm25({table}) AS score FROM {table} "
            f"CROSS JOIN {CHUNK.name} ON id = {table}.rowid WHERE {table} MATCH ? "
            f"{'AND valid_at BETWEEN ? AND ?' if period else ''} ORDER BY score DESC, uuid LIMIT ?",
            [" OR ".join(map(_quoted, phrases)), *(period.bounds if period else ()), limit],
        ).fetchall()

    def fault(self) -> str | None:
        """Every term must find and score as in a new index. FTS5's own check sees no chunk, and writes."""
        self._connection.execute("SAVEPOINT audit")
        try:
            self._create("temp", _EXPECTED)
            return self._difference()
        finally:
            if self._connection.in_transaction:
                self._connection.execute("ROLLBACK TO audit")
                self._connection.execute("RELEASE audit")

    def _difference(self) -> str | None:
        expected = self._vocabulary("temp", _EXPECTED)
        if not self._exists():
            return "is missing" if expected else None
        try:
            for term in sorted(expected | self._vocabulary("main", self._table)):
                if self._scores(self._table, term) != self._scores(_EXPECTED, term):
                    return f"is out of step with its chunks (first at {term!r})"
        except sqlite3.DatabaseError as error:
            return f"is damaged ({error})"
        return None

    def _vocabulary(self, database: str, table: str) -> set[str]:
        self._connection.execute(
            f"CREATE VIRTUAL TABLE temp.{table}_terms USING fts5vocab({database}, {table}, row)"
        )
        return {term for (term,) in self._connection.execute(f"SELECT term FROM {table}_terms") if term}

    def _scores(self, table: str, term: str) -> list[tuple[int, float]]:
        query = f"SELECT rowid, bm25({table}) FROM {table} WHERE {table} MATCH ?"
        return self._connection.execute(query, [_quoted(term)]).fetchall()

    def _exists(self) -> bool:
        query = "SELECT 1 FROM sqlite_schema WHERE name = ?"
        return bool(self._connection.execute(query, [self._table]).fetchall())

    def _create(self, database: str, table: str) -> None:
        # Terms hold no ASCII but letters and digits, so this tokenizer only splits them at the spaces.
        self._connection.execute(
            f"CREATE VIRTUAL TABLE {database}.{table} USING fts5 (terms, content = '', tokenize = 'ascii')"
        )
        self._connection.execute(
            f"INSERT INTO {table} (rowid, terms) SELECT id, terms FROM {CHUNK.name} "
            "WHERE group_id = ? AND terms IS NOT NULL ORDER BY id",
            [self._group],
        )

    def _change(self, uuids: Collection[str], command: str | None) -> None:
        self._connection.execute(
            f"INSERT INTO {self._table} ({self._table}, rowid, terms) SELECT ?, id, terms FROM {CHUNK.name} "
            "WHERE +group_id = ? AND terms IS NOT NULL "
            f"AND uuid IN ({', '.join('?' * len(uuids))}) ORDER BY id",
            [command, self._group, *uuids],
        )


def _quoted(phrase: str) -> str:
    return '"' + phrase.replace('"', '""') + '"'
