"""Where a graph is kept: a SQLite file or a Neo4j server, behind one interface."""

import os
from pathlib import Path

from chunk_kg.store.base import Store
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath
from evigraph_common.limits import GRAPH_NAME_CHARACTERS

__all__ = ["DEFAULT_GROUP", "Store", "open_store"]

DEFAULT_GROUP = "default"
_DEFAULT_FILE = "chunk_kg.db"


def open_store(location: StrPath | None, group: str, *, create: bool) -> Store:
    """Open one group of a store as it is, with no migration.

    Args:
        location: A SQLite file or a Neo4j address. The default is `CHUNK_KG_STORE`, else `chunk_kg.db`.
        group: The group that every call is bound to.
        create: Whether to make a SQLite file that does not exist.

    Returns:
        The store, which the caller closes.

    Raises:
        InputError: If the location or the group's name cannot be used, or the file is of a newer version.
        ServiceError: If the server cannot be reached, or refuses the login.
    """
    if not group.strip() or len(group) > GRAPH_NAME_CHARACTERS or not group.isprintable():
        raise InputError(f"a group's name is 1 to {GRAPH_NAME_CHARACTERS:,} printable characters")
    address = os.fspath(location or os.environ.get("CHUNK_KG_STORE") or _DEFAULT_FILE)
    if "://" in address:
        from chunk_kg.store.neo4j import Neo4jStore

        return Neo4jStore(address, group)
    from chunk_kg.store.sqlite import SqliteStore

    return SqliteStore(str(Path(address).expanduser()), group, create=create)
