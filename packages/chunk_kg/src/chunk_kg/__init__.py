"""Documents to a knowledge graph whose every edge has a quote. docs/chunk_kg.md describes these names."""

import lazy_loader

# The exports are listed in __init__.pyi, and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
