"""Names in a sentence. A tagger says where they are and of what kind; capitals mend their edges."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from chunk_kg.extract.phrases import Trigger
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.ontology import Kind
from chunk_kg.records.extraction import TaggedName
from chunk_kg.resolution.keys import core_words, name_key
from evigraph_common.encoders import choose_device, fast_dtype, length_batches, load_transformer
from evigraph_common.errors import InputError
from evigraph_common.limits import GRAPH_NAME_CHARACTERS

Kinds = Mapping[Kind, float]

_KIND_OF_LABEL: dict[str, Kind] = {"ORG": "organization", "PER": "person", "LOC": "place", "MISC": "other"}
_PERSON = list(_KIND_OF_LABEL).index("PER")
_LEAST_FOR_ENTITY = 0.9
_LEAST_FOR_SURNAME = 0.06
_TOKENS_PER_BATCH = 1536
_LEAST_FOR_FIRST_WORD = 0.2
_LINKS = word_set("of for de van von der la - 's")
# Elsewhere "and" parts two names, whatever the tagger says: "Securities and Exchange Commission" is one.
_PUBLIC_BODIES = word_set("commission administration authority agency office board")
_NO_ACTORS = word_set("agreement plan act code program report note notes item district")
_DATES = word_set(
    "monday tuesday wednesday thursday friday saturday sunday",
    "january february march april may june july august september october november december",
)
_NEVER_IN_A_NAME = re.compile(
    r"""c[efoti]o|chief|executive|officer|president|chair(?:man|woman)?|director|vice|mrs?\.?|ms\.?|dr\.?
    |series|the|an?|i|on|in|as|to|by|at|we|its?|our|.+-(?:based|listed|owned|backed|led)""",
    re.VERBOSE,
)
_NATIONALITY = re.compile(r"\w+(?:ish|ese|[ie]an|can|man|ch|ss|li)|[A-Z]{2}")


@dataclass(frozen=True, eq=False)
class Mention:
    """The words `first` to `last` of a sentence. `name` is None for a pronoun that nothing explains."""

    first: int
    last: int
    name: str | None
    kinds: Kinds

    @property
    def kind(self) -> Kind:
        return self.likeliest(self.kinds)

    @property
    def identity(self) -> Hashable:
        return name_key(self.name) if self.name else self

    @property
    def positions(self) -> range:
        return range(self.first, self.last + 1)

    def likeliest(self, kinds: Collection[Kind]) -> Kind:
        return max(kinds, key=lambda kind: self.kinds.get(kind, 0.0))

    def fit(self, kinds: Collection[Kind]) -> float:
        """The probability that it is of one of `kinds`."""
        return sum(self.kinds.get(kind, 0.0) for kind in kinds)


def is_legal_form(word: str) -> bool:
    return (word[:1].isupper() or word == "plc") and core_words(f"x {word}") == ["x"]


def sure_names(mentions: Iterable[Mention]) -> list[TaggedName]:
    """The organisations, people and places among `mentions` that the tagger hardly doubts, each once."""
    found = set()
    for mention in mentions:
        is_sure = mention.kind != "other" and mention.fit([mention.kind]) >= _LEAST_FOR_ENTITY
        if is_sure and mention.name and len(mention.name) <= GRAPH_NAME_CHARACTERS:
            found.add((mention.name, mention.kind))
    return [TaggedName(text=text, kind=kind) for text, kind in sorted(found)]


class NameFinder:
    def __init__(self, model: str, device: str | None) -> None:
        self._model = model
        self._device = device

    def find(self, sentences: Mapping[Sentence, Sequence[Trigger]]) -> dict[Sentence, list[Mention]]:
        """The names of each sentence. Its triggers, such as "Chapter 11", are none."""
        texts = [_uncapitalised(sentence, [t.first for t in found]) for sentence, found in sentences.items()]
        tags = self._tag(texts) if texts else []
        return {
            sentence: [
                mention
                for mention in _mentions(sentence, words, kinds)
                if not any(set(mention.positions) <= set(t.positions) for t in sentences[sentence])
            ]
            for sentence, words, kinds in zip(sentences, texts, tags, strict=True)
        }

    def _tag(self, texts: list[list[str]]) -> list[NDArray[np.float32]]:
        """For each text, the probability `[word, kind]`. What is missing from 1 is that of no name."""
        import torch

        device = choose_device(self._device)
        tokenizer, model = load_transformer(
            self._model, "AutoModelForTokenClassification", device, fast_dtype(device)
        )
        labels = [label.rpartition("-")[2] for _, label in sorted(model.config.id2label.items())]
        to_kinds = np.array([[label == kind for kind in _KIND_OF_LABEL] for label in labels], np.float32)
        if not to_kinds.any():
            raise InputError(f"the model {self._model!r} has none of the labels {', '.join(_KIND_OF_LABEL)}")
        encoded = tokenizer(texts, is_split_into_words=True, truncation=True, max_length=512)
        tags = [np.zeros((len(words), len(_KIND_OF_LABEL)), np.float32) for words in texts]
        for rows in length_batches([len(ids) for ids in encoded["input_ids"]], _TOKENS_PER_BATCH):
            batch = tokenizer.pad({"input_ids": [encoded["input_ids"][row] for row in rows]})
            with torch.inference_mode():
                logits = model(**{key: torch.tensor(ids, device=device) for key, ids in batch.items()}).logits
            for row, kinds in zip(rows, logits.float().softmax(-1).cpu().numpy() @ to_kinds, strict=True):
                for token, word in reversed(list(enumerate(encoded.word_ids(row)))):
                    if word is not None:  # A word's first piece is written last, and stays.
                        tags[row][word] = kinds[token]
        for words, kinds in zip(texts, tags, strict=True):
            _allow_for_rare_words(words, kinds, lambda word: len(tokenizer.tokenize(word.lower())) > 1)
        return tags


def _allow_for_rare_words(
    words: Sequence[str], tags: NDArray[np.float32], is_rare: Callable[[str], bool]
) -> None:
    """The tagger can miss the first word of "Tessaly Ports sued", and take a rare surname for a firm's."""
    for at, pair in enumerate(pairwise(words)):
        if all(map(str.istitle, pair)):
            if at == 0 and is_rare(pair[0]):
                tags[0] = max(tags[:2], key=np.sum)
            if is_rare(pair[1]):
                tags[at + 1, _PERSON] = max(tags[at + 1, _PERSON], _LEAST_FOR_SURNAME)


def _uncapitalised(sentence: Sentence, triggers: Collection[int]) -> list[str]:
    """The words, with a headline's verbs in lower case so that they part its names."""
    words = [word.text for word in sentence.words]
    is_headline = not any(word.islower() and len(word) > 4 and word[1:] != "illion" for word in words)
    is_headline &= not any(words[at].islower() for at in triggers)
    return [word.lower() if is_headline and at in triggers else word for at, word in enumerate(words)]


def _mentions(sentence: Sentence, words: Sequence[str], tags: NDArray[np.float32]) -> Iterator[Mention]:
    named = tags.sum(axis=1)

    def is_part(at: int) -> bool:
        if at >= len(words) or _NEVER_IN_A_NAME.fullmatch(sentence.folded[at]):
            return False
        if sentence.folded[at] in _DATES:
            return bool(named[at] > 0.5)
        is_capital = words[at][0].isupper() and (at > 0 or named[at] > _LEAST_FOR_FIRST_WORD)
        return bool(is_capital or (named[at] > 0.5 and any(map(str.isupper, words[at]))))

    def next_part(last: int) -> int | None:
        following, after = [*words[last + 1 : last + 3], "", ""][:2]
        if is_legal_form(following):
            return last + 1
        if following == "," and is_legal_form(after):
            return last + 2
        if is_legal_form(words[last]) and words[last].endswith("."):
            return None
        if is_part(last + 1):
            return last + 1
        joins_body = following == "and" and sentence.at(last + 3) in _PUBLIC_BODIES
        is_link = following == "&" or ((following in _LINKS or joins_body) and named[last + 1] > 0.5)
        beyond = last + 2 + ((following, after) == ("of", "the"))
        return beyond if is_link and is_part(beyond) else None

    first = 0
    while first < len(words):
        last = first
        if is_part(first):
            while (part := next_part(last)) is not None:
                last = part
            if (mention := _mention(sentence, first, last, tags[first : last + 1])) is not None:
                yield mention
        first = last + 1


def _mention(sentence: Sentence, first: int, last: int, tags: NDArray[np.float32]) -> Mention | None:
    name = sentence.render(range(first, last + 1))
    if last > first and is_legal_form(sentence.words[last].text):
        return Mention(first, last, name, {"organization": 1.0})
    if tags.sum(axis=1).max() < _LEAST_FOR_FIRST_WORD or is_legal_form(name) or len(name) == 1:
        return None
    if sentence.folded[last] in _NO_ACTORS:
        return None
    shares = tags.mean(axis=0).tolist()
    mention = Mention(first, last, name, dict(zip(_KIND_OF_LABEL.values(), shares, strict=True)))
    return None if mention.kind == "other" and _NATIONALITY.fullmatch(name) else mention
