"""Where and how a pretrained model runs: device, precision, loading and batching."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from evigraph_common.cache import ContentCache
from evigraph_common.encoders.hub import exact_name, load_pretrained
from evigraph_common.errors import InputError, ServiceError
from evigraph_common.progress import track

if TYPE_CHECKING:
    import torch

T = TypeVar("T")
P = ParamSpec("P")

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


def check_vocabulary(tokenizer: Any, name: str) -> None:
    """Without its files a tokenizer still loads, and reads every word as unknown."""
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + _PLACEHOLDER_TOKENS:
        raise ServiceError(f"the model {name!r} lacks its tokenizer's files; download it again")


def load_transformer(name: str, head: str, device: "torch.device", dtype: "torch.dtype") -> tuple[Any, Any]:
    """`(tokenizer, model)` for inference, shared within the process. `head` names a transformers class."""
    return _load_transformer(exact_name(name), head, device, dtype)


@loaded_once
def _load_transformer(name: str, head: str, device: "torch.device", dtype: "torch.dtype") -> tuple[Any, Any]:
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
