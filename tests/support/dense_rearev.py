"""ReaRev for one question, with a dense adjacency tensor and the tensor names of GNN-RAG's checkpoints."""

import torch
from torch.nn import functional


def checkpoint_weights(width, dim, instructions, layers, dtype=torch.float32):
    shapes = {
        "instruction.question_emb": (dim, width),
        "instruction.cq_linear": (dim, 4 * dim),
        "instruction.ca_linear": (1, dim),
        "type_layer.kb_self_linear": (dim, dim),
        "reasoning.score_func": (1, dim),
        **{f"instruction.question_linear{k}": (dim, dim) for k in range(instructions)},
        **{f"reasoning.rel_linear{layer}": (dim, dim) for layer in range(layers)},
        **{f"reasoning.e2e_linear{layer}": (dim, (1 + 2 * instructions) * dim) for layer in range(layers)},
    }
    unbiased = {f"reform{k}.fusion.{part}": (dim, 3 * dim) for k in range(instructions) for part in "rg"}
    unbiased["self_att_r.attn_linear"] = (1, dim)
    random = torch.Generator().manual_seed(0)
    weights = {
        f"{name}.weight": torch.randn(shape, generator=random, dtype=dtype) * (2 / shape[1]) ** 0.5
        for name, shape in (shapes | unbiased).items()
    }
    return weights | {
        f"{name}.bias": torch.randn(shape[0], generator=random, dtype=dtype) / 4
        for name, shape in shapes.items()
    }


def linear(weights, name, values):
    return functional.linear(values, weights[f"{name}.weight"], weights.get(f"{name}.bias"))


def pooled_relation(weights, states):
    tokens = linear(weights, "instruction.question_emb", states)
    return (linear(weights, "self_att_r.attn_linear", tokens).softmax(dim=0) * tokens).sum(dim=0)


def adjacency(subgraph, along):
    """`[heads, relations, tails]`: the number of such triples, with the self-loop as the last relation."""
    size = len(subgraph.nodes)
    edges = torch.zeros(size, len(along), size, dtype=along.dtype)
    for head, relation, tail in [*subgraph.triples.tolist(), *((node, -1, node) for node in range(size))]:
        edges[head, relation, tail] += 1
    return edges


def dense_instructions(weights, tokens, count):
    instructions = [torch.zeros_like(tokens[0])]
    for k in range(count):
        last, seen = instructions[-1], linear(weights, f"instruction.question_linear{k}", tokens[0])
        context = linear(weights, "instruction.cq_linear", torch.cat([last, seen, seen - last, seen * last]))
        attention = linear(weights, "instruction.ca_linear", context * tokens).softmax(dim=0)
        instructions.append((attention * tokens).sum(dim=0))
    return instructions[1:]


def dense_rearev(weights, question, along, against, subgraph, iterations, mask_topics=False):
    """`along` and `against` hold a vector for each relation, and the self-loop's last."""
    size, count = len(subgraph.nodes), sum(name.endswith("fusion.g.weight") for name in weights)
    layers = sum("e2e_linear" in name for name in weights) // 2
    edges = adjacency(subgraph, along)
    instructions = dense_instructions(weights, linear(weights, "instruction.question_emb", question), count)
    h = ((edges.sum(dim=2) + edges.sum(dim=0).T) @ linear(weights, "type_layer.kb_self_linear", along)).relu()
    is_topic = torch.arange(size) < subgraph.topics
    for _ in range(iterations):
        p = is_topic.to(h.dtype) / max(subgraph.topics, 1)
        for layer in range(layers):
            parts = [h]
            for instruction in instructions:
                for vectors, pattern in ((along, "u,urv,rd->vd"), (against, "u,vru,rd->vd")):
                    messages = (linear(weights, f"reasoning.rel_linear{layer}", vectors) * instruction).relu()
                    parts.append(torch.einsum(pattern, p, edges, messages))
            h = linear(weights, f"reasoning.e2e_linear{layer}", torch.cat(parts, dim=1)).relu()
            scores = linear(weights, "reasoning.score_func", h)[:, 0]
            p = scores.masked_fill(is_topic & mask_topics, -1e9).softmax(dim=0)
        y = h[is_topic].sum(dim=0)
        for k, old in enumerate(instructions):
            z = torch.cat([old, y, old - y])
            gate = linear(weights, f"reform{k}.fusion.g", z).sigmoid()
            instructions[k] = gate * linear(weights, f"reform{k}.fusion.r", z) + (1 - gate) * old
    return p
