"""The weights of a product as constants: plain, in a narrower type, or quantized in groups."""

import numpy as np

from network import SMALL, Size, Tensor, loops, whole

# No scale is larger in magnitude.
LARGEST_SCALE = 2
GROUPS = [32, 32, 16, 8, 64, 128, 4, 3]


def widened(net, weights):
    """Returns weights of f32, from an op of their own."""
    output = whole(net.empty(weights.sizes, "f32"))
    body = [f"%new0 = arith.mulf %x0, {net.constant('1.0', 'f32')} : f32"]
    return net.generic([whole(weights)], output, body, lambda a: a)


def collapse(net, x, dim):
    sizes = [*x.sizes[:dim], Size.static(x.shape[dim] * x.shape[dim + 1]), *x.sizes[dim + 2 :]]
    groups = [[n, n + 1] if n == dim else [n + (n > dim)] for n in range(len(sizes))]
    op = f"tensor.collapse_shape {x.name} {groups} : {x.type} into "
    return net.derive(op, sizes, x.element, lambda a: a.reshape([s.values[0] for s in sizes]), x)


def quantized(net, shape, most):
    """Returns (q - zero point) * scale, where a group along one dimension shares the last two."""
    rng, values = net.rng, net.values
    dim = rng.choice([len(shape) - 1, rng.randrange(len(shape))])
    groups = [size for size in GROUPS if shape[dim] % size == 0]
    group = rng.choice(groups) if groups and rng.random() < 0.8 else None
    if group:
        shape = [*shape[:dim], shape[dim] // group, group, *shape[dim + 1 :]]
    inner, element = dim + bool(group), rng.choice(["i4", "i4", "i8"])
    limit = min(2 ** (int(element[1:]) - 1), most // (2 * LARGEST_SCALE))
    kept = [n for n in range(len(shape)) if n != inner]
    outer = [shape[n] for n in kept]
    scales = values.choice([1, -1, LARGEST_SCALE], outer)
    inputs = [
        whole(net.dense(values.integers(-limit, limit, shape), element)),
        (net.dense(scales, rng.choice(["f32", "f32", "f16", "bf16"])), loops(kept)),
    ]
    body = ["%new0 = arith.mulf %x0, %x1 : f32"]
    if rng.random() < 0.4:
        inputs.append((net.dense(values.integers(-limit, limit, outer), element), loops(kept)))
        body = ["%less = arith.subf %x0, %x2 : f32", "%new0 = arith.mulf %less, %x1 : f32"]

    def function(q, scale, zero=None):
        centered = q if zero is None else q - np.expand_dims(zero, inner)
        return centered * np.expand_dims(scale, inner)

    output = whole(net.empty(inputs[0][0].sizes, rng.choice(["f32", "f32", "f16"])))
    weights = net.generic(inputs, output, body, function)
    return collapse(net, weights, dim) if group else weights


def make_weights(net, sizes, x, most):
    """Returns a factor for `x`, whose elements are at most `most` or `SMALL` in magnitude."""
    if not net.has_constants or any(size.is_dynamic for size in sizes) or net.rng.random() < 0.1:
        return net.argument(sizes, x.element)
    shape = [size.values[0] for size in sizes]
    if x.element[0] == "i":
        return net.dense(
            net.values.integers(-SMALL, SMALL + 1, shape), net.rng.choice(["i8", "i8", "i4", "i16"])
        )
    if net.rng.random() < 0.45:
        return quantized(net, shape, max(most, SMALL))
    element = net.rng.choice(["f32", "f32", "f32", "f16", "bf16", "i8"])
    weights = net.dense(net.values.integers(-SMALL, SMALL + 1, shape), element)
    return widened(net, weights) if net.rng.random() < 0.2 else weights


def broadcast(net, weights, size):
    """Repeats weights along a new first dimension, as front ends do for a batch.

    The arrays stay as they are.
    """
    init = net.empty([size, *weights.sizes], weights.element)
    op = f"linalg.broadcast ins({weights.name} : {weights.type}) outs({init.name} : {init.type})"
    return Tensor(net.emit(f"{op} dimensions = [0]"), init.sizes, init.element, weights.arrays)
