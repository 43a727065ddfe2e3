"""A mixture of experts with top-2 routing and a fixed capacity per expert."""

import jax
import jax.numpy as jnp

import paddle_ops_jax as pj


def apply_experts(tokens, router, experts, capacity):
    """Return the gated sum of the expert outputs for each token.

    The shapes are (token_count, width) for `tokens`, (width, expert_count) for `router`, and
    (expert_count, width, width) for `experts`.
    """
    scores = jax.nn.softmax(tokens @ router)
    _, top_experts = jax.lax.top_k(scores, 2)
    routing_mask = pj.put_along_axis(jnp.zeros(scores.shape, bool), top_experts, True, axis=1)

    def apply_expert(weights, token_mask, gates):
        # "drop" discards the tokens beyond `capacity`. Unused entries hold `pj.PAD`, which gathers and scatters skip.
        (indices,) = pj.nonzero(token_mask, as_tuple=True, size=capacity, out_of_range="drop")
        return indices, jnp.tanh(pj.gather(tokens, indices) @ weights + 1) * pj.gather(gates, indices)[:, None]

    token_indices, outputs = jax.vmap(apply_expert, (0, 1, 1))(experts, routing_mask, scores)
    return pj.scatter_nd(token_indices[..., None], outputs, tokens.shape)


if __name__ == "__main__":
    keys = jax.random.split(jax.random.key(0), 3)
    arrays = map(jax.random.normal, keys, [(6, 3), (3, 4), (4, 3, 3)])
    print(jax.jit(apply_experts, static_argnums=3)(*arrays, 3))
