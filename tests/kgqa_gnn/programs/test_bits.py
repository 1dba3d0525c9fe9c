from hypothesis import given
from hypothesis import strategies as st

from kgqa_gnn.programs import bits


@given(st.sets(st.integers(0, 80), min_size=1))
def test_bits_agree_with_sets(positions):
    packed, first, last = bits.as_bits(positions), min(positions), max(positions)
    assert list(bits.positions_of(packed)) == sorted(positions)
    assert (bits.first_of(packed), bits.last_of(packed)) == (first, last)
    assert bits.span_of(packed) == bits.as_bits(range(first, last + 1))
    assert bits.after(packed, 2) == bits.as_bits([last + 1, last + 2])
    runs = list(bits.runs_in(packed))
    assert bits.union(runs) == packed
    assert list(map(bits.first_of, runs)) == sorted(at for at in positions if at - 1 not in positions)
