"""The generator, baseline and data converters behind the KGQA benchmarks."""
