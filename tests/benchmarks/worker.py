"""The worker processes. Each library has its own, because their thread pools interfere."""

import contextlib
import importlib
import multiprocessing
import os
import statistics
import time

import jax
import numpy as np

from . import implementations, sparse

ROUND_SECONDS = 0.012
MIN_CALLS_PER_ROUND = 5
MAX_RECYCLED_BYTES = 31 << 20
SAMPLE_SIZE = 20_011
CHECKSUM_BLOCK_SIZE = 1021


def summarize_results(results):
    """Return a strided sample of each result, and the sums of its blocks, which cover every element."""
    summary = []
    for result in map(np.ravel, results):
        block_starts = np.arange(0, result.size, CHECKSUM_BLOCK_SIZE)
        summary.append(result[:: result.size // SAMPLE_SIZE | 1].astype(np.float64))
        summary.append(np.add.reduceat(result, block_starts, dtype=np.promote_types(result.dtype, np.float32)))
    return [np.array([result.size for result in results]), *summary]


def are_summaries_equal(expected, actual, dtype):
    tolerance = {"bfloat16": 0.05, "float32": 1e-4, "int32": 0}[dtype]
    return np.array_equal(expected[0], actual[0]) and all(
        np.allclose(actual_part, expected_part, tolerance, tolerance, equal_nan=True)
        for expected_part, actual_part in zip(expected[1:], actual[1:], strict=True)
    )


class Worker:
    """The state of a worker process. Each public method is a request."""

    def __init__(self, seed, device):
        self.seed, self.device, self.calls = seed, device, {}

    def get_device_name(self):
        return jax.devices()[0].device_kind

    def prepare_calls(self, configuration, names):
        """Prepare and run each implementation once. Return its statistics and result summary, or its error."""
        self.calls.clear()
        return {name: self._prepare_call(configuration, name) for name in names}

    def _prepare_call(self, configuration, name):
        try:
            if configuration.suite == "sparse":
                call = implementations.PreparedCall(*sparse.prepare_call(name, configuration, self.seed), {})
            else:
                call = implementations.prepare_call(name, configuration, self.seed, self.device)
            summary = summarize_results(call.to_numpy(call.run()))
        except Exception as error:  # A baseline may not support the dtype or the gradient.
            return {"status": "failed", "error": f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"}
        self.calls[name] = call.run
        return {"status": "ok", "summary": summary, **call.statistics}

    def time_round(self, name):
        """Return the median time of the calls in `ROUND_SECONDS`. A call longer than that runs once."""
        run, times, deadline = self.calls[name], [], time.perf_counter() + ROUND_SECONDS
        while (
            not times
            or time.perf_counter() < deadline
            or (len(times) < MIN_CALLS_PER_ROUND and times[-1] < ROUND_SECONDS)
        ):
            start = time.perf_counter()
            run()
            times.append(time.perf_counter() - start)
        return statistics.median(times)


def _serve_requests(connection, library, seed, device):
    if library in ("ours", "jax"):
        jax.jit(lambda x: x + 1)(1)  # Starting the compiler is not part of a case's compile time.
    np.empty(MAX_RECYCLED_BYTES, np.uint8)  # glibc recycles blocks up to the largest size that it has freed.
    worker = Worker(seed, device)
    while request := connection.recv():
        method, *arguments = request
        connection.send(getattr(worker, method)(*arguments))


def _serve_from_forks(connection, library, seed, device):
    """Import `library` once, and serve from a fork, which the request None replaces by a new one."""
    jax.config.update("jax_platforms", "cuda,cpu" if device == "gpu" else "cpu")  # Host callbacks need "cpu".
    importlib.import_module("paddle_ops_jax" if library == "ours" else library)
    while True:
        if (process_id := os.fork()) == 0:
            with contextlib.suppress(EOFError):
                _serve_requests(connection, library, seed, device)
                os._exit(0)
            os._exit(1)
        if os.waitpid(process_id, 0)[1] != 0:
            return


class WorkerPool:
    """Starts one worker per library on demand, in the default environment, and restarts one that crashed."""

    def __init__(self, seed, device):
        self.seed, self.device, self.workers = seed, device, {}
        for name in [name for name in os.environ if name.startswith("MALLOC_") or name == "XLA_FLAGS"]:
            print(f"Ignoring the environment variable {name}.")
            del os.environ[name]
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # The workers share one GPU.

    def send_request(self, library, method, *arguments):
        if library not in self.workers:
            context = multiprocessing.get_context("spawn")
            connection, worker_connection = context.Pipe()
            process = context.Process(
                target=_serve_from_forks, args=(worker_connection, library, self.seed, self.device), daemon=True
            )
            process.start()
            worker_connection.close()
            self.workers[library] = process, connection
        self.workers[library][1].send((method, *arguments))

    def receive_response(self, library):
        """Return the response to the last request, or None if the worker crashed."""
        try:
            return self.workers[library][1].recv()
        except (EOFError, ConnectionError):
            self.workers.pop(library)[0].join()
            return None

    def run_request(self, library, method, *arguments):
        self.send_request(library, method, *arguments)
        return self.receive_response(library)

    def reset_heaps(self):
        """Replace each worker by a new fork. A heap that earlier cases have grown avoids page faults by chance."""
        for _, connection in self.workers.values():
            connection.send(None)

    def close(self):
        for _, connection in self.workers.values():
            connection.close()
        for process, _ in self.workers.values():
            process.join()
