"""Which sentences of a document support a criterion, if any.

A *post* is a document, and a *query* is one post with one criterion. A *sid* is a sentence's place in its
post, from 0. A *gold* sentence is one that is labelled as evidence.
"""

import lazy_loader

# The exports are listed in __init__.pyi, and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
