"""Sentence models that are a transformer and a mean, which run without importing sentence-transformers."""

import json
from pathlib import Path
from typing import Any

_PLAIN_MODULES = (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
_PLAIN_ARCHITECTURES = ("bert", "distilbert", "mpnet", "roberta", "xlm-roberta")


def mean_pooled_length(folder: Path) -> int | None:
    """The tokens that a model reads, if its settings ask for the mean of their states and no more."""

    def settings(file: str) -> Any:
        return json.loads((folder / file).read_bytes()) if (folder / file).is_file() else {}

    modules = settings("modules.json")
    if [module["type"].rpartition(".")[2] for module in modules] not in _PLAIN_MODULES or modules[0]["path"]:
        return None
    pooling = settings(f"{modules[1]['path']}/config.json")
    modes = [mode for mode, is_on in pooling.items() if mode.startswith("pooling_mode") and is_on]
    reading = {key: value for key, value in settings("sentence_bert_config.json").items() if value}
    whole = settings("config_sentence_transformers.json")
    is_plain = (
        modes == ["pooling_mode_mean_tokens"]
        and list(reading) == ["max_seq_length"]
        and settings("config.json").get("model_type") in _PLAIN_ARCHITECTURES
        and not (whole.get("default_prompt_name") or whole.get("truncate_dim"))
    )
    return int(reading["max_seq_length"]) if is_plain else None


def mean_states(model: Any, inputs: dict[str, Any]) -> Any:
    """`[texts, width]`: the mean over each text's own tokens, in one padded batch."""
    mask = inputs["attention_mask"].unsqueeze(-1)
    return (model(**inputs).last_hidden_state.float() * mask).sum(dim=1) / mask.sum(dim=1)
