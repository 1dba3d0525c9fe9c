"""Top-level exports that load on first use, so that importing a package loads no torch."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def lazy_exports(package: str, exports: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """A module `__getattr__` for the names that `exports` lists under each submodule.

    Use it as `__getattr__ = lazy_exports(__name__, {"training": ["train"]})`, beside `__all__` and the same
    imports under `TYPE_CHECKING`. No export may share a submodule's name, which would hide it once imported.
    """
    homes = {name: module for module, names in exports.items() for name in names}

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        value = getattr(import_module(f"{package}.{homes[name]}"), name)
        setattr(sys.modules[package], name, value)
        return value

    return load
