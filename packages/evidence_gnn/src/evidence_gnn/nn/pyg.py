"""What we use of PyTorch Geometric, imported without a warning that users can do nothing about."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message=".*torch.jit.script")
    from torch_geometric.data import Data
    from torch_geometric.nn import MessagePassing
    from torch_geometric.utils import degree, scatter, softmax

__all__ = ["Data", "MessagePassing", "degree", "scatter", "softmax"]
