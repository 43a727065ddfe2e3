"""Top-k and top-p sampling, and beam search, for a bigram language model.

Each function takes the operator namespace as `api`, so the same source runs on `paddle_ops_jax` and on Paddle.
"""

import jax
import jax.numpy as jnp

import paddle_ops_jax as pj


def sample_top_k(api, log_probabilities, noise, k):
    """Sample a token for each row among its `k` most probable ones. `noise` is Gumbel noise of shape (rows, k)."""
    scores, tokens = api.topk(log_probabilities, k)
    return api.index_sample(tokens, api.argmax(scores + noise, -1, keepdim=True))


def sample_top_p(api, probabilities, noise, p):
    """Sample among the most probable tokens whose sum reaches `p`. `noise` is exponential, of the same shape."""
    tokens = api.argsort(probabilities, descending=True, stable=True)
    ranked = api.index_sample(probabilities, tokens)
    nucleus = api.masked_fill(ranked, ranked.cumsum(-1) - ranked >= p, 0.0)
    return api.index_sample(tokens, api.argmax(nucleus / noise, -1, keepdim=True))


def search_beams(api, transitions, first_tokens, beam_count, step_count):
    """Return the tokens, of shape (samples, beams, steps), and the scores of the best continuations.

    Row `t` of `transitions` holds the log-probabilities of the token that follows `t`.
    """
    vocabulary_size = transitions.shape[0]
    candidates = api.embedding(first_tokens, transitions)
    step_tokens, step_parents = [], []
    for _ in range(step_count):
        scores, indices = api.topk(api.flatten(candidates, 1), beam_count)
        step_parents.append(indices // vocabulary_size)
        step_tokens.append(indices % vocabulary_size)
        candidates = api.unsqueeze(scores, -1) + api.embedding(step_tokens[-1], transitions)
    return api.transpose(api.gather_tree(api.stack(step_tokens), api.stack(step_parents)), [1, 2, 0]), scores


@jax.jit
def decode_tokens(key, transitions, first_tokens):
    top_k_key, top_p_key = jax.random.split(key)
    log_probabilities = pj.embedding(first_tokens, transitions)
    top_k_noise = jax.random.gumbel(top_k_key, (len(first_tokens), 5))
    top_p_noise = jax.random.exponential(top_p_key, log_probabilities.shape)
    return {
        "top-k": sample_top_k(pj, log_probabilities, top_k_noise, k=5),
        "top-p": sample_top_p(pj, jnp.exp(log_probabilities), top_p_noise, p=0.9),
        "beams": search_beams(pj, transitions, first_tokens, beam_count=3, step_count=4)[0],
    }


if __name__ == "__main__":
    transitions = jax.nn.log_softmax(3 * jax.random.normal(jax.random.key(0), (100, 100)))
    for method, tokens in decode_tokens(jax.random.key(1), transitions, jnp.array([7, 42])).items():
        print(method, tokens.tolist())
