"""Benchmark cases that run one Paddle function body on the frontend and on Paddle, and the frontend's eager overhead.

`python -m tests.benchmarks.cases.frontend` prints the time that the frontend adds to each of `OVERHEAD_CASES`.
"""

import timeit

import jax
import jax.numpy as jnp

from ..case import Case, random_values

# Each statement on tensors, and the call on arrays that it wraps. `x` is float32, `ids` int64, `mask` bool.
OVERHEAD_CASES = {
    "x.gather(ids)": "pj.gather(x, ids)",
    "paddle.cat([x, x], dim=1)": "pj.concat([x, x], axis=1)",
    "x.reshape([4, -1])": "pj.reshape(x, [4, -1])",
    "x.transpose(0, 1)": "pj.transpose(x, [1, 0])",
    "ids.unsqueeze(0)": "pj.unsqueeze(ids, 0)",
    "x.topk(2)": "pj.topk(x, 2)",
    "x.argmax(1)": "pj.argmax(x, 1)",
    "x[1:, 0]": "pj.getitem(x, (slice(1, None), 0))",
    "y[0] = 1.0": "y = pj.setitem(x, 0, 1.0)",
    "paddle.where(mask, x, x)": "pj.where(mask, x, x)",
    "x + x": "x + x",
    "x * 2": "x * 2",
    "ids + 1": "ids + 1",
    "x.exp()": "jnp.exp(x)",
    "x.sum(1)": "x.sum(1)",
    "x.astype('int32')": "x.astype('int32')",
}


def decode_boxes(api, deltas, anchors):
    sizes = anchors[:, 2:] - anchors[:, :2]
    centers = anchors[:, :2] + sizes * (deltas[:, :2] + 0.5)
    half_sizes = deltas[:, 2:].clip(max=1.25).exp() * sizes / 2
    boxes = api.zeros_like(deltas)
    boxes[:, :2] = centers - half_sizes
    boxes[:, 2:] = centers + half_sizes
    return boxes


def decode_boxes_in_jax(deltas, anchors):
    sizes = anchors[:, 2:] - anchors[:, :2]
    centers = anchors[:, :2] + sizes * (deltas[:, :2] + 0.5)
    half_sizes = jnp.exp(jnp.where(deltas[:, 2:] > 1.25, 1.25, deltas[:, 2:])) * sizes / 2
    return jnp.concatenate([centers - half_sizes, centers + half_sizes], 1)


def generate_cases(shapes):
    inputs = [random_values(shapes.draw_size(200_000), 4)] * 2
    yield Case("box decoding in the frontend", inputs, decode_boxes, decode_boxes_in_jax, None, "model frontend")


def measure_overhead(repeat_count=40, call_count=200):
    """Yield each statement with its time and that of the wrapped call, in µs: minima over interleaved batches."""
    import paddle_ops_jax as pj
    import paddle_ops_jax.frontend as paddle

    x = paddle.arange(64.0).reshape([8, 8]).clone()
    tensors = {"x": x, "y": x.clone(), "ids": paddle.to_tensor([3, 1, 2]), "mask": x > 9}
    arrays = {name: tensor.array for name, tensor in tensors.items()}
    for statement, wrapped_statement in OVERHEAD_CASES.items():
        timers = [
            timeit.Timer(statement, globals={"paddle": paddle, **tensors}),
            timeit.Timer(wrapped_statement, globals={"pj": pj, "jnp": jnp, **arrays}),
        ]
        batches = [[timer.timeit(call_count) for timer in timers] for _ in range(repeat_count)]
        yield statement, *(min(seconds) / call_count * 1e6 for seconds in zip(*batches))


if __name__ == "__main__":
    print(f"JAX {jax.__version__} on {jax.default_backend()}\n{'statement':28} frontend  wrapped  overhead (µs)")
    for source, frontend_time, wrapped_time in measure_overhead():
        print(f"{source:28} {frontend_time:8.1f} {wrapped_time:8.1f} {frontend_time - wrapped_time:9.1f}")
