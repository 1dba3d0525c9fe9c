"""The tagger with a cache on disk, so that training twice reads each sentence once."""

import json
from collections.abc import Iterable, Sequence

import numpy as np
from safetensors.numpy import load, save

from chunk_kg.extract.tagger import Tagger, WordTags
from chunk_kg.extract.text import read_sentences
from chunk_kg.records.extraction import Passage
from chunk_kg.store.base import batches
from evigraph_common.cache import ContentCache

_SENTENCES_PER_STEP = 400


class CachedTagger(Tagger):
    def __init__(self, model: str, device: str | None = None) -> None:
        super().__init__(model, device)
        self._cache = ContentCache("word-tags", model)

    def read_ahead(self, passages: Iterable[Passage]) -> None:
        """Fill the cache in large batches, for passages that are then read one by one."""
        self.tag([[word.text for word in s.words] for passage in passages for s in read_sentences(passage)])

    def tag(self, texts: Sequence[Sequence[str]]) -> list[WordTags]:
        keys = [json.dumps(list(words)) for words in texts]
        known = self._cache.get(dict.fromkeys(keys))
        for step in batches(sorted(set(keys) - known.keys(), key=len), _SENTENCES_PER_STEP):
            tagged = super().tag(list(map(json.loads, step)))
            new = {key: _packed(tags) for key, tags in zip(step, tagged, strict=True)}
            self._cache.put(new)
            known.update(new)
        return [_unpacked(known[key]) for key in keys]


def _packed(tags: WordTags) -> bytes:
    states = np.array(list(tags.states.values()), np.float16)
    return save({"kinds": tags.kinds, "words": np.array(list(tags.states), np.int64), "states": states})


def _unpacked(stored: bytes) -> WordTags:
    arrays = load(stored)
    return WordTags(
        arrays["kinds"].copy(), dict(zip(arrays["words"].tolist(), arrays["states"], strict=True))
    )
