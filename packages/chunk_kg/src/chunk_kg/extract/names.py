"""Names in a sentence, each with the kinds that a tagger and a trained layer give it."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from chunk_kg.extract.name_spans import (
    LEAST_FOR_FIRST_WORD,
    find_spans,
    is_called_a_brand,
    is_legal_form,
    is_product,
    whole_product_name,
)
from chunk_kg.extract.phrases import Trigger
from chunk_kg.extract.tagger import KINDS, Tagger, WordTags
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.extract.trained import Arrays, part_for
from chunk_kg.ontology import Kind
from chunk_kg.records.extraction import TaggedName
from chunk_kg.resolution.keys import name_key
from evigraph_common.limits import GRAPH_NAME_CHARACTERS

Kinds = Mapping[Kind, float]

_ORGANIZATION = KINDS.index("organization")
_PERSON = KINDS.index("person")
_PLACE = KINDS.index("place")
_KINDS_OF_A_BRAND: Kinds = {"other": 0.8, "organization": 0.2}
_BEYOND_DOUBT = 0.9
_LEAST_FOR_ENTITY = 0.9
_LEAST_FOR_SURNAME = 0.06
_LEAST_FOR_UNKNOWN_OPENER = 0.5
_HONORIFICS = word_set("mr. mrs. ms. dr. mr mrs ms dr sir")
_NATIONALITY = re.compile(r"\w+(?:ish|ese|[ie]an|can|man|ch|ss|li)|[A-Z]{2}")
_LETTER_OR_PLURAL = re.compile(r".|[A-Z]{2,}s")


@dataclass(frozen=True, eq=False)
class Mention:
    """The words `first` to `last` of a sentence. `name` is None for a pronoun that nothing explains."""

    first: int
    last: int
    name: str | None
    kinds: Kinds
    reference: str | None = None
    """The word that refers to the name, if the sentence does not spell it."""

    @classmethod
    def implied(cls, name: str, kind: Kind = "organization") -> "Mention":
        """Of a party that no word of the sentence stands for, such as the author of a filing."""
        return cls(-1, -2, name, {kind: 1.0}, "implied")

    @property
    def is_implied(self) -> bool:
        return self.first < 0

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


def sure_names(mentions: Iterable[Mention]) -> list[TaggedName]:
    """The organisations, people and places among `mentions` that the tagger hardly doubts, each once."""
    found = set()
    for mention in mentions:
        is_sure = mention.kind != "other" and mention.fit([mention.kind]) >= _LEAST_FOR_ENTITY
        if is_sure and mention.name and len(mention.name) <= GRAPH_NAME_CHARACTERS:
            found.add((mention.name, mention.kind))
    return [TaggedName(text=text, kind=kind) for text, kind in sorted(found)]


class NameFinder:
    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger

    @cached_property
    def _layer(self) -> Arrays | None:
        return part_for("names", self._tagger.load()[1])

    def find(self, sentences: Mapping[Sentence, Sequence[Trigger]]) -> dict[Sentence, list[Mention]]:
        """What may be a name in each sentence. What its kinds lack of 1 is the chance that it is none."""
        return {
            sentence: self._mentions(sentence, spans, tags) for sentence, spans, tags in self.spans(sentences)
        }

    def spans(
        self, sentences: Mapping[Sentence, Sequence[Trigger]]
    ) -> Iterator[tuple[Sentence, list[range], WordTags]]:
        """Each sentence's runs of capitals. Its events' triggers, such as "Chapter 11", are none."""
        verbs = {s: [t for t in found if t.type.family == "event"] for s, found in sentences.items()}
        texts = [_uncapitalised(sentence, [t.first for t in found]) for sentence, found in verbs.items()]
        for sentence, words, tags in zip(sentences, texts, self._tagger.tag_document(texts), strict=True):
            tags = tags._replace(kinds=_allowing_for_rare_words(words, tags.kinds, self._tagger.is_rare))
            spans = [
                span
                for span in find_spans(sentence, words, tags.kinds.sum(axis=1))
                if not any(set(span) <= set(trigger.positions) for trigger in verbs[sentence])
                and _may_be_a_name(sentence, span, tags)
            ]
            yield sentence, spans, tags

    def _mentions(self, sentence: Sentence, spans: Sequence[range], tags: WordTags) -> list[Mention]:
        mentions: list[Mention] = []
        for span in spans:
            if mentions and span.start <= mentions[-1].last:  # A product's name has taken it in.
                continue
            kinds = self._kinds(sentence, span, tags)
            if is_called_a_brand(sentence, span, spans):
                kinds = _KINDS_OF_A_BRAND
            is_other = max(kinds, key=kinds.__getitem__) == "other"
            whole = whole_product_name(sentence, span, spans) if is_other else span
            mentions.append(
                Mention(whole[0], whole[-1], sentence.render(whole).removesuffix("-based"), kinds)
            )
        return mentions

    def _kinds(self, sentence: Sentence, span: range, tags: WordTags) -> Kinds:
        shares = tags.kinds[span].mean(axis=0)
        if len(span) > 1 and is_legal_form(sentence.words[span[-1]].text):
            shares = np.eye(len(KINDS))[_ORGANIZATION]
        elif sentence.at(span[0] - 1) in _HONORIFICS:
            shares = np.eye(len(KINDS))[_PERSON]
        elif is_product(sentence, span):
            shares = np.eye(len(KINDS))[KINDS.index("other")]
        elif self._layer and not _is_beyond_doubt(span, shares):
            odds = np.exp(self._layer["weights"] @ name_features(span, tags) + self._layer["bias"])
            if sentence.at(span[-1]).endswith("-based"):  # It follows a place or a thing.
                odds[[_ORGANIZATION, _PERSON]] = 0
            shares = odds[: len(KINDS)] / odds.sum()
        return dict(zip(KINDS, shares.tolist(), strict=True))


def _is_beyond_doubt(span: range, shares: NDArray[np.float32]) -> bool:
    """The layer learned from texts about firms, and would find one in a well-known person or place."""
    return len(span) > 1 and bool(max(shares[_PERSON], shares[_PLACE]) > _BEYOND_DOUBT)


def name_features(span: range, tags: WordTags) -> NDArray[np.float32]:
    """What the layer for kinds reads: the words' states, the last one's most, and the tagger's own view."""
    states = np.array([tags.states[at] for at in span if at in tags.states], np.float32)
    shares = tags.kinds[span].mean(axis=0)
    shares = np.append(shares, max(1 - shares.sum(), 0))
    state = (states.mean(axis=0) + states[-1]) / 2
    return np.concatenate([state / 4, np.log(shares + 0.01)], dtype=np.float32)


def _allowing_for_rare_words(
    words: Sequence[str], tags: NDArray[np.float32], is_rare: Callable[[str], bool]
) -> NDArray[np.float32]:
    """The tagger can miss the first word of "Tessaly Ports sued", and take a rare surname for a firm's."""
    tags = tags.copy()
    is_missed = words[0].istitle() and tags[0].sum() <= LEAST_FOR_FIRST_WORD
    if is_missed and is_rare(words[0]) and not _is_english(words[0]):
        tags[0, _ORGANIZATION] = _LEAST_FOR_UNKNOWN_OPENER
    for at, pair in enumerate(pairwise(words)):
        if all(map(str.istitle, pair)):
            if at == 0 and is_rare(pair[0]):
                tags[0] = max(tags[:2], key=np.sum)
            if is_rare(pair[1]):
                tags[at + 1, _PERSON] = max(tags[at + 1, _PERSON], _LEAST_FOR_SURNAME)
    return tags


def _is_english(word: str) -> bool:
    from lemminflect import getAllLemmas

    return word.endswith(("ly", "ing")) or not word.isalpha() or bool(getAllLemmas(word.lower()))


def _uncapitalised(sentence: Sentence, triggers: Collection[int]) -> list[str]:
    """The words, with a headline's verbs in lower case so that they part its names."""
    words = [word.text for word in sentence.words]
    is_headline = not any(word.islower() and len(word) > 4 and word[1:] != "illion" for word in words)
    is_headline &= not any(words[at].islower() for at in triggers)
    return [word.lower() if is_headline and at in triggers else word for at, word in enumerate(words)]


def _may_be_a_name(sentence: Sentence, span: range, tags: WordTags) -> bool:
    name = sentence.render(span)
    if is_legal_form(name) or _LETTER_OR_PLURAL.fullmatch(name) or not any(at in tags.states for at in span):
        return False
    is_misc = KINDS[tags.kinds[span].mean(axis=0).argmax()] == "other"
    return not (is_misc and _NATIONALITY.fullmatch(name))
