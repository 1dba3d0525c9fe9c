"""Small data sets and quick settings for evidence_gnn's tests."""

import json
from pathlib import Path

from evidence_gnn import Config

SAMPLES = Path(__file__).parent.parent / "evidence_gnn" / "samples"


def quick_config(**settings):
    network = {"epochs": 3, "members": 2, "tuning_share": 0.5, "learning_rate": 0.01}
    return Config.model_validate(
        {"folds": 2, "network": network, "entailment_model": "", "first_stage": {"landmarks": 200}} | settings
    )


def write_tables(folder, **tables):
    """A list of records becomes JSON Lines, and a text becomes a CSV file."""
    folder.mkdir(parents=True, exist_ok=True)
    for stem, rows in tables.items():
        if isinstance(rows, str):
            (folder / f"{stem}.csv").write_text(rows, encoding="utf-8")
        else:
            (folder / f"{stem}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
