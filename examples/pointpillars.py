"""PointPillars: scatter a padded list of pillar features onto a bird's-eye-view canvas."""

import jax
import jax.numpy as jnp

import paddle_ops_jax as pj


def scatter_to_canvas(features, coordinates, height, width):
    """Return a canvas of shape (channel_count, height, width).

    `features` has shape (pillar_count, channel_count), and `coordinates` has shape (pillar_count, 2). The coordinates
    of a padding pillar are `pj.PAD`.
    """
    canvas = jnp.zeros((height, width, features.shape[1]), features.dtype)
    return pj.index_put(canvas, pj.unbind(coordinates, axis=1), features).transpose(2, 0, 1)


if __name__ == "__main__":
    occupancy = jnp.array([[1, 0, 0], [0, 0, 1]])
    coordinates = pj.nonzero(occupancy, size=4)
    features = jnp.array([[5.0], [7.0], [jnp.nan], [jnp.nan]])
    print(jax.jit(scatter_to_canvas, static_argnums=(2, 3))(features, coordinates, *occupancy.shape))
