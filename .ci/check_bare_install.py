"""Use every public module that needs no extra. Run it where only the package and its dependencies are installed."""

import importlib
import pkgutil

import jax

import paddle_ops_jax as pj

MODULES_WITH_EXTRAS = {"onnx"}


def check_geometric(geometric):
    assert geometric.segment_sum([1, 2, 4], [0, 0, 2]).tolist() == [3, 0, 4]


def check_sparse(sparse):
    for matrix in (
        sparse.sparse_coo_tensor([[0, 1], [2, 0]], [5, 6]),
        sparse.sparse_csr_tensor([0, 1, 2], [2, 0], [5, 6]),
    ):
        assert sparse.slice(matrix, [0], [1], [2]).todense().tolist() == [[6, 0, 0]]


def check_frontend(paddle):
    assert paddle.to_tensor([1, 2, 3]).gather(paddle.to_tensor([2, 0])).numpy().tolist() == [3, 1]


CHECKS = {"geometric": check_geometric, "sparse": check_sparse, "frontend": check_frontend}

if __name__ == "__main__":
    assert "site-packages" in pj.__file__, f"imported the source tree and not the installed package: {pj.__file__}"
    assert jax.jit(pj.gather)(jax.numpy.arange(3), jax.numpy.array([2, 0])).tolist() == [2, 0]
    public_modules = {module.name for module in pkgutil.iter_modules(pj.__path__) if not module.name.startswith("_")}
    for name in sorted(public_modules - MODULES_WITH_EXTRAS):
        CHECKS[name](importlib.import_module(f"paddle_ops_jax.{name}"))
        print(f"paddle_ops_jax.{name} works")
