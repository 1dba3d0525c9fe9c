"""The model that marks an answer in a text: a pretrained reader with our adapter added in."""

import hashlib
import json
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from evigraph_common.cache import ContentCache
from evigraph_common.encoders import choose_device, fast_dtype, length_batches, load_pretrained
from evigraph_common.encoders.hub import READER_MODEL, model_identity
from evigraph_common.encoders.runtime import TOKENIZING, compute_once, loaded_once
from evigraph_common.saved import Format, load_arrays
from evigraph_common.schemas import Schema, validate

if TYPE_CHECKING:
    import torch

FORMAT = Format("reader-adapter", 1)
CARD_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
SHIPPED_READER = Path(__file__).parent / "weights" / "reader"
MOST_TOKENS = 384
MOST_QUESTION_CHARACTERS = 400

_MOST_ANSWER_TOKENS = 30
_SPANS = 24
_TOKENS_PER_BATCH = 512


class ReaderCard(Schema):
    base: str = READER_MODEL
    """The hub name or folder of the model that the adapter was trained on."""


class Span(NamedTuple):
    """`text` stands at `start` of the text that was read."""

    text: str
    start: int
    margin: float
    """The log odds of this span against "the text has no answer"."""
    share: float
    """Its probability, given that the text has an answer."""


class Reader:
    """Loads its model when it is first needed, and keeps what it has read in the cache."""

    def __init__(self, device: str | None = None, folder: Path = SHIPPED_READER) -> None:
        self._device = device
        self._folder = folder

    @cached_property
    def _cache(self) -> ContentCache:
        base = model_identity(_card(self._folder).base)
        return ContentCache("read-spans", f"{base} {_checksum(self._folder)}")

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[list[Span]]:
        """For each `(question, text)`, its likeliest spans, best first."""
        if not pairs:
            return []
        rows = compute_once([json.dumps(pair) for pair in pairs], self._compute, self._cache, "Reading")
        read = []
        for (_, text), row in zip(pairs, rows, strict=True):
            spans = []
            for start, end, margin, share in row.reshape(_SPANS, -1).tolist():
                if words := text[int(start) : int(end)].strip():
                    spans.append(Span(words, int(start), margin, share))
            read.append(spans)
        return read

    def _compute(self, keys: list[str]) -> NDArray[np.float32]:
        import torch

        tokenizer, model = _load(self._folder, choose_device(self._device))
        with TOKENIZING:
            encoded = encode_pairs(tokenizer, [json.loads(key) for key in keys])
        rows = np.zeros((len(keys), _SPANS, 4), np.float32)
        for batch in length_batches([len(ids) for ids in encoded["input_ids"]], _TOKENS_PER_BATCH):
            inputs = tokenizer.pad({"input_ids": [encoded["input_ids"][at] for at in batch]})
            with torch.inference_mode():
                output = model(
                    **{name: torch.tensor(ids, device=model.device) for name, ids in inputs.items()}
                )
            starts, ends = output.start_logits.float().cpu(), output.end_logits.float().cpu()
            for at, start_logits, end_logits in zip(batch, starts.numpy(), ends.numpy(), strict=True):
                spans = _best_spans(encoded.encodings[at], start_logits, end_logits)
                rows[at, : len(spans)] = spans
        return rows.reshape(len(keys), -1)


def encode_pairs(tokenizer: Any, pairs: Sequence[Sequence[str]]) -> Any:
    """Tokenise `(question, text)` pairs, the same way for training and for reading."""
    questions = [question[-MOST_QUESTION_CHARACTERS:] for question, _ in pairs]
    questions = [question.lower() if question.isupper() else question for question in questions]
    texts = [text for _, text in pairs]
    return tokenizer(questions, texts, truncation=True, max_length=MOST_TOKENS, split_special_tokens=True)


def _best_spans(
    encoding: Any, start_logits: NDArray[np.float32], end_logits: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Rows of start, end, margin and share. A span neither begins nor ends inside a word."""
    tokens = np.array([at for at, part in enumerate(encoding.sequence_ids) if part == 1], int)
    if not len(tokens):
        return np.zeros((0, 4), np.float32)
    words = np.array(encoding.word_ids)[tokens]
    is_break = words[1:] != words[:-1]
    firsts, lasts = tokens[np.r_[True, is_break]], tokens[np.r_[is_break, True]]
    scores = start_logits[firsts, None] + end_logits[None, lasts]
    lengths = lasts[None, :] - firsts[:, None]
    scores[(lengths < 0) | (lengths >= _MOST_ANSWER_TOKENS)] = -np.inf
    best = np.argsort(-scores, axis=None, kind="stable")[: min(_SPANS, np.isfinite(scores).sum())]
    first, last = np.unravel_index(best, scores.shape)
    offsets = np.array(encoding.offsets)
    margins = scores[first, last] - start_logits[0] - end_logits[0]
    shares = np.exp(scores[first, last] - logsumexp(scores)) if len(best) else margins
    columns = [offsets[firsts[first], 0], offsets[lasts[last], 1], margins, shares]
    return np.stack(columns, axis=1).astype(np.float32)


def _card(folder: Path) -> ReaderCard:
    return validate(ReaderCard, FORMAT.read(folder / CARD_FILE), folder / CARD_FILE)


@loaded_once
def _load(folder: Path, device: "torch.device") -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForQuestionAnswering, AutoTokenizer

    card = _card(folder)
    model = load_pretrained(AutoModelForQuestionAnswering.from_pretrained, card.base).requires_grad_(False)
    adapter = {
        name: torch.tensor(array).float() for name, array in load_arrays(folder / WEIGHTS_FILE).items()
    }
    # Added to the weights once, a LoRA adapter costs nothing when the model runs.
    for name in adapter:
        if name.endswith(".down"):
            layer = name.removesuffix(".down")
            model.get_submodule(layer).weight.addmm_(adapter[f"{layer}.up"], adapter[name])
    tokenizer = load_pretrained(AutoTokenizer.from_pretrained, card.base)
    return tokenizer, model.to(device, fast_dtype(device)).eval()


@cache
def _checksum(folder: Path) -> str:
    """Cached spans belong to one adapter, wherever it is installed."""
    return hashlib.sha256(
        (folder / CARD_FILE).read_bytes() + (folder / WEIGHTS_FILE).read_bytes()
    ).hexdigest()
