"""The kinds of block, and which ops each takes."""

import functools

import vectors
from block import Block, type_name
from control import branches, for_loop, while_loop
from elementwise import elementwise_op
from hazards import divide, gather


class ScalarBlock(Block):
    """The body of a Linalg op, or scalar code between tensor ops."""

    def __init__(self, context, max_depth):
        super().__init__(context)
        self.max_depth = max_depth

    def ops(self):
        risky = [divide] + [gather] * bool(self.tables)
        ops = [elementwise_op] * 14 + risky * (4 if self.context.is_careless else 1)
        return ops + self.control_ops() * (self.depth < self.max_depth)

    def control_ops(self):
        return [
            functools.partial(branches, forms=["if", "switch"]),
            for_loop,
            while_loop,
            while_loop,
        ]

    def random_op(self):
        return self.choices.pick(self.ops())(self)


class KernelBlock(ScalarBlock):
    """The body of a `gpu.launch`, which also has vectors, memory and unstructured branches."""

    reshape = vectors.reshape

    def ops(self):
        return super().ops() + [vectors.vector_op] * 6 + [vectors.through_memory]

    def control_ops(self):
        return [branches, branches, for_loop, while_loop]


class TensorBlock(ScalarBlock):
    """Ops on whole tensors of one static shape, under control flow on the host."""

    def __init__(self, context, max_depth):
        super().__init__(context, max_depth)
        # A tensor of `index` is stored or not as fusion decides, so it might or might not fit.
        self.elements = [each for each in self.elements if each != "index"]

    def reshape(self, value, shape):
        if value.shape == shape:
            return value
        if shape is not None:
            text = f"tensor.splat {value} : {type_name(value.element, shape)}"
            return self.move(text, value.element, shape, lambda x: x[0], value)
        at = [self.choices.below(size) for size in value.shape]
        indices = ", ".join(str(self.constant(each, "index")) for each in at)
        text = f"tensor.extract {value}[{indices}] : {value.type}"
        return self.move(text, value.element, None, lambda x: x[:, *at], value)
