"""Training questions in other words. The sets' authors copied their passages' words, and users do not."""

from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np

from ask_bench.corpora import Corpus, Question
from chunk_kg.search.terms import WORD, stems, term_of
from evigraph_common.encoders import SentenceEncoder

_VOCABULARY = 3000
_LEAST_SIMILARITY = 0.62
_CHANCE_FOR_A_QUESTION = 0.65
_CHANCE_FOR_A_WORD = 0.55
_SHARED_LETTERS = 4


def paraphrase(corpus: Corpus, questions: list[Question]) -> list[Question]:
    """Most questions have some words replaced by the corpus's nearest in meaning. Names and numbers stay."""
    synonyms = _synonyms(corpus)
    reworded = []
    for question in questions:
        random = Random(f"paraphrase {question.text}")

        def other_word(match, random=random) -> str:
            return synonyms.get(match[0], match[0]) if random.random() < _CHANCE_FOR_A_WORD else match[0]

        text = (
            WORD.sub(other_word, question.text) if random.random() < _CHANCE_FOR_A_QUESTION else question.text
        )
        reworded.append(replace(question, text=text))
    return reworded


def _synonyms(corpus: Corpus) -> dict[str, str]:
    counts = Counter(word for text in corpus.documents.values() for word in WORD.findall(text))
    plain = (word for word, _ in counts.most_common() if word.isalpha() and word.islower() and term_of(word))
    words = [word for word in plain if len(word) > 2][:_VOCABULARY]
    vectors = SentenceEncoder().encode(words)
    similarity = vectors @ vectors.T
    roots = np.array([stems(word)[0][:_SHARED_LETTERS] for word in words])
    similarity[roots[:, None] == roots] = 0
    nearest = similarity.argmax(axis=1)
    return {
        word: words[other]
        for at, (word, other) in enumerate(zip(words, nearest, strict=True))
        if similarity[at, other] > _LEAST_SIMILARITY
    }
