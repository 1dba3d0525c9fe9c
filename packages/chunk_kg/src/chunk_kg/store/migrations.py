"""Bringing a group to this release's format, in transactions that can each be interrupted and repeated.

Tables, columns and indexes need no migration: a store adds those that it lacks before it writes.
"""

import secrets
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from chunk_kg.store.base import Store
from chunk_kg.store.schema import GROUP, check_version
from evigraph_common.progress import track


class Migration(NamedTuple):
    """What takes a group to `version` from the one before. Until it ends, the group still reads as that one.

    Attributes:
        version: The format version that it ends in.
        pending: Finds the ids of what is left to convert, in batches that fit a transaction.
        convert: Converts a batch. Another process may have converted or removed some of it meanwhile.
        finish: Runs in the transaction that stamps the new version.
    """

    version: int
    pending: Callable[[Store], list[list[str]]]
    convert: Callable[[Store, list[str]], None]
    finish: Callable[[Store], None]


def group_version(store: Store) -> int | None:
    """Read the format version of a store's group.

    Args:
        store: An open store.

    Returns:
        The version, or None for a group that was never written.

    Raises:
        InputError: If the version is newer than this release's.
    """
    found = store.read(lambda: store.nodes(GROUP, [store.group_uuid], fields=["format_version"]))
    if not found or found[0]["format_version"] is None:
        return None
    return check_version(found[0]["format_version"], store.location)


def migrate(store: Store, migrations: Sequence[Migration]) -> None:
    """Run the migrations that a group lacks. Several processes may do so at once.

    Args:
        store: An open store, outside any transaction.
        migrations: One for each version after the first, in order.

    Raises:
        InputError: If the group is newer than this release.
        ServiceError: If the store cannot be written. What was converted so far is kept.
    """
    for migration in migrations:
        # An older release may add documents until the new version is stamped.
        while _is_due(store, migration):
            for batch in track(store.read(partial(migration.pending, store)), "Upgrading the store"):
                store.write(partial(_convert, store, migration, batch))
            store.write(partial(_stamp_if_done, store, migration))


def _is_due(store: Store, migration: Migration) -> bool:
    return group_version(store) == migration.version - 1


def _convert(store: Store, migration: Migration, batch: list[str]) -> None:
    if _is_due(store, migration):
        migration.convert(store, batch)


def _stamp_if_done(store: Store, migration: Migration) -> None:
    if _is_due(store, migration) and not migration.pending(store):
        migration.finish(store)
        stamp = {"format_version": migration.version, "revision": secrets.token_hex(8)}
        store.put_nodes(GROUP, [{"uuid": store.group_uuid, **stamp}])
