"""Random kernels that mix ops, types, vector shapes, memory and control flow."""

import math

import numpy as np

from block import Lanes, indent
from bodies import KernelBlock
from casts import convert, get, index_below
from cells import forget, is_inexact, make_cells
from context import Trait
from elements import FLOATS, STORED, width
from hazards import (
    Table,
    clipped,
    in_range,
    is_outside,
    is_unguarded,
    storable,
    watch,
    wild_index,
)
from program import Array, Program
from vectors import flatten

MAX_DEPTH = 2


class Kernel:
    """Each argument is a memref with a row for each invocation."""

    def __init__(self, context):
        self.context, self.choices = context, context.choices
        self.groups, self.threads = self.choices.pick([1, 3]), self.choices.pick([1, 16, 11])
        self.block, self.lanes = KernelBlock(context, MAX_DEPTH), Lanes(self.groups * self.threads)
        self.arguments, self.expected = [], []

    def add_argument(self, element, contents):
        type_ = f"memref<{'x'.join(map(str, contents.shape))}x{element}>"
        self.arguments.append(Table(f"%a{len(self.arguments)}", type_, element, contents))
        self.expected.append(Array(element, contents))
        return self.arguments[-1]

    def add_output(self, element, columns, compute):
        """`compute` makes the final contents of the initial ones, once the block has run."""
        table = self.add_argument(
            element, make_cells(element, np.ones((self.lanes.count, columns)))
        )
        expected = self.expected[-1]

        def step(_):
            expected.cells = compute(table.array.copy())

        self.block.steps.append(step)
        return table

    def load_row(self):
        element = self.choices.pick(self.context.stored)
        shape = self.choices.pick([None, None, (4,), (3,), (6,)])
        cells = self.context.random_cells((self.lanes.count, *(shape or ())), element)
        table = self.add_argument(element, cells.reshape(self.lanes.count, -1))
        self.block.tables.append(table)
        text = f"{table.name}[%id, %c0] : {table.type}"
        text = (
            f"vector.load {text}, vector<{shape[0]}x{element}>" if shape else f"memref.load {text}"
        )
        return self.block.move(text, element, shape, lambda: cells)

    def prepare(self, value):
        if value.element not in STORED:
            wider = "i64" if width(value.element) > 32 else "i32"
            value = convert(self.block, value, "f32" if value.element in FLOATS else wider)
        return storable(self.block, value)

    def store_row(self, value):
        value = self.prepare(value)
        value = value if value.shape is None else flatten(self.block, value)
        columns = math.prod(value.shape or ())
        table = self.add_output(
            value.element, columns, lambda old: self.lanes[value].reshape(old.shape)
        )
        text = f"{value}, {table.name}[%id, %c0] : {table.type}"
        self.block.lines.append(
            f"vector.store {text}, {value.type}" if value.shape else f"memref.store {text}"
        )

    def scatter(self):
        """Writes a column that data chooses: in the invocation's row, or atomically in row 0."""
        block, columns, is_atomic = self.block, self.choices.pick([4, 1, 7]), self.choices.one_in(2)
        element = self.choices.pick(["i32", "i8"] if is_atomic else self.context.stored)
        value = self.prepare(get(block, element))
        column = (wild_index if self.choices.one_in(2) else index_below)(block, columns)
        is_safe = None if is_unguarded(block) else in_range(block, [column], [columns])
        if not is_safe:
            watch(block, Trait.OUT_OF_BOUNDS, lambda at: is_outside([columns], at), column)

        def compute(cells):
            at, new = self.lanes[column], self.lanes[value]
            rows = np.flatnonzero(~is_outside([columns], at))
            if is_atomic:
                np.add.at(cells["value"][0], clipped(at, columns)[rows], new["value"][rows])
                cells = forget(make_cells(element, cells["value"]), is_inexact(new).any())
            else:
                cells[rows, clipped(at, columns)[rows]] = new[rows]
            cells = self.context.spoil(cells, element, not is_safe and len(rows) < len(at))
            return forget(cells, is_inexact(at).any())

        table = self.add_output(element, columns, compute)
        if is_atomic:
            line = f"{self.context.name()} = memref.atomic_rmw addi {value}, {table.name}"
            line += f"[%c0, {column}] : ({element}, {table.type}) -> {element}"
        else:
            line = f"memref.store {value}, {table.name}[%id, {column}] : {table.type}"
        block.lines += [f"scf.if {is_safe} {{", f"  {line}", "}"] if is_safe else [line]

    def launch(self):
        groups, threads = self.groups, self.threads
        lines = [f"%c{n} = arith.constant {n} : index" for n in sorted({0, 1, groups, threads})]
        return lines + [
            f"gpu.launch blocks(%bx, %by, %bz) in (%gx = %c{groups}, %gy = %c1, %gz = %c1) "
            f"threads(%tx, %ty, %tz) in (%sx = %c{threads}, %sy = %c1, %sz = %c1) {{",
            "  %first = arith.muli %bx, %sx : index",
            "  %id = arith.addi %first, %tx : index",
            *indent([*self.block.lines, "gpu.terminator"]),
            "}",
            "return",
        ]


def generate(context):
    kernel, choices = Kernel(context), context.choices
    block, count = kernel.block, kernel.lanes.count
    if "index" in context.elements:
        text = "arith.addi %first, %tx : index"
        block.pool.append(block.emit(text, "index", None, lambda: np.arange(count)))
    block.pool += [kernel.load_row() for _ in range(1 + choices.below(3))]
    block.grow(7)
    for value in block.pool[-1 - choices.below(4) :]:
        kernel.store_row(value)
    if choices.one_in(2 if context.is_careless else 8):
        kernel.scatter()
    block.run(kernel.lanes)
    return Program.build(context, kernel.arguments, [], kernel.launch(), kernel.expected)
