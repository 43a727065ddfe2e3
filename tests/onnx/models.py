"""Three Equinox models that use the operators. The tests export them, and the ONNX benchmark times them."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jax import lax

import paddle_ops_jax as pj


def map_tokens(layer, x):
    return jax.vmap(jax.vmap(layer))(x)


def make_layer_norm(width, key):
    """Return a layer whose scale and bias are random, as after training."""
    weight, bias = 0.1 * jax.random.normal(key, (2, width))
    return eqx.tree_at(lambda layer: (layer.weight, layer.bias), eqx.nn.LayerNorm(width), (1 + weight, bias))


class TransformerBlock(eqx.Module):
    attention_norm: eqx.nn.LayerNorm
    query_key_value: eqx.nn.Linear
    projection: eqx.nn.Linear
    mlp_norm: eqx.nn.LayerNorm
    expansion: eqx.nn.Linear
    contraction: eqx.nn.Linear
    head_count: int = eqx.field(static=True)

    def __init__(self, width, head_count, key):
        sizes = [(width, 3 * width), (width, width), (width, 4 * width), (4 * width, width)]
        layers = [eqx.nn.Linear(*pair, key=subkey) for pair, subkey in zip(sizes, jax.random.split(key, 4))]
        self.query_key_value, self.projection, self.expansion, self.contraction = layers
        self.attention_norm, self.mlp_norm = (make_layer_norm(width, subkey) for subkey in jax.random.split(key))
        self.head_count = head_count

    def __call__(self, x, cache, positions):
        """`x` is (batch, sequence, width). `cache` holds keys and values of shape (batch, heads, capacity, depth)."""
        depth = x.shape[2] // self.head_count
        sections = pj.chunk(map_tokens(self.query_key_value, map_tokens(self.attention_norm, x)), 3, axis=2)
        query, *entries = (s.reshape(*x.shape[:2], self.head_count, depth).swapaxes(1, 2) for s in sections)
        keys, values = cache = [pj.setitem(old, jnp.s_[:, :, positions], new) for old, new in zip(cache, entries)]
        is_future = jnp.arange(keys.shape[2]) > positions[:, None]
        weights = jax.nn.softmax(pj.masked_fill(query @ keys.mT * depth**-0.5, is_future, -jnp.inf))
        x += map_tokens(self.projection, (weights @ values).swapaxes(1, 2).reshape(x.shape))
        hidden = jax.nn.gelu(map_tokens(self.expansion, map_tokens(self.mlp_norm, x)), approximate=False)
        return x + map_tokens(self.contraction, hidden), cache


class Transformer(eqx.Module):
    token_table: jax.Array
    position_table: jax.Array
    blocks: list[TransformerBlock]
    norm: eqx.nn.LayerNorm
    head: eqx.nn.Linear

    def __init__(self, vocabulary_size, width, head_count, block_count, capacity, key):
        keys = jax.random.split(key, block_count + 3)
        self.token_table = jax.random.normal(keys[0], (vocabulary_size, width))
        self.position_table = jax.random.normal(keys[1], (capacity, width))
        self.blocks = [TransformerBlock(width, head_count, subkey) for subkey in keys[3:]]
        self.norm, self.head = make_layer_norm(width, key), eqx.nn.Linear(width, vocabulary_size, key=keys[2])

    def get_cache_shape(self, batch_size):
        (capacity, width), head_count = self.position_table.shape, self.blocks[0].head_count
        return batch_size, head_count, capacity, width // head_count

    def __call__(self, tokens, caches, start):
        """Append `tokens` to the caches at `start`, and return their logits and the new caches."""
        positions = start + jnp.arange(tokens.shape[1])
        x = pj.getitem(self.token_table, tokens) + pj.gather(self.position_table, positions)
        new_caches = []
        for block, cache in zip(self.blocks, caches):
            x, cache = block(x, cache, positions)
            new_caches.append(cache)
        return map_tokens(self.head, map_tokens(self.norm, x)), new_caches

    def generate(self, prompts, first_tokens, step_count):
        """Fill the caches from `prompts`, which may be empty, and then decode greedily for `step_count` steps."""
        caches = [[jnp.zeros(self.get_cache_shape(prompts.shape[0]))] * 2] * len(self.blocks)
        _, caches = self(prompts, caches, 0)

        def decode_token(step, state):
            tokens, caches, history = state
            logits, caches = self(tokens[:, None], caches, prompts.shape[1] + step)
            tokens = logits[:, 0].argmax(1).astype(tokens.dtype)
            return tokens, caches, pj.select_scatter(history, tokens, 1, step)

        history = jnp.full((prompts.shape[0], len(self.position_table)), -1)
        return lax.fori_loop(0, step_count, decode_token, (first_tokens, caches, history))[2]


class Detector(eqx.Module):
    """A convolutional backbone with one upsampling stage, and a head that keeps the best (anchor, class) pairs."""

    stem: eqx.nn.Conv2d
    fine_stage: list[eqx.nn.Conv2d]
    coarse_stage: list[eqx.nn.Conv2d]
    upsampling: eqx.nn.ConvTranspose2d
    class_head: eqx.nn.Conv2d
    box_head: eqx.nn.Conv2d
    detection_count: int = eqx.field(static=True)

    def __init__(self, width, class_count, detection_count, key):
        keys = iter(jax.random.split(key, 9))

        def make_convolution(inputs, outputs, **options):
            return eqx.nn.Conv2d(inputs, outputs, 3, **{"padding": 1} | options, key=next(keys))

        self.stem = make_convolution(3, width, stride=2)
        self.fine_stage = [make_convolution(width, 2 * width), make_convolution(2 * width, 2 * width, groups=2 * width)]
        self.coarse_stage = [
            make_convolution(2 * width, 4 * width, stride=2),
            make_convolution(4 * width, 4 * width, dilation=2, padding=2),
        ]
        self.upsampling = eqx.nn.ConvTranspose2d(4 * width, 2 * width, 2, stride=2, key=next(keys))
        self.class_head, self.box_head = make_convolution(2 * width, class_count), make_convolution(2 * width, 4)
        self.detection_count = detection_count

    def detect(self, image):
        fine = eqx.nn.MaxPool2d(3, 2, padding=1)(jax.nn.relu(self.stem(image)))
        for layer in self.fine_stage:
            fine = jax.nn.relu(layer(fine))
        coarse = fine
        for layer in self.coarse_stage:
            coarse = jax.nn.relu(layer(coarse))
        features = jax.nn.relu(fine + self.upsampling(coarse))
        boxes = self.box_head(features).reshape(4, -1).T
        logits, ids = pj.topk(self.class_head(features).ravel(), self.detection_count)
        return jax.nn.sigmoid(logits), ids // len(boxes), pj.gather(boxes, ids % len(boxes))

    def __call__(self, images):
        """Return the scores, classes and boxes for images of shape (batch, 3, height, width)."""
        return jax.vmap(self.detect)(images)


class GraphNetwork(eqx.Module):
    """Layers that combine each node with the sum and the maximum of its neighbours, and a mean over each graph."""

    layers: list[eqx.nn.Linear]
    graph_count: int = eqx.field(static=True)

    def __init__(self, width, layer_count, graph_count, key):
        self.layers = [eqx.nn.Linear(3 * width, width, key=subkey) for subkey in jax.random.split(key, layer_count)]
        self.graph_count = graph_count

    def __call__(self, nodes, sources, targets, graph_ids):
        for layer in self.layers:
            neighbours = [pj.geometric.send_u_recv(nodes, sources, targets, name) for name in ("sum", "max")]
            nodes = jax.nn.relu(jax.vmap(layer)(pj.concat([nodes, *neighbours], 1)))
        return nodes, pj.geometric.segment_mean(nodes, graph_ids, num_segments=self.graph_count)
