"""The tables of a SQLite store: one for each label and each route."""

import sqlite3

from chunk_kg.store.schema import LABELS, ROUTES, STORE_FORMAT, Edge, Label, Route

APPLICATION_ID = int.from_bytes(b"ChKG")


def stored_columns(connection: sqlite3.Connection, kind: Label | Route) -> set[str]:
    """The columns that a label's or a route's table has in this file."""
    return {row[0] for row in connection.execute("SELECT name FROM pragma_table_info(?)", [kind.name])}


def complete_schema(connection: sqlite3.Connection) -> None:
    """Add the tables, columns and indexes that the file lacks, and stamp it. Call it in a transaction."""
    for label in LABELS:
        _complete_label(connection, label)
    for route in ROUTES:
        _complete_route(connection, route)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {STORE_FORMAT.version}")


def _complete_label(connection: sqlite3.Connection, label: Label) -> None:
    table = label.name
    connection.execute(
        f"CREATE TABLE IF NOT EXISTS {table} "
        "(id INTEGER PRIMARY KEY, uuid NOT NULL UNIQUE, group_id NOT NULL)"
    )
    present = stored_columns(connection, label)
    for name in label.properties:
        if name not in present:
            # Columns have no type, so that SQLite never turns a name such as 007 into a number.
            connection.execute(f"ALTER TABLE {table} ADD COLUMN `{name}`")
    connection.execute(f"CREATE INDEX IF NOT EXISTS {table}_group ON {table} (group_id)")
    for name in label.indexed:
        connection.execute(f"CREATE INDEX IF NOT EXISTS {table}_{name} ON {table} (group_id, `{name}`)")


def _complete_route(connection: sqlite3.Connection, route: Route) -> None:
    connection.execute(
        f"CREATE TABLE IF NOT EXISTS {route.name} ("
        f"source REFERENCES {route.source.name} (uuid) ON DELETE CASCADE, "
        f"target REFERENCES {route.target.name} (uuid) ON DELETE CASCADE, "
        "type, fact_uuid, confidence, valid_at, kind, reasoning, group_id NOT NULL, "
        "PRIMARY KEY (source, target, type, fact_uuid)) WITHOUT ROWID"
    )
    present = stored_columns(connection, route)
    for name in Edge._fields:
        if name not in present:
            connection.execute(f"ALTER TABLE {route.name} ADD COLUMN `{name}`")
    connection.execute(f"CREATE INDEX IF NOT EXISTS {route.name}_target ON {route.name} (target)")
