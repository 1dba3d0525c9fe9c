"""Where and how a pretrained model runs: device, precision, loading and batching."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from evigraph_common.cache import ContentCache
from evigraph_common.errors import InputError, ServiceError
from evigraph_common.progress import track

if TYPE_CHECKING:
    import torch

T = TypeVar("T")
P = ParamSpec("P")

SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
SETTINGS_FILES = ["*.json", "*.txt", "*.model"]

TOKENIZING = threading.RLock()
"""Held while a shared tokenizer runs: each call sets its length, which another thread must not change."""

_TEXTS_PER_STEP = 1024
_PLACEHOLDER_TOKENS = 2
_LOADING = threading.RLock()


def loaded_once(load: Callable[P, T]) -> Callable[P, T]:
    """Cache a loader's results. Threads take turns, since loading a model changes torch's global state."""
    cached: Callable[..., T] = cache(load)

    @wraps(load)
    def in_turn(*arguments: P.args, **options: P.kwargs) -> T:
        with _LOADING:
            return cached(*arguments, **options)

    return in_turn


def choose_device(name: str | None = None) -> "torch.device":
    """The device called `name`, or the best one present."""
    import torch

    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if name is None:
        return best
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise InputError(f"unknown device {name!r}; use cpu, cuda, cuda:1 or mps") from error
    if device.type != "cpu" and (
        device.type != best.type or (device.index or 0) >= torch.accelerator.device_count()
    ):
        raise InputError(f"device {name!r} is not present; the best one here is {best.type}")
    return device


def fast_dtype(device: "torch.device") -> "torch.dtype":
    """bfloat16 where the hardware has instructions for it; emulated, it is slower than float32."""
    import torch

    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def load_pretrained(load: Callable[..., T], name: str, **options: Any) -> T:
    """Call `load(name, **options)`, going to the hub only for a model that is not on this machine."""
    from huggingface_hub import snapshot_download
    from transformers.utils import logging

    def attempt(*, offline: bool) -> T:
        # Missing weights are an error, but a missing vocabulary or pooling setting silently gets a default.
        folder = name
        if not Path(name).is_dir():
            folder = str(snapshot_download(name, allow_patterns=SETTINGS_FILES, local_files_only=offline))
        # Given a hub name, the hub's client may go online even for a model that it has.
        return load(folder if offline else name, local_files_only=offline, **options)

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    with suppress(OSError, ValueError):
        return attempt(offline=True)
    try:
        return attempt(offline=False)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ServiceError(f"the model {name!r} cannot be loaded or downloaded: {cause}") from error


def check_vocabulary(tokenizer: Any, name: str) -> None:
    """Without its files a tokenizer still loads, and reads every word as unknown."""
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + _PLACEHOLDER_TOKENS:
        raise ServiceError(f"the model {name!r} lacks its tokenizer's files; download it again")


@loaded_once
def load_transformer(name: str, head: str, device: "torch.device", dtype: "torch.dtype") -> tuple[Any, Any]:
    """`(tokenizer, model)` for inference, shared within the process. `head` names a transformers class."""
    import transformers

    model = load_pretrained(getattr(transformers, head).from_pretrained, name, dtype=dtype)
    tokenizer = load_pretrained(transformers.AutoTokenizer.from_pretrained, name)
    check_vocabulary(tokenizer, name)
    return tokenizer, model.to(device).eval().requires_grad_(False)


def length_batches(lengths: Sequence[int], tokens_per_batch: int) -> list[list[int]]:
    """Group indices of like length, so that no padded batch but a lone text exceeds `tokens_per_batch`."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[index] > tokens_per_batch:
            batches.append([])
        batches[-1].append(index)
    return batches


def padded_batch(
    tokenizer: Any, encoded: Mapping[str, Any], rows: Sequence[int], device: "torch.device"
) -> dict[str, Any]:
    """A model's inputs for some `rows` of what the tokenizer gave."""
    import torch

    batch = tokenizer.pad({field: [values[row] for row in rows] for field, values in encoded.items()})
    return {field: torch.tensor(values, device=device) for field, values in batch.items()}


def model_identity(name: str) -> str:
    """What tells one model from another in a cache: a folder's files can change under the same name."""
    folder = Path(name)
    if not folder.is_dir():
        return name
    changed = max((file.stat().st_mtime_ns for file in folder.rglob("*")), default=0)
    return f"{folder.resolve()}@{changed}"


def compute_once(
    texts: Sequence[str],
    compute: Callable[[list[str]], NDArray[np.float32]],
    store: ContentCache | None,
    description: str,
) -> NDArray[np.float32]:
    """One row for each of `texts` (not empty), computing only the distinct ones that `store` lacks."""
    distinct = dict.fromkeys(texts)
    known = store.get(distinct) if store else {}
    new = sorted((text for text in distinct if text not in known), key=lambda text: (len(text), text))
    # Steps let an interrupted run keep what it has. Without a store they would only cut across batches.
    size = _TEXTS_PER_STEP if store else len(new)
    for start in track(range(0, len(new), size), description):
        step = new[start : start + size]
        rows = {text: row.tobytes() for text, row in zip(step, compute(step), strict=True)}
        known.update(rows)
        if store:
            store.put(rows)
    packed = bytearray().join(known[text] for text in texts)
    return np.frombuffer(packed, dtype=np.float32).reshape(len(texts), -1)
