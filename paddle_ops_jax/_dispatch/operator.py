"""`define_operator`: the entry point of every public operator."""

import functools
from collections.abc import Callable, Mapping, Sequence

import jax
import numpy as np

from .._base.call import OperatorCall, current_call, declared_dtype
from .._base.tracing import has_standard_config, is_eager, use_standard_config
from .._bounds.policy import POLICIES, block_policy, parse_policy
from .._bounds.reporters import run_with_traced_checks
from .binding import ArgumentBinder, Values
from .cache import UncacheableError, dispatch_cached, make_cache_key, run_in_operator_scope
from .registry import register_operator
from .shortcuts import Dispatch, disable_shortcut, dispatch_log, make_shortcut_key, record_shortcut, run_shortcut


def define_operator[**P, R](body: Callable[P, R]) -> Callable[P, R]:
    """Define a public operator. Eagerly, its whole body is compiled, once for each set of static arguments.

    An operator may call another, which inherits its policy, its name in errors and its run-time check.
    """
    return _wrap_operator(body, is_compiled=True)


def define_planning_operator[**P, R](body: Callable[P, R]) -> Callable[P, R]:
    """Define a public operator whose body sees concrete values, and compiles what it passes to `dispatch_cached`.

    A repeated eager call skips the body. If that reads an array and also passes it on, it calls `disable_shortcut`.
    """
    return _wrap_operator(body, is_compiled=False)


def define_data_dependent_operator[**P, R](body: Callable[P, R]) -> Callable[P, R]:
    """Define a planning operator whose body runs in every call, because it may read the values of its arrays."""

    @functools.wraps(body)
    def run_body(*args: P.args, **kwargs: P.kwargs) -> R:
        disable_shortcut()
        return body(*args, **kwargs)

    return define_planning_operator(run_body)


class _Operator[R]:
    def __init__(self, body: Callable[..., R], is_compiled: bool) -> None:
        self.body, self.is_compiled, self.binder = body, is_compiled, ArgumentBinder(body)
        self.policy_position, self.label_position, self.sharding_position = map(
            self.binder.positions.get, ("out_of_range", "name", "out_sharding")
        )
        self.plain_calls = {policy: OperatorCall(body.__name__, policy) for policy in POLICIES}
        self.keyword_names = self.binder.names[self.binder.positional_count :]

    def make_call(self, values: Values, narrowed_dtype: np.dtype | None, outer: OperatorCall | None) -> OperatorCall:
        policy = None if self.policy_position is None else values[self.policy_position]
        if outer is not None:
            return outer if policy is None else outer._replace(policy=parse_policy(policy))
        call = self.plain_calls[block_policy.value if policy is None else parse_policy(policy)]
        label = None if self.label_position is None else values[self.label_position]
        narrowed_dtype = declared_dtype.get() if narrowed_dtype is None else narrowed_dtype
        if label is None and narrowed_dtype is None:
            return call
        return call._replace(label=None if label is None else str(label), narrowed_dtype=narrowed_dtype)

    def run_body(self, values: Values) -> R:
        count = self.binder.positional_count
        args = values[0] if self.binder.is_variadic else values[:count]
        result = self.body(*args, **dict(zip(self.keyword_names, values[count:])))
        sharding = None if self.sharding_position is None else values[self.sharding_position]
        return result if sharding is None else jax.sharding.reshard(result, sharding)

    def run_restored(self, static_values: Sequence[object], *arrays: object) -> R:
        return self.run_body(self.binder.restore_values(static_values, arrays))

    def run(self, values: Values, arrays: Sequence[object], is_nested: bool) -> R:
        if not is_eager():
            if is_nested:
                return self.run_body(values)
            static_values = [values[position] for position in self.binder.static_positions]
            return run_in_operator_scope(
                functools.partial(run_with_traced_checks, self.run_restored), static_values, *arrays
            )
        if not self.is_compiled:
            return self.run_body(values)
        try:
            key = make_cache_key([values[position] for position in self.binder.static_positions])
        except UncacheableError:
            return self.run_body(values)  # The body reports what is wrong with the argument.
        return dispatch_cached(self.run_restored, key, *arrays)

    def call(self, args: Sequence[object], kwargs: Mapping[str, object], outer: OperatorCall | None) -> R:
        values = self.binder.bind(args, kwargs)
        arrays, narrowed_dtype = self.binder.convert_arrays(values)
        token = current_call.set(self.make_call(values, narrowed_dtype, outer))
        try:
            return self.run(values, arrays, is_nested=outer is not None)
        finally:
            current_call.reset(token)

    def call_eagerly(self, args: Sequence[object], kwargs: Mapping[str, object]) -> R:
        arrays: list[jax.Array] = []
        if (key := make_shortcut_key(self, args, kwargs, arrays)) is None:
            return self.call(args, kwargs, None)
        if (result := run_shortcut(key, arrays)) is not None:
            return result  # type: ignore[return-value]
        log: list[Dispatch | None] = []
        token = dispatch_log.set(log)
        try:
            result = self.call(args, kwargs, None)
        finally:
            dispatch_log.reset(token)
        record_shortcut(key, arrays, log, result)
        return result


def _wrap_operator[**P, R](body: Callable[P, R], is_compiled: bool) -> Callable[P, R]:
    operator, prefix = _Operator(body, is_compiled), f"{body.__name__}: "

    @functools.wraps(body)
    def call_operator(*args: P.args, **kwargs: P.kwargs) -> R:
        if not has_standard_config():
            with use_standard_config():
                return call_operator(*args, **kwargs)
        outer = current_call.get(None)
        try:
            if outer is None and is_eager():
                return operator.call_eagerly(args, kwargs)
            return operator.call(args, kwargs, outer)
        except (ValueError, TypeError, IndexError) as error:
            if outer is None and error.args and isinstance(error.args[0], str):
                error.args = (prefix + error.args[0].removeprefix(prefix), *error.args[1:])
            raise

    register_operator(call_operator, operator.binder.array_parameters)
    return call_operator
