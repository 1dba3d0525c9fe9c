"""What a token classifier says of each capitalised word, at the least cost."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chunk_kg.extract.text import word_set
from chunk_kg.ontology import Kind
from evigraph_common.encoders import choose_device, fast_dtype, load_transformer
from evigraph_common.encoders.batching import Arrays, run_batches
from evigraph_common.encoders.hub import model_identity
from evigraph_common.encoders.runtime import TOKENIZING, padded_batch
from evigraph_common.errors import InputError

KINDS: tuple[Kind, ...] = ("organization", "person", "place", "other")
LINKS = word_set("of for de van von der la - 's")

_LABELS = ("ORG", "PER", "LOC", "MISC")
# A middle layer still knows what a word means. The last knows little but the four labels.
_STATE_LAYER = -3
_READINGS_OF_A_RUN = 2
_WITHIN_A_RUN = LINKS | {"and", "the", "&"}


class WordTags(NamedTuple):
    kinds: NDArray[np.float32]
    """The probability `[word, kind]`. What is missing from 1 is that of no name."""
    states: dict[int, NDArray[np.float16]]
    """The hidden state of each word that has a capital."""


def has_capital(word: str) -> bool:
    return word != word.lower()


class Tagger:
    def __init__(self, model: str, device: str | None) -> None:
        self._name = model
        self._device = device

    def load(self) -> tuple[Any, Any]:
        device = choose_device(self._device)
        return load_transformer(self._name, "AutoModelForTokenClassification", device, fast_dtype(device))

    def is_rare(self, word: str) -> bool:
        return _is_split(self.load()[0], word.lower())

    def tag_document(self, texts: Sequence[Sequence[str]]) -> list[WordTags]:
        """A long document repeats its names, so a sentence with no new one takes their earlier tags."""
        readings: Counter[tuple[str, ...]] = Counter()
        inner = {word for words in texts for word in words[1:]}
        runs_of = [
            [run for run in _runs(words) if not _is_plain_opener(words, run, inner)] for words in texts
        ]
        fresh = []
        for row, words in enumerate(texts):
            runs = [tuple(words[run]) for run in runs_of[row]]
            if any(readings[run] < _READINGS_OF_A_RUN for run in runs):
                readings.update(runs)
                fresh.append(row)
        read = dict(zip(fresh, self.tag([texts[row] for row in fresh]), strict=True))
        known: dict[tuple[str, ...], tuple[WordTags, slice]] = {}
        tagged = []
        for row, words in enumerate(texts):
            tags = read.get(row) or WordTags(np.zeros((len(words), len(KINDS)), np.float32), {})
            for run in runs_of[row]:
                if row in read:
                    known[tuple(words[run])] = tags, run
                else:
                    _copy(*known[tuple(words[run])], tags, run)
            tagged.append(tags)
        return tagged

    def tag(self, texts: Sequence[Sequence[str]]) -> list[WordTags]:
        if not texts:
            return []
        import torch

        from evigraph_common.encoders.streamlining import streamlined

        tokenizer, model = self.load()
        model = streamlined(model)
        labels = [label.rpartition("-")[2] for _, label in sorted(model.config.id2label.items())]
        to_kinds = np.array([[label == kind for kind in _LABELS] for label in labels], np.float32)
        if not to_kinds.any():
            raise InputError(f"the model {self._name!r} has none of the labels {', '.join(_LABELS)}")
        with TOKENIZING:
            encoded = tokenizer(
                list(map(list, texts)), is_split_into_words=True, truncation=True, max_length=512
            )

        def run(rows: list[int]) -> Arrays:
            inputs = padded_batch(tokenizer, {"input_ids": encoded["input_ids"]}, rows, model.device)
            with torch.inference_mode():
                output = model(**inputs, output_hidden_states=True)
            kinds = output.logits.float().softmax(-1).cpu().numpy() @ to_kinds
            states = output.hidden_states[_STATE_LAYER].half().cpu().numpy()
            own_kinds, own_states = [], []
            for index, row in enumerate(rows):
                tokens = _first_tokens(encoded.word_ids(row))
                own_kinds.append(kinds[index, list(tokens.values())])
                own_states.append(states[index, [tokens[at] for at in tokens if has_capital(texts[row][at])]])
            return {"kinds": np.concatenate(own_kinds), "states": np.concatenate(own_states)}

        tags = [WordTags(np.zeros((len(words), len(KINDS)), np.float32), {}) for words in texts]
        keys, lengths = list(map(json.dumps, texts)), [len(ids) for ids in encoded["input_ids"]]
        for rows, arrays in run_batches(f"tags {model_identity(self._name)}", model, keys, lengths, run):
            kinds_in_turn, states_in_turn = iter(arrays["kinds"]), iter(arrays["states"])
            for row in rows:
                for word in _first_tokens(encoded.word_ids(row)):
                    tags[row].kinds[word] = next(kinds_in_turn)
                    if has_capital(texts[row][word]):
                        tags[row].states[word] = next(states_in_turn)
        return tags


@lru_cache(maxsize=32_768)
def _is_split(tokenizer: Any, word: str) -> bool:
    with TOKENIZING:
        return len(tokenizer.tokenize(word)) > 1


def _first_tokens(word_ids: Sequence[int | None]) -> dict[int, int]:
    """The first piece of each word that the model read."""
    tokens: dict[int, int] = {}
    for token, word in enumerate(word_ids):
        if word is not None:
            tokens.setdefault(word, token)
    return tokens


def _runs(words: Sequence[str]) -> Iterator[slice]:
    """Words with capitals, and the small words between them."""
    start = end = None
    for at, word in enumerate([*words, "."]):
        if has_capital(word):
            start, end = at if start is None else start, at + 1
        elif start is not None and word not in _WITHIN_A_RUN:
            yield slice(start, end)
            start = None


def _is_plain_opener(words: Sequence[str], run: slice, inner: set[str]) -> bool:
    """A first word that the document otherwise writes in lower case only."""
    return run.stop == 1 and words[0].lower() in inner and words[0] not in inner


def _copy(source: WordTags, old: slice, target: WordTags, new: slice) -> None:
    target.kinds[new] = source.kinds[old]
    for at in range(old.start, old.stop):
        if at in source.states:
            target.states[at - old.start + new.start] = source.states[at]
