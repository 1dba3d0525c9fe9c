"""The parts of tools/bench_chunk_kg.py."""
