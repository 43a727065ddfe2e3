"""Graph attention: each node averages its neighbours, weighted by a softmax over its incoming edges."""

import jax
import jax.numpy as jnp

import paddle_ops_jax as pj


def apply_attention(nodes, attention, sources, targets):
    """Return the new node features.

    `nodes` has shape (node_count, width), and `attention` has shape (width, 2). A padding edge has `pj.PAD` in both
    `sources` and `targets`.
    """
    node_count = nodes.shape[0]
    source_scores, target_scores = pj.unbind(nodes @ attention, axis=1)
    scores = jax.nn.leaky_relu(pj.gather(source_scores, sources) + pj.gather(target_scores, targets), 0.2)
    max_scores = pj.geometric.segment_max(scores, targets, num_segments=node_count)
    weights = jnp.exp(scores - pj.gather(max_scores, targets))
    weight_sums = pj.geometric.segment_sum(weights, targets, num_segments=node_count)
    weights /= pj.gather(weight_sums, targets, fill_value=1)  # A padding edge would otherwise divide by 0.
    return pj.geometric.segment_sum(weights[:, None] * pj.gather(nodes, sources), targets, num_segments=node_count)


if __name__ == "__main__":
    sources, targets = jnp.array([[0, 1, 2, pj.PAD], [2, 2, 0, pj.PAD]])
    print("Nodes 1 and 3 have no incoming edge, so their rows are zero:")
    print(jax.jit(apply_attention)(jnp.arange(8.0).reshape(4, 2), jnp.eye(2) / 4, sources, targets))
