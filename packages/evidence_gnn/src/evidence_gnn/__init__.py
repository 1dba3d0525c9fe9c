"""Which sentences of a document support a criterion, if any. docs/evidence_gnn.md describes these names."""

import lazy_loader

# The exports are listed in __init__.pyi, and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
