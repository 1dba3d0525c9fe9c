"""Train the models with which chunk_kg finds facts. About 20 minutes on one core.

uv run tools/train_facts.py DATA/chunk_kg [--only shortlist --only calibration]
"""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import click
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from chunk_kg import ExtractionConfig, load_ontology
from chunk_kg.extract.linear import score
from chunk_kg.extract.local import LocalExtractor
from chunk_kg.extract.trained import save_part
from chunk_kg.extract.typed.events import LEAST_PRIOR, best_of_each
from chunk_kg.extract.typed.premises import as_pair
from chunk_kg.extract.typed.shortlist import own_features, shared_features
from chunk_kg.extract.typed.verifier import FactVerifier
from evigraph_common.progress import show_progress
from fact_bench.adapter import train_adapter
from fact_bench.examples import Example, find_examples
from fact_bench.labels import read_labelled
from fact_bench.linear import fit_hashed
from fact_bench.name_layer import train_name_layer
from fact_bench.tagging import CachedTagger

PARTS = ("names", "shortlist", "adapter", "calibration")

_FOLDS = 4
_INVERSE_PENALTY = 12
# Of the false candidates that the shortlist turns away. The verifier meets such from users' types and LLMs.
_SHARE_OF_UNLIKELY = 0.04
_EASY = -1.5
_SHARE_OF_EASY = 0.5


def fit_shortlist(
    examples: Sequence[Example], features: Sequence[tuple[list[str], list[str]]]
) -> NDArray[np.float32]:
    """Every third example also comes without its type's own features, as a user's type does."""
    rows = [
        (shared + own, example.is_true) for example, (shared, own) in zip(examples, features, strict=True)
    ]
    rows += [
        (shared, example.is_true) for example, (shared, _) in list(zip(examples, features, strict=True))[::3]
    ]
    return fit_hashed(rows, C=_INVERSE_PENALTY)


def features_of(examples: Sequence[Example]) -> list[tuple[list[str], list[str]]]:
    return [(list(shared_features(e.candidate)), list(own_features(e.candidate))) for e in examples]


def with_priors(examples: Sequence[Example]) -> list[tuple[Example, float]]:
    """One example for each claim, with the log-odds from a shortlist that has not seen its sentence."""
    features = features_of(examples)
    folds = [zlib.adler32(example.labelled.passage.content.encode()) % _FOLDS for example in examples]
    priors = {}
    for fold in range(_FOLDS):
        others = [row for row, own in enumerate(folds) if own != fold]
        weights = fit_shortlist([examples[row] for row in others], [features[row] for row in others])
        for row in (row for row, own in enumerate(folds) if own == fold):
            priors[examples[row].candidate] = score(weights, features[row][0] + features[row][1])
    best = best_of_each(priors.items())
    return [(example, best[example.candidate]) for example in examples if example.candidate in best]


def verifier_examples(
    scored: Sequence[tuple[Example, float]], seed: int
) -> Iterator[tuple[tuple[str, str], bool]]:
    random = Random(seed)
    for example, prior in scored:
        is_drawn = random.random() < chance_of_use(example.labelled.source, example.is_true, prior)
        if is_drawn and not example.labelled.is_held_out:
            yield as_pair(example.candidate), example.is_true


def chance_of_use(source: str, is_true: bool, prior: float) -> float:
    """Most false candidates are easy, and teach little."""
    if prior < LEAST_PRIOR and not is_true:
        return _SHARE_OF_UNLIKELY
    return 1 if is_true or source == "written" or prior >= _EASY else _SHARE_OF_EASY


def calibrate(scored: Sequence[tuple[Example, float]], verifier: FactVerifier) -> None:
    """On real sentences that the verifier has not seen, and whose every fact is labelled."""
    held_out = [
        (example, prior)
        for example, prior in scored
        if example.labelled.is_held_out and not example.labelled.only_pair and prior >= LEAST_PRIOR
    ]
    rows = verifier.scores([example.candidate for example, _ in held_out], [prior for _, prior in held_out])
    model = LogisticRegression().fit(rows, [example.is_true for example, _ in held_out])
    save_part("calibration", {"weights": model.coef_[0], "bias": model.intercept_})


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(PARTS), help="Train just this part.")
@click.option("--seed", default=0, show_default=True)
def main(data: Path, only: tuple[str, ...], seed: int) -> None:
    parts, config = only or PARTS, ExtractionConfig(device="cpu")
    sentences, tagger = read_labelled(data), CachedTagger(config.name_model, config.device)
    with show_progress():
        tagger.read_ahead(labelled.passage for labelled in sentences)
        if "names" in parts:
            train_name_layer(sentences, tagger)
        examples = list(find_examples(LocalExtractor(load_ontology(), config, tagger), sentences))
        if "shortlist" in parts:
            save_part("shortlist", {"weights": fit_shortlist(examples, features_of(examples))})
        scored = with_priors(examples)
        if "adapter" in parts:
            train_adapter(config.entailment_model, list(dict.fromkeys(verifier_examples(scored, seed))), seed)
        if "calibration" in parts:
            calibrate(scored, FactVerifier(config.entailment_model, config.device))


if __name__ == "__main__":
    main()
