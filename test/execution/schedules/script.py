"""Writes a transform-dialect script, and keeps track of the tiles that it will make.

Bufferization and vectorization invalidate handles. So each op of interest gets a unit attribute,
its *tag*, which tiling and bufferization copy, and every step finds its op anew by that.
"""

import dataclasses
import itertools
import math

from problems import Stage

HANDLE = "!transform.any_op"
WORKGROUP = "#gpu.address_space<workgroup>"


@dataclasses.dataclass(frozen=True)
class Extent:
    """What the types and the IR say of the length of a loop."""

    bound: float  # Infinite if nothing bounds it.
    is_static: bool
    # Whether padding and promotion can find the bound. They cannot see it through the
    # `affine.max` that keeps the last of several unequal parts from being negative.
    is_evident: bool = True

    def in_tiles_of(self, size):
        return Extent(size, size == 1 or (self.is_static and self.bound % size == 0))

    def in_parts(self, count):
        if self.bound == math.inf:
            return self
        is_static = self.is_static and self.bound % count == 0
        return Extent(-(-self.bound // count), is_static, is_static)


@dataclasses.dataclass
class Op:
    """A stage as the script has left it so far: the extents are those of one tile."""

    tag: str
    stage: Stage
    extents: dict

    def is_bounded(self, loops):
        return all(self.extents[d].bound < math.inf for d in loops)

    def cut(self, sizes):
        """Notes a tiling, and returns its sizes, of which none is longer than its loop."""
        sizes = {d: min(size, self.extents[d].bound) for d, size in sizes.items()}
        self.extents |= {d: self.extents[d].in_tiles_of(size) for d, size in sizes.items()}
        return self.per_loop(sizes)

    def divide(self, counts):
        self.extents |= {d: self.extents[d].in_parts(count) for d, count in counts.items()}
        return self.per_loop(counts)

    def per_loop(self, numbers):
        return [numbers.get(d, 0) for d in self.stage.loops]

    def extents_of(self, operand):
        bounds = operand.shape({d: extent.bound for d, extent in self.extents.items()})
        return [
            Extent(bound, all(self.extents[d].is_static for d in axis))
            for bound, axis in zip(bounds, operand.axes)
        ]


class Script:
    def __init__(self):
        self.lines, self.names, self.root = [], itertools.count(), "%root"

    def add(self, text, inputs=1, results=0):
        """Adds a transform op whose syntax ends with a function type, and returns its results."""
        names = [f"%h{next(self.names)}" for _ in range(results)]
        types = HANDLE if results == 1 else f"({', '.join([HANDLE] * results)})"
        signature = f"({', '.join([HANDLE] * inputs)}) -> {types}"
        self.lines.append(f"{', '.join(names)}{' = ' * bool(names)}transform.{text} : {signature}")
        return names[0] if results == 1 else names

    def apply(self, text):
        """Adds a transform op whose syntax ends with the type of its one operand."""
        self.lines.append(f"transform.{text} : {HANDLE}")

    def attempt(self, handle, text, kind=HANDLE):
        """Adds a transform op on `%it`, which may decline and leave the program as it is."""
        it = f"%h{next(self.names)}"
        self.lines.append(f"{it} = transform.cast {handle} : {HANDLE} to {kind}")
        self.lines.append(
            f"transform.sequence {it} : {kind} failures(suppress) {{ ^body(%it: {kind}): {text} }}"
        )

    def match(self, what):
        return self.add(f"structured.match {what} in {self.root}", results=1)

    def named(self, name):
        return self.match(f'ops{{["{name}"]}}')

    def find(self, op):
        return self.match(f"attributes {{{op.tag}}}")

    def split(self, handle, count):
        return [handle] if count == 1 else self.add(f"split_handle {handle}", results=count)

    def tag(self, handle, stage, extents):
        op = Op(f"op{next(self.names)}", stage, dict(extents))
        self.retag(handle, op)
        return op

    def retag(self, handle, op):
        self.apply(f'annotate {handle} "{op.tag}"')

    def run_pass(self, name):
        self.add(f'apply_registered_pass "{name}" to {self.named("func.func")}', results=1)

    def rewrite(self, *patterns):
        body = "".join(f"\n    transform.apply_patterns.{each}" for each in patterns)
        self.apply(f"apply_patterns to {self.named('func.func')} {{{body}\n  }}")

    def clean_up(self):
        self.rewrite("canonicalization")
        self.apply(f"apply_cse to {self.named('func.func')}")
        self.rewrite("canonicalization")

    def bufferize(self, layout, copy):
        self.run_pass("empty-tensor-to-alloc-tensor")
        text = f"bufferization.one_shot_bufferize layout{{{layout}}} {self.root}"
        text += f' {{bufferize_function_boundaries = true, memcpy_op = "{copy}"}}'
        self.root = self.add(text, results=1)

    def tile_in_sequence(self, op, sizes, order=()):
        """Tiles into `scf.for` loops, and returns those."""
        if not sizes:
            return []
        text = f"structured.tile_using_for {self.find(op)} tile_sizes {op.cut(sizes)}"
        text += f" interchange = {list(order)}" if order else ""
        return self.add(text, results=1 + len(sizes))[1:]

    def tile_in_parallel(self, op, mapping, sizes=None, counts=None):
        """Tiles into an `scf.forall`, by the size or the number of tiles, and returns that."""
        how = f"tile_sizes {op.cut(sizes)}" if sizes else f"num_threads {op.divide(counts)}"
        how += f" (mapping = {mapping})" if mapping else ""
        return self.add(f"structured.tile_using_forall {self.find(op)} {how}", results=2)[1]

    def fuse(self, producers, consumer, loop, tiled):
        """Moves ops into a loop that was made by tiling the loops `tiled` of their consumer."""
        for op in reversed(producers):
            text = f"structured.fuse_into_containing_op {self.find(op)} into {loop}"
            loop = self.add(text, inputs=2, results=2)[1]
            op.extents |= {d: consumer.extents[d] for d in tiled}
        if producers:
            # Erases the originals, shrinks each temporary to its tile, and merges the copies of a
            # producer that has two uses.
            self.rewrite("tensor.fold_tensor_empty", "canonicalization")
            self.apply(f"apply_cse to {self.named('func.func')}")

    def allocate_in_workgroup(self, handle):
        """Gives the result of an op on tensors a buffer in workgroup memory."""
        n = next(self.names)
        self.lines.append(
            f"%buffer{n}, %h{n} = transform.structured.bufferize_to_allocation {handle} "
            f"{{memory_space = {WORKGROUP}, bufferize_destination_only}} : {HANDLE}"
        )

    def print_at(self, place, name):
        """Prints the whole program at a place, which is a value that `here` has returned."""
        position, root = place
        line = f'transform.print {root} {{name = "{name}", use_local_scope}} : {HANDLE}'
        self.lines.insert(position, line)

    def here(self):
        return len(self.lines), self.root

    def to_mlir(self):
        body = "".join(f"  {line}\n" for line in self.lines)
        use = "readonly" if self.root == "%root" else "consumed"
        return (
            "module attributes {transform.with_named_sequence} {\n"
            f"transform.named_sequence @__transform_main(%root: {HANDLE} {{transform.{use}}}) {{\n"
            f"{body}  transform.yield\n}}\n}}\n"
        )
