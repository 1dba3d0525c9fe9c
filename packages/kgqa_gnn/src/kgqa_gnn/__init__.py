"""Multi-hop answers over a knowledge graph.

A *KB* is a knowledge base of triples, and a *topic* is an entity that a question names. A *gold* answer is a
true one. An entity's *external* id is its id in the KB, its *global* id its number among all entities, and
its *local* id its number in one question's subgraph.
"""

import lazy_loader

# The exports are listed in __init__.pyi, and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
