"""The built-in ontology, and users' files that add to it or replace it."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

from chunk_kg.ontology.model import Ontology
from evigraph_common import limits
from evigraph_common.errors import InputError
from evigraph_common.files import StrPath, format_suffix, read_json
from evigraph_common.schemas import read_toml, validate

_DATA = Path(__file__).parent / "data"


class _OntologyFile(Ontology):
    base: Literal["finance", "none"] = "finance"


def load_ontology(path: StrPath | None = None) -> Ontology:
    """Load the built-in ontology, with a user's own types and topics.

    Args:
        path: A TOML or JSON file. An entry replaces the built-in one of the same name. With `base = "none"`
            the file's entries stand alone, beside the four causal types.

    Returns:
        The checked ontology; without `path`, the built-in one.

    Raises:
        InputError: If the file cannot be read, or an entry is not valid.
    """
    return _built_in() if path is None else _with_file(path)


@cache
def _built_in() -> Ontology:
    files = [
        read_toml(_DATA / f"{name}.toml") for name in ("events", "standing", "reports", "causes", "topics")
    ]
    types = [entry for file in files for entry in file.get("types", ())]
    return Ontology.model_validate({key: file[key] for file in files for key in file} | {"types": types})


def _with_file(path: StrPath) -> Ontology:
    given = read_json(path, limits.SETTINGS_BYTES) if format_suffix(path) == ".json" else read_toml(path)
    if not isinstance(given, dict) or not (given.get("types") or given.get("topics")):
        raise InputError("has no `types` and no `topics`, so it is no ontology", path)
    base = _built_in().model_dump()
    if given.get("base") == "none":
        base = {"types": [entry for entry in base["types"] if entry["family"] == "causal"]}
    merged = base | given
    for key in ("types", "topics"):
        merged[key] = _overlay(given.get(key, []), base.get(key, ()), key, path)
    for key in ("reporters", "implied_subjects"):
        if isinstance(merged.get(key), dict):
            merged[key] = base.get(key, {}) | merged[key]
    checked = validate(_OntologyFile, merged, path)
    return Ontology(**{field: getattr(checked, field) for field in Ontology.model_fields})


def _overlay(own: object, built_in: list[dict[str, Any]], key: str, path: StrPath) -> list[dict[str, Any]]:
    """The file's entries come first, so that a fault's position in a message is its position in the file."""
    if not isinstance(own, list) or not all(isinstance(entry, dict) for entry in own):
        raise InputError(f"`{key}` must be a list of tables, each begun with [[{key}]]", path)
    replaced = {str(entry.get("name")) for entry in own}
    return own + [entry for entry in built_in if entry["name"] not in replaced]
