"""A group's own record: its format version, encoder and ontology."""

import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING

from chunk_kg.store import Store
from chunk_kg.store.base import T
from chunk_kg.store.schema import GROUP, STORE_FORMAT, Node, check_version
from evigraph_common.errors import InputError

if TYPE_CHECKING:
    from chunk_kg.ontology import Ontology


def read_group(store: Store, *fields: str) -> Node:
    """The record's small properties and `fields`; all are None for a group that was never written."""
    names = (*GROUP.fields(), *fields)
    found = store.read(lambda: store.nodes(GROUP, [store.group_uuid], fields=names))
    record = found[0] if found else dict.fromkeys(names)
    if record["format_version"] is not None:
        check_version(record["format_version"], store.location)
    return record


def read_ontology(store: Store) -> "Ontology":
    """The user's own where the group was given one, else the built-in one."""
    from chunk_kg.ontology import Ontology, load_ontology

    record = read_group(store, "ontology")
    return Ontology.model_validate_json(record["ontology"]) if record["own_ontology"] else load_ontology()


def set_group(store: Store, **properties: object) -> None:
    store.put_nodes(GROUP, [{"uuid": store.group_uuid, **properties}])


def change(store: Store, work: Callable[[], T]) -> T:
    """Run `work` as one transaction. The new revision tells readers that what they cached is stale."""

    def stamped() -> T:
        version = read_group(store)["format_version"]
        if version not in (None, STORE_FORMAT.version):
            raise InputError(
                f"group {store.group!r} has format version {version} and takes no changes; "
                "opening it with the right to write upgrades it",
                store.location,
            )
        set_group(store, format_version=STORE_FORMAT.version, revision=secrets.token_hex(8))
        return work()

    return store.write(stamped)


def check_encoder(store: Store, encoder: str | None, revision: str | None = None) -> None:
    """Refuse vectors that could not be compared with the group's."""
    record = read_group(store)
    if record["next_encoder"]:
        raise InputError(
            f"group {store.group!r} is partly embedded with {record['next_encoder']!r}; "
            "run `chunk-kg reembed` again to finish"
        )
    if encoder and record["encoder"] not in (None, encoder):
        raise InputError(
            f"group {store.group!r} is embedded with {record['encoder']!r}, not {encoder!r}; "
            "`chunk-kg reembed --encoder NAME` changes that"
        )
    if revision and record["encoder_revision"] not in (None, revision):
        raise InputError(
            f"group {store.group!r} is embedded with revision {record['encoder_revision']:.7} of "
            f"{encoder!r}, not {revision:.7}; `chunk-kg reembed` computes its vectors again"
        )


def record_encoder(store: Store, encoder: str, revision: str | None) -> None:
    """Check an encoder, and note what the group does not know of it yet. Call it in a `change`."""
    check_encoder(store, encoder, revision)
    record = read_group(store)
    if not record["encoder"] or (revision and not record["encoder_revision"]):
        set_group(store, encoder=encoder, encoder_revision=revision)


class OntologyRecord:
    """An ontology as a group stores it. A group with the built-in one follows it from release to release."""

    def __init__(self, ontology: "Ontology") -> None:
        from chunk_kg.ontology import load_ontology

        self.passives = {relation.name: relation.passive for relation in ontology.types}
        self._properties = {
            "own_ontology": int(ontology != load_ontology()),
            "ontology_fingerprint": ontology.fingerprint,
            "ontology": ontology.model_dump_json(exclude_defaults=True),
        }

    def put(self, store: Store) -> None:
        if read_group(store)["ontology_fingerprint"] != self._properties["ontology_fingerprint"]:
            set_group(store, **self._properties)
