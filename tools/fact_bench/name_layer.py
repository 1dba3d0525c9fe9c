"""Training the layer that tells a name's kind, or that it is no name, from the tagger's hidden states."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from ask_bench.labelled import fingerprint, holds_any
from chunk_kg import Passage, load_ontology
from chunk_kg.extract.names import NameFinder, name_features
from chunk_kg.extract.phrases import Triggers
from chunk_kg.extract.tagger import KINDS, Tagger, WordTags
from chunk_kg.extract.text import Sentence, read_sentences
from chunk_kg.extract.trained import save_part
from evigraph_common.files import read_json
from evigraph_common.schemas import read_toml
from fact_bench.labels import LABELS, Labelled

_CLASSES = (*KINDS, "none")
_REVIEWED = ("fire", "tatqa", "core", "redocred")
_LEAST_FOR_A_NAME = 0.4
_CARRIERS = 2
_INVERSE_PENALTY = 0.3


def train_name_layer(sentences: Sequence[Labelled], tagger: Tagger) -> None:
    features, kinds = zip(*_examples(sentences, tagger), strict=True)
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300).fit(
        features, list(map(_CLASSES.index, kinds))
    )
    save_part("names", {"weights": model.coef_, "bias": model.intercept_}, tagger.load()[1])


def _examples(sentences: Sequence[Labelled], tagger: Tagger) -> Iterator[tuple[NDArray[np.float32], str]]:
    corrections = {mark: kind for kind, marks in read_json(LABELS / "names.json").items() for mark in marks}
    triggers = Triggers(type_ for type_ in load_ontology().types if type_.joins_names)
    finder = NameFinder(tagger)

    def spans(passage: Passage) -> Iterator[tuple[Sentence, range, WordTags]]:
        for sentence in read_sentences(passage):
            for _, found, tags in finder.spans({sentence: triggers.find(sentence.folded)}):
                yield from ((sentence, span, tags) for span in found)

    for labelled in sentences:
        for sentence, span, tags in spans(labelled.passage):
            name = sentence.render(span)
            if labelled.source in _REVIEWED:
                kind = corrections.get(fingerprint(name)) or _tagged_kind(span, tags)
            else:
                kind = _kind_by_role(labelled, name)
            if kind in _CLASSES:
                yield name_features(span, tags), kind
    for term, passage in _terms_in_sentences():
        for sentence, span, tags in spans(passage):
            if sentence.render(span) in term:
                yield name_features(span, tags), "none"


def _terms_in_sentences() -> Iterator[tuple[str, Passage]]:
    random = Random(0)
    for group in read_toml(LABELS / "no_names.toml").values():
        for term in group["names"]:
            for carrier in random.sample(group["sentences"], _CARRIERS):
                yield term, Passage(content=carrier.format(term))


def _tagged_kind(span: range, tags: WordTags) -> str:
    """The labels list only the names on which the tagger is wrong."""
    shares = tags.kinds[span].mean(axis=0)
    return KINDS[shares.argmax()] if shares.sum() > _LEAST_FOR_A_NAME else "none"


def _kind_by_role(labelled: Labelled, name: str) -> str:
    """The one kind that all the name's roles allow, where there is one."""
    types = {type_.name: type_ for type_ in load_ontology().types}
    allowed = set(KINDS)
    for subject, type_, object_ in labelled.facts:
        for mark, kinds in ((subject, types[type_].subject_kinds), (object_, types[type_].object_kinds)):
            if mark and mark[0].isdigit() and holds_any(name, (mark,)):
                allowed.intersection_update(kinds)
    return allowed.pop() if len(allowed) == 1 else "unsure"
