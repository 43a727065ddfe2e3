"""A seeded generator of Paddle programs: chains of methods, indexing, in-place updates, views and mixed dtypes.

Values are small integers or halves, so that no comparison or rounding depends on the order of a sum.
"""

import random

import numpy as np

DTYPE_NAMES = ["float32", "float32", "int64", "int64", "int32", "bool", "float64"]
MAX_SIZE = 200


class ProgramGenerator:
    """Writes one line at a time, from the shapes of the variables that the earlier lines have defined."""

    def __init__(self, seed, enable_x64):
        self.random = random.Random(seed)
        self.dtype_names = DTYPE_NAMES if enable_x64 else DTYPE_NAMES[:-1]
        self.variables = {}
        """Tensors by name. The caller adds them, and the generator reads none of their values."""

    def choose(self, *options):
        return self.random.choice(options)

    def write_constant(self, shape, dtype):
        values = np.array([self.random.randint(-3, 5) for _ in range(int(np.prod(shape)))]).reshape(shape)
        return f"paddle.to_tensor({values.tolist()}).astype('{str(dtype).removeprefix('paddle.')}')"

    def write_new_tensor(self):
        return self.write_constant(self.choose((2, 3), (3, 3), (2, 3, 2), (4,)), self.choose(*self.dtype_names))

    def write_indices(self, bound, count, is_unique=False):
        indices = self.random.sample(range(bound), count) if is_unique else self.random.choices(range(bound), k=count)
        return f"paddle.to_tensor({indices})"

    def write_key(self, tensor):
        # Paddle reads and writes the wrong elements of a strided view if the key has an index array.
        shape, allows_index_array = tensor.shape, tensor.is_contiguous()
        items, has_index_array = [], False
        for size in shape[: self.random.randint(1, len(shape))]:
            index = self.random.randrange(-size, size)
            options = [
                index,
                index,
                ":",
                f"{index}:",
                "::2",
                "::-1",
                f":{index % size + 1}",
                f"paddle.to_tensor({index})",
            ]
            if allows_index_array and not has_index_array and self.random.random() < 0.2:
                mask = [True, *(self.random.random() < 0.5 for _ in range(size - 1))]
                options = [self.write_indices(size, min(size, 2), True), [index]]
                options += [] if items else [f"paddle.to_tensor({mask})"]  # Paddle's `x[:, mask] = 0` masks axis 0.
                has_index_array = True
            items.append(str(self.choose(*options)))
        if has_index_array:
            return ", ".join(items).replace("::-1", ":").replace("::2", ":")  # Paddle mishandles steps here.
        return ", ".join(items + self.choose([], [], [], ["..."], ["None"]))

    def write_operand(self, tensor):
        """Return a scalar, or a variable that broadcasts to `tensor`, of any dtype."""
        names = [
            name for name, other in self.variables.items() if list(other.shape) in ([], tensor.shape[-other.ndim :])
        ]
        return self.choose(*names, *names, "2", "-1", "0.5", "True", "paddle.to_tensor(2)", "paddle.to_tensor(1.5)")

    def write_view(self, name, tensor):
        shape = list(tensor.shape)
        options = [".unsqueeze(0)", ".reshape([-1])", ".flatten()", ".squeeze()", ".detach()", ".T", ".contiguous()"]
        options += ["[None]", "[...]", ".reshape(1, -1)", f".astype('{self.choose(*self.dtype_names)}')"]
        if shape:
            axis = self.random.randrange(len(shape))
            options += [f"[{self.write_key(tensor)}]"] * 10
            options += [f".transpose({axis}, -1)", f".moveaxis({axis}, 0)", f".unbind({axis})[-1]"]
            options += [f".narrow({axis}, 0, 1)"] if tensor.offset == 0 else []  # Paddle ignores a view's offset.
            options += [f".slice([{axis}], [-2], [9])", f".unfold({axis}, 1, 1)"]
            options += [f".strided_slice([{axis}], [0], [9], [2])", f".tensor_split([1], {axis})[0]"]
            options += [
                f".split(1, {axis})[0]",
                f".unstack({axis})[0]",
                f".expand({[1, *shape]})",
                f".reshape({shape})",
            ]
        if len(shape) > 1:
            options += [".diagonal()", ".mT"]
        return name + self.choose(*options)

    def write_computation(self, name, tensor):
        shape, operand = list(tensor.shape), self.write_operand(tensor)
        symbol = self.choose("+", "-", "*", "<", ">=", "==", "!=")
        options = [f"{name} {symbol} {operand}", f"{operand} {symbol} {name}"] * 4
        options += [
            f"{name} // 2",
            f"{name} % 3",
            f"{name} / 2",
            f"({name} * 41 / 41).floor()",
            f"-{name}",
            f"{name}.clone()",
            f"{name}.abs()",
        ]
        options += [f"{name}.clip(0, 2)", f"{name}.sum()", f"paddle.where({name} > 0, {name}, {operand})"]
        options += [f"paddle.maximum({name}, {operand})", f"{name}.masked_fill({name} > 1, 7)", f"{name}.cumsum()"]
        options += [f"paddle.stack([{name}, {name}], -1)", f"{name}.cast('{self.choose(*self.dtype_names)}')"]
        options += [f"{name} ** 2", f"3 - {name}", f"7 // ({name}.abs() + 1)", f"{name} % ({name}.abs().max() + 1)"]
        options += [f"paddle.full_like({name}, 2.5)", f"paddle.to_tensor([{name}, {name}])", f"~({name} > 0)"]
        options += [f"paddle.where({name} > 0, {operand}, 1.5)", f"{name}.sign()", f"{name}.prod()", f"{name}.any()"]
        options += [f"paddle.shape({name}).sum()", f"{name}.clip(max={operand})", f"{name}.unique()", f"+{name}"]
        if shape:
            axis = self.random.randrange(len(shape))
            indices = self.write_indices(shape[axis], 2)
            options += [f"{name}.{method}({axis})" for method in ("sum", "max", "argmax", "flip", "cumsum", "sort")]
            options += [f"{name}.gather({indices}, {axis})", f"{name}.index_select({axis}, {indices})"]
            options += [f"{name}.argsort({axis}, stable=True)", f"{name}.topk(1, {axis}).values", f"{name}.roll(1)"]
            options += [f"{name}.gather({axis}, {name}.argmin({axis}, keepdim=True))", f"{name}[{name} > 0]"]
            options += [f"paddle.cat([{name}, {name}], dim={axis})", f"{name}.tile([2])", f"({name} > 0).nonzero()"]
        return self.choose(*options)

    def write_update(self, name, tensor):
        shape, constant = list(tensor.shape), self.write_constant(tensor.shape, tensor.dtype)
        options = [f"{name}.add_({constant})", f"{name}.fill_(4)", f"{name}.zero_()", f"{name}.clip_(0, 1)"]
        options += [f"{name}.unsqueeze_(0)", f"{name}.flatten_()", f"{name}.masked_fill_({name} > 1, 6)"]
        options += [f"{name} += 1", f"paddle.assign({constant}, {name})", f"{name}.copy_({constant})"]
        options += [f"{name}.set_value({constant})", f"{name}.squeeze_()", f"{name}.reshape_([1, -1])"]
        options += [f"{name}.multiply_({constant})", f"{name}.abs_()", f"paddle.where_({name} > 0, {name}, {constant})"]
        if shape:
            key = self.write_key(tensor)
            value = self.choose("9", "-2", "2.5", f"{name}.max()", f"{name}.flatten()[-1] * 2")
            options += [f"{name}[{key}] = {value}"] * 6 + [f"{name}[{key}] *= 2", f"{name}[{key}] += 1"] * 2
            options += [f"{name}[{name} < 1] = {value}", f"{name}[-1][...] = {value}", f"{name}[:][0] = {value}"]
            row = self.write_constant([1, *shape[1:]], tensor.dtype)
            index = self.write_indices(shape[0], 1)
            options += [f"{name}.scatter_({index}, {row})", f"{name}.index_add_({index}, 0, {row})"]
        if len(shape) == 2:
            options += [f"{name}.fill_diagonal_(8)", f"{name}.tril_()", f"{name}.transpose_([1, 0])"]
        return self.choose(*options)

    def write_line(self):
        new_name = f"v{len(self.variables)}"
        names = [name for name, tensor in self.variables.items() if 0 < int(tensor.size) <= MAX_SIZE]
        if len(names) < 2:
            return f"{new_name} = {self.write_new_tensor()}"
        name = self.choose(*names, *names[-2:])
        writer = self.choose(self.write_view, self.write_view, self.write_computation, self.write_update)
        source = writer(name, self.variables[name])
        return source if writer == self.write_update else f"{new_name} = {source}"
