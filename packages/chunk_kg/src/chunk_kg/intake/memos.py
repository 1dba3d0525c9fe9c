"""What the models gave for each of a group's documents in its last run, kept in the cache for the next."""

from evigraph_common.cache import ContentCache

# Raise it when a model's results are remembered in another form, or the same batch gives others.
_VERSION = 1
_BYTES_PER_WRITE = 256 * 1024


class DocumentMemos:
    """Small memos are written together, since each write opens the cache's file and commits."""

    def __init__(self, group_key: str) -> None:
        self._cache = ContentCache("document-memos", f"{group_key} version {_VERSION}")
        self._unwritten: dict[str, bytes] = {}

    def get(self, document: str) -> bytes | None:
        return self._unwritten.get(document) or self._cache.get([document]).get(document)

    def put(self, document: str, memo: bytes) -> None:
        self._unwritten[document] = memo
        if sum(map(len, self._unwritten.values())) >= _BYTES_PER_WRITE:
            self.flush()

    def flush(self) -> None:
        if self._unwritten:
            self._cache.put(self._unwritten)
            self._unwritten = {}
