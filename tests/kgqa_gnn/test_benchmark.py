import numpy as np

from kgqa_bench import sides
from kgqa_bench.webqsp_like import write_dataset


def test_the_benchmarks_two_sides_give_the_same_outputs(tmp_path, monkeypatch):
    monkeypatch.setenv("EVIGRAPH_CACHE", str(tmp_path / "cache"))
    for name in ("_TRAINING_BATCH", "_OUR_STEPS", "_BASELINE_STEPS"):
        monkeypatch.setattr(sides, name, 1)
    # Enough relations for inference to take the folded path.
    write_dataset(
        tmp_path / "data", entities=3_000, relations=200, questions={"train": 2, "dev": 1, "test": 2}
    )
    ours = sides.measure_ours(tmp_path / "data", tmp_path / "model")["outputs"]
    baseline = sides.measure_baseline(tmp_path / "data", tmp_path / "model")["outputs"]
    assert len(ours) == 2
    for p, padded in zip(ours, baseline, strict=True):
        np.testing.assert_allclose(p, padded[: len(p)], rtol=1e-2, atol=1e-7)
