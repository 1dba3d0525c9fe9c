"""Data sets of any size with planted evidence, and with their own candidates so that no encoder runs."""

import json
from pathlib import Path

import numpy as np
import polars as pl

_FILLER_WORDS = 500


def write_synthetic(
    folder: Path, posts: int, criteria: int = 10, sentences: int = 20, dimension: int = 32, rate: float = 0.45
) -> Path:
    """A gold sentence mostly holds its criterion's cue word, and scores somewhat higher than the rest."""
    random = np.random.default_rng(0)
    shape = (posts, criteria, sentences)
    gold = np.zeros(shape, bool)
    np.put_along_axis(gold, random.integers(sentences, size=(posts, criteria, 2)), True, axis=2)
    gold &= random.random((posts, criteria, 1)) < rate
    cued = (gold & (random.random(shape) < 0.85)) | (random.random(shape) < 0.005)
    filler = random.integers(_FILLER_WORDS, size=(posts, sentences, 10))
    texts = [
        " ".join(
            [*map(_word, filler[p, s]), *(_word(_FILLER_WORDS + c) for c in np.flatnonzero(cued[p, :, s]))]
        )
        for p in range(posts)
        for s in range(sentences)
    ]
    post, criterion, sid = np.indices(shape).reshape(3, -1)
    uids = [f"p{p}_{s}" for p in range(posts) for s in range(sentences)]
    folder.mkdir(parents=True)
    pl.DataFrame(
        {
            "post_id": [f"p{p}" for p in post],
            "criterion_id": [f"c{c}" for c in criterion],
            "sid": sid,
            "sent_uid": pl.Series(uids).gather(post * sentences + sid),
            "sentence": pl.Series(texts).gather(post * sentences + sid),
            "reranker_score": (1.5 * gold + random.normal(size=shape)).ravel().round(4),
            "is_gold": gold.ravel(),
        }
    ).write_parquet(folder / "candidates.parquet")
    # A post's sentences share a direction, so that about half of their cosines pass 0.5.
    vectors = random.standard_normal((posts, sentences + 1, dimension), np.float32)
    np.save(
        folder / "dense.npy",
        (vectors[:, 1:] + vectors[:, :1]).reshape(-1, dimension) / np.float32(dimension**0.5),
    )
    (folder / "uid_to_idx.json").write_text(json.dumps({uid: row for row, uid in enumerate(uids)}))
    return folder


def _word(number: int) -> str:
    return "".join("bdfgklmnpr"[int(digit)] for digit in f"{number:03d}")
