"""The layers of random networks. Each takes a tensor and returns the next, or None if it cannot.

All values are whole numbers that stay exact, so the order of a sum does not matter, and a result
must equal numpy's. Only a softmax, which can end a network, is rounded.
"""

import dataclasses
import random

import numpy as np

from network import CALLS, EXACT, SMALL, Network, Size, Tensor, count, loops, whole
from weights import broadcast, make_weights

# The sizes on which the choice of a strategy turns: around vectors, subgroups and blocks.
SIZES = [1, 2, 3, 4, 7, 8, 12, 16, 17, 31, 32, 48, 64, 65, 96, 128, 130, 197, 256, 384, 511, 512]
SIZES += [768, 1000, 1024, 2049, 4096, 10000, 32768, 50257]
MAX_ELEMENTS, MAX_ITERATIONS = 400_000, 20_000_000
ELEMENTS = ["f32", "f32", "f32", "f16", "f16", "i8"]


def draw_size(net, most, dynamic_share=0.15):
    fitting = [size for size in SIZES if size <= max(most, 1)]
    if net.rng.random() < dynamic_share:
        return Size(tuple(net.rng.choice(fitting) for _ in range(CALLS)))
    # Constant weights are laid out anew if a side is a multiple of the lanes.
    if net.has_constants and most >= 8 and net.rng.random() < 0.5:
        fitting = [
            size for size in [*fitting, 24, 40, 72, 200, 576] if size % 8 == 0 and size <= most
        ]
    # The greater of two, since small tensors are what the other generators make.
    return Size.static(max(net.rng.choice(fitting), net.rng.choice(fitting)))


def pick_element(net, bound):
    return net.rng.choice([each for each in ELEMENTS if bound <= EXACT[each]])


def make_small(net, x, most):
    """Returns `x`, or if it exceeds `most`, its remainders by 8 less 4."""
    return x if x.bound <= most else remainders(net, x)


def remainders(net, x, element=None):
    eighth, eight, four = (net.constant(value, "f32") for value in (0.125, 8.0, 4.0))
    body = [f"%a = arith.mulf %x0, {eighth} : f32", "%b = math.floor %a : f32"]
    body += [f"%c = arith.mulf %b, {eight} : f32", "%d = arith.subf %x0, %c : f32"]
    body += [f"%new0 = arith.subf %d, {four} : f32"]
    output = whole(net.empty(x.sizes, element or pick_element(net, SMALL)))
    return net.generic([whole(x)], output, body, lambda a: a % 8 - 4)


def combine(net, x):
    """An elementwise op with a new argument, which may be broadcast or transposed."""
    x, rank = make_small(net, x, 2**20), len(x.sizes)
    dims = [dim for dim in range(rank) if net.rng.random() < 0.7]
    if net.rng.random() < 0.3:
        net.rng.shuffle(dims)
    y = net.argument([x.sizes[dim] for dim in dims], pick_element(net, SMALL))
    op, function = net.rng.choice([("addf", np.add), ("mulf", np.multiply), ("maximumf", np.fmax)])
    missing = tuple(dim for dim in range(rank) if dim not in dims)
    return net.generic(
        [whole(x), (y, loops(dims))],
        whole(net.empty(x.sizes, pick_element(net, (x.bound + 1) * SMALL))),
        [f"%new0 = arith.{op} %x0, %x1 : f32"],
        lambda a, b: function(a, np.expand_dims(b.transpose(np.argsort(dims)), missing)),
    )


def transpose(net, x):
    order = net.rng.sample(range(len(x.sizes)), len(x.sizes))
    if order == sorted(order):
        return None
    init = net.empty([x.sizes[dim] for dim in order], x.element)
    op = f"linalg.transpose ins({x.name} : {x.type}) outs({init.name} : {init.type})"
    name = net.emit(f"{op} permutation = {order}")
    return Tensor(name, init.sizes, x.element, [each.transpose(order) for each in x.arrays])


def reduce_along(net, x, dims, is_sum):
    kept = [dim for dim in range(len(x.sizes)) if dim not in dims]
    init = net.empty([x.sizes[dim] for dim in kept], "f32", 0 if is_sum else -EXACT["f32"])
    body = [f"%new0 = arith.{'addf' if is_sum else 'maximumf'} %x0, %sum0 : f32"]
    function = np.sum if is_sum else np.max
    return net.generic([whole(x)], (init, loops(kept)), body, lambda a: function(a, tuple(dims)))


def draw_reduced(net, x):
    """Returns some dimensions, and `x` small enough to be summed along them and subtracted."""
    dims = {net.rng.choice([len(x.sizes) - 1, net.rng.randrange(len(x.sizes))])}
    dims |= {dim for dim in range(len(x.sizes)) if net.rng.random() < 0.2}
    return sorted(dims), make_small(net, x, 2**23 // count([x.sizes[dim] for dim in dims]))


def reduce(net, x):
    dims, x = draw_reduced(net, x)
    return reduce_along(net, x, dims, net.rng.random() < 0.6)


def center(net, x):
    """Subtracts a reduction of each row from it, as a normalization does."""
    dims, x = draw_reduced(net, x)
    rows = reduce_along(net, x, dims, net.rng.random() < 0.5)
    return net.generic(
        [whole(x), (rows, loops(dim for dim in range(len(x.sizes)) if dim not in dims))],
        whole(net.empty(x.sizes, pick_element(net, x.bound + rows.bound))),
        ["%new0 = arith.subf %x0, %x1 : f32"],
        lambda a, b: a - np.expand_dims(b, tuple(dims)),
    )


def argmax(net, x):
    """The position of the first or the last greatest element, of which there are many."""
    x, dim = make_small(net, x, 2**23), net.rng.randrange(len(x.sizes))
    kept = [each for each in range(len(x.sizes)) if each != dim]
    sizes, is_first = [x.sizes[each] for each in kept], net.rng.random() < 0.7
    keys, places = net.empty(sizes, "f32", -EXACT["f32"]), net.empty(sizes, "i32", 0)
    body = [f"%at = linalg.index {dim} : index", "%place = arith.index_cast %at : index to i32"]
    body += [f"%wins = arith.cmpf {'ogt' if is_first else 'oge'}, %x0, %sum0 : f32"]
    body += ["%new0 = arith.maximumf %x0, %sum0 : f32"]
    body += ["%new1 = arith.select %wins, %place, %sum1 : i32"]
    op = net.spell_generic([whole(x)], [(keys, loops(kept)), (places, loops(kept))], body, "f32")
    name = net.emit(f"{op}({keys.type}, {places.type})", results=2)
    arrays = [
        a.argmax(dim) if is_first else a.shape[dim] - 1 - np.flip(a, dim).argmax(dim)
        for a in x.arrays
    ]
    return Tensor(f"{name}#1", sizes, "i32", [np.asarray(each, float) for each in arrays])


def contract(net, inputs, sizes, at, function):
    """Adds up the products of two inputs."""
    compute, kind = ("i32", "i") if all(x.element[0] == "i" for x, _ in inputs) else ("f32", "f")
    body = [f"%term = arith.mul{kind} %x0, %x1 : {compute}"]
    body += [f"%new0 = arith.add{kind} %sum0, %term : {compute}"]
    return net.generic(inputs, (net.empty(sizes, compute, 0), at), body, function, compute)


def multiply(net, x, x_at, weights, weights_at, sizes, at, function):
    """Adds up the products of `x` and new weights of the sizes `weights`."""
    terms = count([size for size, loop in zip(weights, weights_at) if loop not in at])
    factor = make_weights(net, weights, x, int(2**23 // (terms * max(x.bound, 1))))
    if net.has_constants and net.rng.random() < 0.15:
        net.side_results.append(reduce_along(net, factor, [0], is_sum=False))
    if net.has_constants and at and at[0] not in weights_at and net.rng.random() < 0.2:
        factor, weights_at = broadcast(net, factor, sizes[0]), [at[0], *weights_at]
    return contract(net, [(x, x_at), (factor, weights_at)], sizes, at, function)


def tied_products(net, x):
    """Multiplies by weights and then by their transpose, perhaps in a loop of the host."""
    rank, depth = len(x.sizes), x.sizes[-1]
    most = min(MAX_ELEMENTS // count(x.sizes[:-1]), MAX_ELEMENTS // count([depth]))
    width = draw_size(net, min(most, MAX_ITERATIONS // count(x.sizes) // 4), dynamic_share=0)
    x, order = make_small(net, x, SMALL), net.rng.choice([1, -1])
    room = 2**23 // (SMALL * max(count([depth]), count([width])))
    first = len(net.lines)
    weights = make_weights(net, [depth, width][::order], x, room)
    if not net.rng.random() < 0.3 or depth.is_dynamic:
        first = len(net.lines)
    outer = loops(range(rank - 1))

    def there_and_back(start):
        def matrix(b):
            return b if order == 1 else b.T

        kept, summed = f"d{rank - 1}", f"d{rank}"
        inputs = [(start, [*outer, summed]), (weights, [summed, kept][::order])]
        y = contract(
            net, inputs, [*x.sizes[:-1], width], [*outer, kept], lambda a, b: a @ matrix(b)
        )
        inputs = [
            (remainders(net, y, x.element), [*outer, summed]),
            (weights, [kept, summed][::order]),
        ]
        y = contract(net, inputs, x.sizes, [*outer, kept], lambda a, b: a @ matrix(b).T)
        return remainders(net, y, x.element)

    return repeat(net, x, there_and_back, first) if net.rng.random() < 0.6 else there_and_back(x)


def repeat(net, x, layer, first):
    """Applies `layer` in a loop, which also takes in the lines from number `first` on."""
    trips, carried = net.rng.randint(1, 3), dataclasses.replace(x, name=f"%carried{first}")
    end = len(net.lines)
    for _ in range(trips):
        del net.lines[end:]
        result = layer(carried)
        carried = dataclasses.replace(carried, arrays=result.arrays)
    bounds = [
        f"  %{name}{first} = arith.constant {n} : index"
        for name, n in [("zero", 0), ("one", 1), ("trips", trips)]
    ]
    head = f"  %loop{first} = scf.for %trip{first} = %zero{first} to %trips{first} step %one{first}"
    head += f" iter_args({carried.name} = {x.name}) -> {x.type} {{"
    net.lines[first:first] = [*bounds, head]
    net.lines.append(f"  scf.yield {result.name} : {x.type}\n  }}")
    return dataclasses.replace(carried, name=f"%loop{first}")


def product(net, x):
    """A matmul or matvec along any dimension, perhaps batched, with weights in either layout."""
    rank = len(x.sizes)
    dim = net.rng.choice([rank - 1, net.rng.randrange(rank)])
    x = make_small(net, x, 2**21 // count([x.sizes[dim]]))
    at = [each for each in range(rank) if each != dim]
    batch = at[: int(rank > 2 and net.rng.random() < 0.4)]
    weights, sizes = [dim], list(x.sizes)
    if net.rng.random() < 0.85:
        most = MAX_ELEMENTS // max(count([sizes[n] for n in each]) for each in (at, [*batch, dim]))
        sizes.append(draw_size(net, min(most, MAX_ITERATIONS // count(sizes))))
        weights.insert(net.rng.randrange(2), rank)
        at.insert(net.rng.choice([dim, len(at)]), rank)
    weights = batch + weights
    return multiply(
        *(net, *whole(x), [sizes[n] for n in weights], loops(weights)),
        *([sizes[n] for n in at], loops(at)),
        lambda a, b: np.einsum(a, range(rank), b, weights, at, optimize=True),
    )


def pad_by(net, x, low, high):
    zero = net.constant("0.0" if x.element[0] == "f" else 0, x.element)
    sizes = [net.resize(size, a + b) for size, a, b in zip(x.sizes, low, high)]
    indices = ", ".join(f"%i{dim}: index" for dim in range(len(sizes)))
    op = f"tensor.pad {x.name} low{low} high{high} {{\n  ^bb0({indices}):\n"
    op += f"    tensor.yield {zero} : {x.element}\n  }} : {x.type} to "
    return net.derive(op, sizes, x.element, lambda a: np.pad(a, list(zip(low, high))), x)


def pad(net, x):
    low, high = ([net.rng.choice([0, 0, 1, 3, 4]) for _ in x.sizes] for _ in range(2))
    return pad_by(net, x, low, high) if any(low + high) else None


def convolve(net, x):
    """A padded convolution of two dimensions, with the channels first or last, or depthwise."""
    rank = len(x.sizes)
    if rank < 3:
        return None
    channel, image = net.rng.choice([(-3, [-2, -1]), (-1, [-3, -2])])
    channel, image = channel % rank, [dim % rank for dim in image]
    side, stride = net.rng.choice([1, 2, 3, 3, 3, 5]), net.rng.choice([1, 1, 2])
    window = [Size.static(side)] * 2
    x = make_small(net, x, 2**21 // count([x.sizes[channel], *window]))
    margins = [side // 2 * (dim in image) for dim in range(rank)]
    x = pad_by(net, x, margins, margins) if side > 1 else x

    sizes, x_at, at = list(x.sizes), loops(range(rank)), list(range(rank))
    for n, dim in enumerate(image):
        sizes[dim] = net.resize(sizes[dim], stride - side, stride)
        x_at[dim] = f"d{dim} * {stride} + d{rank + n}"
    weights = [channel, rank, rank + 1] if channel < rank - 1 else [rank, rank + 1, channel]
    sizes += window
    if net.rng.random() < 0.7:
        most = MAX_ELEMENTS // count([sizes[dim] for dim in at if dim != channel])
        most = min(most, MAX_ELEMENTS // count([sizes[n] for n in weights]))
        sizes.append(draw_size(net, min(most, MAX_ITERATIONS // count(sizes)), dynamic_share=0))
        weights.insert(0 if channel < rank - 1 else 3, rank + 2)
        at[channel] = rank + 2

    def function(a, b):
        windows = np.lib.stride_tricks.sliding_window_view(a, (side, side), image)
        taken = tuple(slice(None, None, stride if dim in image else 1) for dim in range(rank))
        return np.einsum(windows[taken], range(rank + 2), b, weights, at, optimize=True)

    return multiply(
        *(net, x, x_at, [sizes[n] for n in weights], loops(weights)),
        *([sizes[n] for n in at], loops(at), function),
    )


def take_slice(net, x):
    offsets = [net.rng.choice([n for n in (0, 1, 4, 16) if n < min(s.values)]) for s in x.sizes]
    steps = [net.rng.choice([1, 1, 1, 2]) for _ in x.sizes]
    sizes = [net.resize(s, step - 1 - n, step) for s, n, step in zip(x.sizes, offsets, steps)]
    spelled = ", ".join(map(net.spell, sizes))
    op = f"tensor.extract_slice {x.name}{offsets} [{spelled}] {steps} : {x.type} to "
    taken = tuple(slice(offset, None, step) for offset, step in zip(offsets, steps))
    return net.derive(op, sizes, x.element, lambda a: a[taken], x)


def concatenate(net, x):
    dim = net.rng.randrange(len(x.sizes))
    added = draw_size(net, count([x.sizes[dim]]), dynamic_share=0)
    y = net.argument([added if n == dim else size for n, size in enumerate(x.sizes)], x.element)
    sizes = [net.resize(size, added.values[0] * (n == dim)) for n, size in enumerate(x.sizes)]
    a, b = net.rng.sample([x, y], 2)
    op = f"tensor.concat dim({dim}) {a.name}, {b.name} : ({a.type}, {b.type}) -> "
    return net.derive(op, sizes, x.element, lambda *both: np.concatenate(both, dim), a, b)


def split_dimension(net, x):
    """Reshapes a static dimension into two, as for the heads of an attention."""
    dim = net.rng.randrange(len(x.sizes))
    size = x.sizes[dim].values[0]
    factors = [n for n in (2, 3, 4, 8, 16, 64) if size % n == 0]
    if x.sizes[dim].is_dynamic or not factors or len(x.sizes) > 3:
        return None
    inner = net.rng.choice(factors)
    sizes = [*x.sizes[:dim], Size.static(size // inner), Size.static(inner), *x.sizes[dim + 1 :]]
    groups = [[n, n + 1] if n == dim else [n + (n > dim)] for n in range(len(x.sizes))]
    op = f"tensor.expand_shape {x.name} {groups} output_shape [{', '.join(map(net.spell, sizes))}]"
    return net.derive(
        *(f"{op} : {x.type} into ", sizes, x.element),
        *(lambda a: a.reshape(*a.shape[:dim], -1, inner, *a.shape[dim + 1 :]), x),
    )


def join_dimensions(net, x):
    if len(x.sizes) < 2:
        return None
    dim = net.rng.randrange(len(x.sizes) - 1)
    joined = Size(tuple(a * b for a, b in zip(x.sizes[dim].values, x.sizes[dim + 1].values)))
    if joined.is_dynamic != any(size.is_dynamic for size in x.sizes[dim : dim + 2]):
        return None
    sizes = [*x.sizes[:dim], joined, *x.sizes[dim + 2 :]]
    groups = [[n, n + 1] if n == dim else [n + (n > dim)] for n in range(len(sizes))]
    return net.derive(
        *(f"tensor.collapse_shape {x.name} {groups} : {x.type} into ", sizes, x.element),
        *(lambda a: a.reshape(*a.shape[:dim], -1, *a.shape[dim + 2 :]), x),
    )


def softmax(net, x):
    x = make_small(net, x, 16)
    if x.element != "f32" or not x.sizes:
        return None
    dim = net.rng.choice([len(x.sizes) - 1, net.rng.randrange(len(x.sizes))])
    init = net.empty(x.sizes, "f32")
    op = (
        f"linalg.softmax dimension({dim}) ins({x.name} : {x.type}) outs({init.name} : {x.type}) -> "
    )
    return net.derive(
        op, x.sizes, "f32", lambda a: np.exp(a) / np.exp(a).sum(dim, keepdims=True), x
    )


LAYERS = [product] * 4 + [combine] * 3 + [convolve, transpose, reduce, center] * 2
LAYERS += [argmax, pad, take_slice, concatenate, split_dimension, join_dimensions]
WITH_CONSTANTS = LAYERS + [product] * 10 + [convolve] * 8 + [tied_products] * 6


def make_network(number, has_constants):
    """Returns a network, its results, and a relative tolerance for each."""
    net, sizes = Network(random.Random(number), has_constants), []
    for remaining in range(net.rng.choice([1, 2, 2, 2, 3, 3, 4]), 0, -1):
        sizes.append(draw_size(net, MAX_ELEMENTS // count(sizes) // 8 ** (remaining - 1)))
    net.rng.shuffle(sizes)
    chain, length = [net.argument(sizes, pick_element(net, SMALL))], net.rng.randint(2, 6)
    while len(chain) < length and chain[-1].sizes and count(chain[-1].sizes) <= 2 * MAX_ELEMENTS:
        if result := net.rng.choice(WITH_CONSTANTS if has_constants else LAYERS)(net, chain[-1]):
            chain.append(result)
    # A result in the middle makes a kernel store more than one tensor.
    results = [(each, 0) for each in chain[1:-1] if net.rng.random() < 0.2]
    results += [(each, 0) for each in net.side_results]
    last = net.rng.random() < 0.2 and softmax(net, chain[-1])
    return net, [*results, (last, 1e-3) if last else (chain[-1], 0)]
