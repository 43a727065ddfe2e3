"""Beam search with one attention layer: a `scan` that updates a key-value cache and reorders the beams."""

import jax
import jax.numpy as jnp

import paddle_ops_jax as pj


def run_beam_search(embedding, projection, first_tokens, step_count):
    """Return the tokens and the score of each beam.

    `embedding` has shape (vocabulary_size, width), and `projection` has shape (width, 3 * width).
    """
    beam_count, (vocabulary_size, width) = len(first_tokens), embedding.shape

    def decode_step(state, step):
        tokens, scores, cache, history = state
        query, key_value = pj.split(pj.gather(embedding, tokens) @ projection, [width, -1], axis=1)
        cache = pj.select_scatter(cache, key_value, axis=1, index=step)
        keys, values = pj.chunk(cache, 2, axis=2)
        logits = pj.masked_fill(jnp.einsum("bw,btw->bt", query, keys), jnp.arange(step_count) > step, -jnp.inf)
        context = jnp.einsum("bt,btw->bw", jax.nn.softmax(logits), values)
        candidate_scores = scores[:, None] + jax.nn.log_softmax(context @ embedding.T)
        scores, top_indices = jax.lax.top_k(candidate_scores.ravel(), beam_count)
        parents, tokens = jnp.divmod(top_indices, vocabulary_size)
        history = pj.select_scatter(pj.gather(history, parents), tokens, axis=1, index=step)
        return (tokens, scores, pj.gather(cache, parents), history), None

    cache = jnp.zeros((beam_count, step_count, 2 * width))
    history = jnp.zeros((beam_count, step_count), jnp.int32)
    initial_state = first_tokens, jnp.zeros(beam_count), cache, history
    (_, scores, _, history), _ = jax.lax.scan(decode_step, initial_state, jnp.arange(step_count))
    return history, scores


if __name__ == "__main__":
    weights = map(jax.random.normal, jax.random.split(jax.random.key(0)), [(9, 4), (4, 12)])
    print(*jax.jit(run_beam_search, static_argnums=3)(*weights, jnp.array([0, 1, 2]), 5), sep="\n")
