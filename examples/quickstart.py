"""Basic use of the operators: eagerly, and under jit, vmap and grad."""

import jax
import jax.numpy as jnp

import paddle_ops_jax as pj

x = jnp.arange(12.0).reshape(3, 4)
print("x =", x, sep="\n")

print("\nColumns 1 and 2, with Paddle's arguments:")
print(pj.slice(x, axes=[1], starts=[1], ends=[3]))

print("\nSplit into the first column and the remaining columns:")
print(*pj.split(x, [1, -1], axis=1), sep="\n")


@jax.jit
def clear_row(x, row):
    return pj.slice_scatter(x, 0, axes=[0], starts=[row], ends=[row + 1], strides=[1])


print("\njit: the row index is traced, so one compiled program clears any row. Row 1:")
print(clear_row(x, 1))

print("\nvmap: a 2x2 crop at each of the offsets (0, 0) and (1, 2):")
print(jax.vmap(lambda offsets: pj.crop(x, [2, 2], offsets))(jnp.array([[0, 0], [1, 2]])))

operand, index, updates = jnp.array([1.0, 2.0, 3.0]), jnp.array([1, 1]), jnp.array([10.0, 20.0])
print("\ngrad: updates 10 and 20 both have index 1. The last one is applied, and only it gets gradient:")
print("result  ", pj.scatter(operand, index, updates))
print("gradient", jax.grad(lambda updates: pj.scatter(operand, index, updates).sum())(updates))

print("\nIndex 7 is out of range for [1, 2, 3]. Plain JAX clamps it and returns", operand[jnp.array([7])])
try:
    pj.gather(operand, [7])
except IndexError as error:
    print("pj.gather raises IndexError:", error)
