"""Score entity resolution on company aliases: `uv run tools/eval_entities.py DATA`

Every pair of names counts. Tickers that share a name are one company.
"""

import json
import sys
from collections import Counter
from collections.abc import Collection
from itertools import combinations
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from chunk_kg.resolution.clusters import resolve
from chunk_kg.resolution.suggestions import suggest_pairs
from evigraph_common.files import read_jsonl


def score_aliases(data: Path, split: str = "dev") -> dict[str, dict[str, float]]:
    """Precision and recall of the pairs that are merged unasked, of those suggested, and of both."""
    rows = [row["aliases"] for _, row in read_jsonl(data / "chunk_kg/company_aliases" / f"{split}.jsonl.gz")]
    names = {name for aliases in rows for name in aliases}
    companies = DisjointSet(names)
    for aliases in rows:
        for name in aliases:
            companies.merge(aliases[0], name)
    true_pairs = sum(size * (size - 1) // 2 for size in Counter(companies[name] for name in names).values())

    def score(pairs: Collection[tuple[str, str]]) -> dict[str, float]:
        right = sum(companies.connected(*pair) for pair in pairs)
        return {"pairs": len(pairs), "precision": right / len(pairs), "recall": right / true_pairs}

    merged = {pair for cluster in resolve(names) for pair in combinations(sorted(cluster.spellings), 2)}
    suggested = {(pair.first, pair.second) for pair in suggest_pairs(names)}
    return {"merged": score(merged), "suggested": score(suggested), "both": score(merged | suggested)}


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    print(json.dumps(score_aliases(Path(sys.argv[1])), indent=2))
