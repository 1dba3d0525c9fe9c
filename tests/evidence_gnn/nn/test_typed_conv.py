import pytest
import torch

from evidence_gnn.nn.typed_conv import TypedConv


def test_the_convolution_equals_pygs_in_values_and_gradients():
    from torch_geometric.nn import RGCNConv

    torch.manual_seed(0)
    ours, theirs = TypedConv(4, 3, 0), RGCNConv(4, 4, 3)
    by_type = ours.by_type.view(4, 3, 4).transpose(0, 1)
    theirs.load_state_dict({"weight": by_type, "root": ours.root.weight.T, "bias": ours.root.bias})
    nodes, edges, types = (
        torch.randn(9, 4, requires_grad=True),
        torch.randint(8, (2, 40)),
        torch.randint(3, (40,)),
    )
    results = ours(nodes, edges, types, torch.zeros(40, 0)), theirs(nodes, edges, types)
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(result.square().sum(), nodes) for result in results))


def dense_convolution(conv, nodes, adjacency, edge_features):
    """`adjacency` is `[types, source, target]`, and `edge_features` is `[source, target, features]`."""
    width = nodes.shape[1]
    updated = conv.root(nodes)
    for edge_type, edges in enumerate(adjacency):
        weight = conv.by_type[:, edge_type * width : (edge_type + 1) * width]
        messages = (nodes @ weight)[:, None] + edge_features @ conv.by_feature
        total = (messages * edges[:, :, None]).sum(dim=0)
        updated = updated + total / edges.sum(dim=0).clamp(min=1)[:, None]
    return updated


@pytest.mark.parametrize(
    ("types", "features", "density"), [(3, 2, 0.3), (3, 0, 0.3), (1, 2, 1.0), (3, 2, 0.0), (0, 0, 0.0)]
)
def test_the_convolution_equals_a_dense_one_in_values_and_gradients(types, features, density):
    torch.manual_seed(0)
    conv = TypedConv(4, types, features)
    torch.nn.init.normal_(conv.by_feature)
    nodes = torch.randn(7, 4, requires_grad=True)
    edge_features = torch.randn(7, 7, features, requires_grad=True)
    adjacency = torch.rand(types, 7, 7) < density
    edge_type, source, target = adjacency.nonzero().T

    sparse = conv(nodes, torch.stack([source, target]), edge_type, edge_features[source, target])
    dense = dense_convolution(conv, nodes, adjacency, edge_features)

    def gradients(output):
        inputs = [nodes, edge_features, *conv.parameters()]
        return torch.autograd.grad(output.square().sum(), inputs, materialize_grads=True)

    torch.testing.assert_close(sparse, dense)
    torch.testing.assert_close(gradients(sparse), gradients(dense), atol=1e-4, rtol=1e-4)


def test_pygs_hooks_reach_the_messages():
    conv, nodes = TypedConv(4, 2, 0), torch.randn(3, 4)
    edges = torch.tensor([[0, 1], [1, 2]]), torch.tensor([0, 1]), torch.zeros(2, 0)
    assert not conv(nodes, *edges).equal(conv.root(nodes))
    conv.register_message_forward_hook(lambda module, inputs, messages: 0 * messages)
    assert conv(nodes, *edges).equal(conv.root(nodes))


def test_pyg_generates_no_code_for_the_layer():
    assert TypedConv(4, 2, 0).propagate.__module__ == TypedConv.__module__
