"""What the three systems share: errors, reading documents, ids, and checks of labels and quotes."""

import lazy_loader

# The exports are listed in __init__.pyi, and load on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
