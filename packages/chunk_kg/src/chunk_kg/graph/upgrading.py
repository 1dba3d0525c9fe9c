"""The migrations of a group, from each format version to the next."""

import logging

from chunk_kg.graph.fact_migration import TO_VERSION_3
from chunk_kg.graph.name_migration import TO_VERSION_2
from chunk_kg.graph.term_migration import TO_VERSION_5
from chunk_kg.store import Store
from chunk_kg.store.migrations import Migration, migrate
from evigraph_common.errors import ServiceError

logger = logging.getLogger(__name__)

# An older group does not say which revision made its vectors. Its next document records the one in use.
TO_VERSION_4 = Migration(4, lambda store: [], lambda store, batch: None, lambda store: None)

MIGRATIONS: tuple[Migration, ...] = (TO_VERSION_2, TO_VERSION_3, TO_VERSION_4, TO_VERSION_5)


def upgrade(store: Store) -> None:
    """Bring the group to this release's format. One that cannot be written stays readable as it is."""
    try:
        migrate(store, MIGRATIONS)
    except ServiceError as error:
        logger.warning("Group %r is read in its older format, and takes no changes: %s", store.group, error)
