"""Which files a model's name stands for: a folder, or one revision on the hub."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from evigraph_common.cache import ContentCache
from evigraph_common.errors import ServiceError

logger = logging.getLogger(__name__)

T = TypeVar("T")

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
NAME_MODEL = "dslim/distilbert-NER"
READER_MODEL = "deepset/tinyroberta-squad2"

PINNED_REVISIONS = {
    SENTENCE_MODEL: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    RERANKER_MODEL: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    ENTAILMENT_MODEL: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    NAME_MODEL: "dfa2838a127384aabb82ed7719e16dab84c42a2a",
    READER_MODEL: "12b287c9df677e28b07f0a023850dba68c997dbf",
}
"""The commits that the shipped weights were trained on. To change one, train them again."""

_SETTINGS_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS_SUFFIXES = (".safetensors", ".bin")


def exact_name(name: str, revision: str | None = None) -> str:
    """A folder as it is, and a hub model as `NAME@COMMIT`. `revision` takes the place of one in `name`."""
    if Path(name).is_dir():
        return name
    repository, _, named_revision = name.partition("@")
    return f"{repository}@{_commit(repository, revision or named_revision or None)}"


def model_identity(name: str) -> str:
    """What tells one model from another in a cache: a name's files can change, on the hub or in a folder."""
    folder = Path(name)
    if not folder.is_dir():
        return exact_name(name)
    changed = max((file.stat().st_mtime_ns for file in folder.rglob("*")), default=0)
    return f"{folder.resolve()}@{changed}"


def model_cache(kind: str, name: str, settings: str = "") -> ContentCache:
    """The cache of a model's outputs.

    Version 0.1.0 kept them by the model's name alone. Those are trusted where they can only have come from
    the pinned revision, since the machine has no other.
    """
    identity = model_identity(name)
    repository, _, commit = identity.partition("@")
    formerly = None
    if PINNED_REVISIONS.get(repository) == commit:
        revisions = [folder.name for folder in _settings(repository, commit).parent.iterdir()]
        formerly = repository + settings if revisions == [commit] else None
    return ContentCache(kind, identity + settings, formerly=formerly)


def model_revision(name: str) -> str:
    """What tells a model's versions apart on any machine: its commit, or a digest of a folder's weights."""
    if Path(name).is_dir():
        return _weights_digest(model_identity(name))
    return exact_name(name).partition("@")[2]


def settings_folder(name: str) -> Path:
    """The folder with a model's configuration and vocabulary. Its weights may not be there yet."""
    if Path(name).is_dir():
        return Path(name)
    repository, _, commit = exact_name(name).partition("@")
    return _settings(repository, commit)


def load_pretrained(load: Callable[..., T], name: str, **options: Any) -> T:
    """Call `load(name, **options)`, going to the hub only for a model that is not on this machine."""
    from transformers.utils import logging as transformers_logging

    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    folder = settings_folder(name)
    # Given a hub name, the hub's client may go online even for a model that it has.
    with suppress(OSError, ValueError):
        return load(str(folder), local_files_only=True, **options)
    try:
        if Path(name).is_dir():
            return load(name, **options)
        repository, _, commit = exact_name(name).partition("@")
        # Missing weights are an error, but a missing vocabulary or pooling setting silently gets a default.
        _download_settings(repository, commit, offline=False)
        return load(repository, revision=commit, **options)
    except (OSError, ValueError) as error:
        raise _unavailable(name, error) from error


@cache
def _commit(repository: str, revision: str | None) -> str:
    """A mirror or an offline machine may lack the pinned commit. Its own copy then serves, with a warning."""
    if revision or repository not in PINNED_REVISIONS:
        return _settings(repository, revision).name
    with suppress(ServiceError):
        return _settings(repository, PINNED_REVISIONS[repository]).name
    commit = _settings(repository, None).name
    logger.warning("%s runs at revision %.7s, since the tested one cannot be had", repository, commit)
    return commit


@cache
def _settings(repository: str, revision: str | None) -> Path:
    """The hub's cache names each folder after its commit."""
    with suppress(OSError, ValueError):
        return _download_settings(repository, revision, offline=True)
    try:
        return _download_settings(repository, revision, offline=False)
    except (OSError, ValueError) as error:
        raise _unavailable(f"{repository}@{revision}" if revision else repository, error) from error


def _download_settings(repository: str, revision: str | None, *, offline: bool) -> Path:
    from huggingface_hub import snapshot_download

    options: dict[str, Any] = {"allow_patterns": _SETTINGS_FILES, "local_files_only": offline}
    return Path(snapshot_download(repository, revision=revision, **options))


def _unavailable(name: str, error: Exception) -> ServiceError:
    cause = str(error).strip().partition("\n")[0]
    return ServiceError(f"the model {name!r} cannot be loaded or downloaded: {cause}")


@cache
def _weights_digest(identity: str) -> str:
    folder = Path(identity.rpartition("@")[0])
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.suffix in _WEIGHTS_SUFFIXES:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]
