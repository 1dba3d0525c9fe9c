"""What the three systems share. docs/architecture.md describes these names; the submodules are internal."""

from typing import TYPE_CHECKING

from evigraph_common.errors import EvigraphError, InputError, ServiceError
from evigraph_common.lazy import lazy_exports

if TYPE_CHECKING:
    from evigraph_common.ids import IdRegistry, LocalIds
    from evigraph_common.leakage import LeakageError, assert_disjoint, assert_no_leakage
    from evigraph_common.provenance import Citation, ProvenanceError, Violation, assert_provenance

__all__ = [
    "Citation",
    "EvigraphError",
    "IdRegistry",
    "InputError",
    "LeakageError",
    "LocalIds",
    "ProvenanceError",
    "ServiceError",
    "Violation",
    "assert_disjoint",
    "assert_no_leakage",
    "assert_provenance",
]

__getattr__ = lazy_exports(
    __name__,
    {
        "ids": ["IdRegistry", "LocalIds"],
        "leakage": ["LeakageError", "assert_disjoint", "assert_no_leakage"],
        "provenance": ["Citation", "ProvenanceError", "Violation", "assert_provenance"],
    },
)
