"""Whether a sentence says in other words what it lacks of a question: "staff" for "employees"."""

from collections.abc import Sequence

from chunk_kg.answer.questions.question import content_stems, content_words
from chunk_kg.answer.text.excerpts import Sentence
from evigraph_common.encoders import SentenceEncoder
from evigraph_common.text.stems import stem


def gaps_in_meaning(
    wordings: Sequence[str], sentences: Sequence[Sentence], encoder: SentenceEncoder
) -> dict[Sentence, dict[str, float]]:
    """For each sentence and each stem of the question that it lacks, the distance to its nearest word."""
    asked = set(filter(str.isalpha, content_words(" ".join(wordings))))
    lacking, held = {}, {}
    for sentence in sentences:
        text = sentence.in_context
        stems = content_stems(text)
        lacking[sentence] = sorted(word for word in asked if stem(word) not in stems)
        held[sentence] = set(filter(str.isalpha, content_words(text))) if lacking[sentence] else set()
    words = sorted(asked.union(*held.values()))
    vectors = dict(zip(words, encoder.encode(words), strict=True)) if words else {}

    gaps: dict[Sentence, dict[str, float]] = {sentence: {} for sentence in sentences}
    for sentence, missing in lacking.items():
        for word in missing:
            nearness = [float(vectors[word] @ vectors[other]) for other in held[sentence]]
            gaps[sentence][stem(word)] = 1 - max([0.0, *nearness])
    return gaps
