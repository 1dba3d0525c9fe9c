"""Documents to a knowledge graph whose every edge has a quote.

A *chunk* is a passage of a document. A *store* is a SQLite file or a Neo4j database, and a *group* is one of
the separate graphs that it holds.
"""

import lazy_loader

# The exports are listed in __init__.pyi, and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
