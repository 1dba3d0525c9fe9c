"""Names in a sentence. Capitals and a tagger say where they are, and a trained layer of what kind."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from chunk_kg.extract.phrases import Trigger
from chunk_kg.extract.tagger import KINDS, LINKS, Tagger, WordTags, has_capital
from chunk_kg.extract.text import Sentence, word_set
from chunk_kg.extract.titles import find_titles
from chunk_kg.extract.trained import Arrays, part_for
from chunk_kg.ontology import Kind
from chunk_kg.records.extraction import TaggedName
from chunk_kg.resolution.keys import core_words, name_key
from evigraph_common.limits import GRAPH_NAME_CHARACTERS

Kinds = Mapping[Kind, float]

_PERSON = KINDS.index("person")
_PLACE = KINDS.index("place")
_BEYOND_DOUBT = 0.9
_LEAST_FOR_ENTITY = 0.9
_LEAST_FOR_SURNAME = 0.06
_LEAST_FOR_FIRST_WORD = 0.2
# Elsewhere "and" parts two names, whatever the tagger says: "Securities and Exchange Commission" is one.
_PUBLIC_BODIES = word_set("commission administration authority agency office board")
_NO_ACTORS = word_set(
    "agreement plan act code report note notes item district sheet sheets statement statements"
)
_HONORIFICS = word_set("mr. mrs. ms. dr. mr mrs ms dr sir")
_DATES = word_set(
    "monday tuesday wednesday thursday friday saturday sunday",
    "january february march april may june july august september october november december",
)
_NEVER_IN_A_NAME = re.compile(
    r"""mrs?\.?|ms\.?|dr\.?|[js]r\.?|(?:co-?)?founders?|subsidiaries
    |series|the|an?|i|on|in|as|to|by|at|of|for|and|with|from|we|he|she|they|when|after|during|its?|our|.+-(?:listed|owned|backed|led)""",
    re.VERBOSE,
)
_NATIONALITY = re.compile(r"\w+(?:ish|ese|[ie]an|can|man|ch|ss|li)|[A-Z]{2}")
_MODEL_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d{1,4}(?:\.\d)?")
_LETTER_OR_PLURAL = re.compile(r".|[A-Z]{2,}s")
_UNITS = word_set("% percent million billion years months days")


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
    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger

    @cached_property
    def _layer(self) -> Arrays | None:
        return part_for("names", self._tagger.load()[1])

    def find(self, sentences: Mapping[Sentence, Sequence[Trigger]]) -> dict[Sentence, list[Mention]]:
        """What may be a name in each sentence. What its kinds lack of 1 is the chance that it is none."""
        return {
            sentence: [self._mention(sentence, span, tags) for span in spans]
            for sentence, spans, tags in self.spans(sentences)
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
                for span in _spans(sentence, words, tags.kinds.sum(axis=1))
                if not any(set(span) <= set(trigger.positions) for trigger in verbs[sentence])
                and _may_be_a_name(sentence, span, tags)
            ]
            yield sentence, spans, tags

    def _mention(self, sentence: Sentence, span: range, tags: WordTags) -> Mention:
        shares = tags.kinds[span].mean(axis=0)
        if len(span) > 1 and is_legal_form(sentence.words[span[-1]].text):
            shares = np.eye(len(KINDS))[KINDS.index("organization")]
        elif sentence.at(span[0] - 1) in _HONORIFICS:
            shares = np.eye(len(KINDS))[_PERSON]
        elif _is_a_model(sentence, span):
            shares = np.eye(len(KINDS))[KINDS.index("other")]
        elif self._layer and not _is_beyond_doubt(span, shares):
            odds = np.exp(self._layer["weights"] @ name_features(span, tags) + self._layer["bias"])
            shares = odds[: len(KINDS)] / odds.sum()
        name = sentence.render(span).removesuffix("-based")
        mention = Mention(span[0], span[-1], name, dict(zip(KINDS, shares.tolist(), strict=True)))
        return _with_model_number(sentence, mention) if mention.kind == "other" else mention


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
    for at, pair in enumerate(pairwise(words)):
        if all(map(str.istitle, pair)):
            if at == 0 and is_rare(pair[0]):
                tags[0] = max(tags[:2], key=np.sum)
            if is_rare(pair[1]):
                tags[at + 1, _PERSON] = max(tags[at + 1, _PERSON], _LEAST_FOR_SURNAME)
    return tags


def _uncapitalised(sentence: Sentence, triggers: Collection[int]) -> list[str]:
    """The words, with a headline's verbs in lower case so that they part its names."""
    words = [word.text for word in sentence.words]
    is_headline = not any(word.islower() and len(word) > 4 and word[1:] != "illion" for word in words)
    is_headline &= not any(words[at].islower() for at in triggers)
    return [word.lower() if is_headline and at in triggers else word for at, word in enumerate(words)]


def _spans(sentence: Sentence, words: Sequence[str], named: NDArray[np.float32]) -> Iterator[range]:
    in_titles = {at for title in find_titles(sentence.folded) for at in title}

    def is_part(at: int) -> bool:
        if at >= len(words) or at in in_titles or not has_capital(words[at]):
            return False
        if _NEVER_IN_A_NAME.fullmatch(sentence.folded[at]):
            return False
        if sentence.folded[at] in _DATES:
            return bool(named[at] > 0.5)
        return bool(at > 0 or named[at] > _LEAST_FOR_FIRST_WORD or has_capital(words[at][1:]))

    def next_part(last: int) -> int | None:
        following, after = [*words[last + 1 : last + 3], "", ""][:2]
        if words[last].endswith("-based"):
            return None
        if is_legal_form(following):
            return last + 1
        if following == "," and is_legal_form(after):
            return last + 2
        if is_legal_form(words[last]) and words[last].endswith("."):
            return None
        if is_part(last + 1):
            return last + 1
        joins_body = following == "and" and sentence.at(last + 3) in _PUBLIC_BODIES
        is_link = following in LINKS or joins_body
        is_slash = following == "/" and sentence.words[last].end + 1 == sentence.words[last + 1].end
        joins = (
            following == "&" or (is_link and named[last + 1] > 0.5) or (is_slash and len(words[last]) == 1)
        )
        beyond = last + 2 + ((following, after) == ("of", "the"))
        return beyond if joins and is_part(beyond) else None

    first = 0
    while first < len(words):
        last = first
        if is_part(first):
            while (part := next_part(last)) is not None:
                last = part
            yield range(first, last + 1)
        first = last + 1


def _may_be_a_name(sentence: Sentence, span: range, tags: WordTags) -> bool:
    name = sentence.render(span)
    if is_legal_form(name) or _LETTER_OR_PLURAL.fullmatch(name) or not any(at in tags.states for at in span):
        return False
    is_misc = KINDS[tags.kinds[span].mean(axis=0).argmax()] == "other"
    return sentence.folded[span[-1]] not in _NO_ACTORS and not (is_misc and _NATIONALITY.fullmatch(name))


def _is_a_model(sentence: Sentence, span: range) -> bool:
    """As "CH-47 Chinook" and "737 MAX" are, which the tagger takes for firms."""
    word = sentence.words[span[0]].text
    follows_a_number = word.isupper() and len(span) == 1 and re.fullmatch(r"\d{3}", sentence.at(span[0] - 1))
    return bool(follows_a_number or re.fullmatch(r"[A-Z]{1,3}-\d{1,3}[A-Z]{0,2}", word))


def _with_model_number(sentence: Sentence, mention: Mention) -> Mention:
    """As in "the 737 MAX" and "Windows 11"."""
    first, last = mention.first, mention.last
    is_definite = sentence.at(first - 2) in ("the", "our", "its", "'s")
    if _MODEL_NUMBER.fullmatch(sentence.at(first - 1)) and (is_definite or (mention.name or "").isupper()):
        first -= 1
    if _MODEL_NUMBER.fullmatch(sentence.at(last + 1)) and sentence.at(last + 2) not in _UNITS:
        last += 1
    return replace(mention, first=first, last=last, name=sentence.render(range(first, last + 1)))
