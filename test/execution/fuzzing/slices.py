"""Adds slices of tensors and views of memrefs, which may drop dimensions of size 1."""

import dataclasses

from block import listed
from context import Trait
from tensors import is_value, shaped


@dataclasses.dataclass
class Window:
    """A slice of one dimension, and its offset, size and stride as the op spells them."""

    where: slice
    offset: str
    size: str
    stride: str
    count: int
    is_dropped: bool


def random_window(graph, size):
    choices = graph.choices
    start, stride = choices.below(min(size, 5)), choices.pick([1, 1, 2, 3])
    count = max(-(-(size - start) // stride) - choices.below(2), 1)
    count = 1 if choices.one_in(3 if graph.context.has_unit_sizes else 6) else count
    is_dropped = count == 1 and choices.one_in(2)
    if is_dropped:
        graph.context.note(Trait.DROPPED_DIMENSION)
    spelled = graph.index(start), "1" if is_dropped else graph.index(count), graph.index(stride)
    return Window(slice(start, start + count * stride, stride), *spelled, count, is_dropped)


def shifted(graph, window, size):
    """Returns a window with as many elements, elsewhere in the dimension."""
    start = graph.choices.below(min(size - window.count, 2) + 1)
    where = slice(start, start + window.count)
    return dataclasses.replace(window, where=where, offset=graph.index(start), stride="1")


class Slicing:
    def __init__(self, windows):
        self.windows, kept = windows, [each for each in windows if not each.is_dropped]
        self.where = tuple(each.where for each in windows)
        self.shape = [each.count for each in kept]
        self.dynamic = [is_value(each.size) for each in kept]

    @staticmethod
    def random(graph, a):
        return Slicing([random_window(graph, size) for size in a.shape])

    def elsewhere(self, graph, a):
        return Slicing([shifted(graph, *pair) for pair in zip(self.windows, a.shape)])

    def __str__(self):
        parts = zip(*((each.offset, each.size, each.stride) for each in self.windows))
        return " ".join(f"[{listed(part)}]" for part in parts)

    def read(self, array):
        return array[self.where].reshape(self.shape)

    def write(self, array, part):
        array = array.copy()
        array[self.where] = part.reshape(array[self.where].shape)
        return array

    def layout(self, a):
        """The offset and all strides of this view of a memref like `a`. None stands for `?`."""

        def times(known, operand):
            if operand == "0":
                return 0
            return None if known is None or is_value(operand) else known * int(operand)

        offset, strides, pitch = 0, [], 1
        for window, size, is_dynamic in reversed([*zip(self.windows, a.shape, a.dynamic)]):
            step = times(pitch, window.offset)
            offset = None if None in (offset, step) else offset + step
            strides.insert(0, times(pitch, window.stride))
            pitch = None if is_dynamic else times(pitch, str(size))
        return offset, strides

    def kept(self, strides):
        return [stride for stride, each in zip(strides, self.windows) if not each.is_dropped]

    def is_valid_view(self, a):
        """Of unit dimensions with one stride, MLIR's verifier takes the first to be dropped."""
        strides, assumed = self.layout(a)[1], []
        dropped = [stride for stride, each in zip(strides, self.windows) if each.is_dropped]
        for stride, window in zip(strides, self.windows):
            if window.size == "1" and stride in dropped:
                dropped.remove(stride)
            else:
                assumed.append(stride)
        return assumed == self.kept(strides)

    def with_all_dimensions(self):
        return Slicing([dataclasses.replace(each, is_dropped=False) for each in self.windows])

    def view_type(self, a):
        offset, strides = self.layout(a)
        layout = f"strided<{self.kept(strides)}, offset: {offset}>".replace("None", "?")
        return f"memref<{shaped(self.shape, self.dynamic, a.element)}, {layout}>"


def extract_slice(graph, a, slicing=None):
    slicing = slicing or Slicing.random(graph, a)
    text = f"tensor.extract_slice {a}{slicing} : {a.type} to "
    return graph.derive(a, slicing.read(a.array), slicing.dynamic, text)


def insert_slice(graph, a):
    slicing = Slicing.random(graph, a)
    if graph.choices.one_in(3):
        part = extract_slice(graph, a, slicing.elsewhere(graph, a))
    else:
        part = graph.argument(slicing.shape, a.element)
        part.dynamic = slicing.dynamic
    text = f"tensor.insert_slice {part} into {a}{slicing} : {part.type} into "
    return graph.derive(a, slicing.write(a.array, part.array), a.dynamic, text)


def through_views(graph, a):
    """Copies a view of one memref to a view of another."""
    first, sides = Slicing.random(graph, a), []
    slicings = graph.choices.shuffled([first, first.elsewhere(graph, a)])
    if not all(each.is_valid_view(a) for each in slicings):
        slicings = [each.with_all_dimensions() for each in slicings]
    for slicing in slicings:
        (buffer, memref), type_ = graph.to_memref(a), slicing.view_type(a)
        view = graph.define(f"memref.subview {buffer}{slicing} : {memref} to {type_}")
        sides.append((f"{view} : {type_}", slicing))
    (source, read), (target, written) = sides
    graph.lines.append(f"linalg.copy ins({source}) outs({target})")
    array = written.write(a.array, read.read(a.array))
    return graph.derive(a, array, a.dynamic, f"bufferization.to_tensor {buffer} : {memref} to ")
