"""Finds the addresses that a kernel's subgroups access, by interpreting its SPIR-V.

Addresses and branches depend only on an invocation's ids and on the push constants, unless the
program gathers. So no data is needed, and only integer and boolean instructions are evaluated.
Any other value is unknown, which is written None. At a branch on an unknown value, both ways run.

The lanes of a few workgroups run together, each value being an array with an element for each
lane. A mask says which lanes are in a block. Of the blocks that lanes wait at, the earliest runs
next, so lanes that have parted meet again at the merge block, as they do on a GPU.

A loop runs only its first few iterations. Their accesses and barriers then get a weight, so that
they stand for all iterations. One that starts where data says, as attention does after the keys
that are masked, is taken to start from 0.
"""

import dataclasses
import math

import numpy as np

from spirv_numbers import PUSH_CONSTANT_STORAGE, WORKGROUP_SCOPE, BuiltIn, Decoration, Op

SAMPLED_WORKGROUPS = 6
# Steps of 32 bytes pass through each position in a line of 128.
SAMPLED_ITERATIONS = 4
GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


@dataclasses.dataclass
class Event:
    """One execution of an instruction, by the sampled subgroups."""

    # Whether each lane takes part, with a row for each subgroup.
    mask: np.ndarray
    # For each subgroup, how many executions this one stands for.
    weight: np.ndarray


class Barrier(Event):
    pass


@dataclasses.dataclass
class MatrixAccess(Event):
    size: int  # In bytes, of the whole matrix.


@dataclasses.dataclass
class Access(Event):
    binding: int
    is_store: bool
    size: int  # In bytes, for each lane.
    offsets: np.ndarray | None  # In bytes, in the shape of `mask`.


@dataclasses.dataclass
class Pointer:
    variable: int
    type_id: int
    offset: np.ndarray | None


@dataclasses.dataclass
class RunningLoop:
    first_event: int
    iterations: int = 0
    # The loop's counter in the iteration before.
    counter: np.ndarray | None = None


def signed(value):
    return value.view(f"<i{value.itemsize}")


def on_signed(function):
    def apply(*values):
        result = function(*map(signed, values))
        return result if result.dtype == bool else result.astype(values[0].dtype)

    return apply


def multiply_extended(a, b):
    product = a.astype(np.uint64) * b
    return [product.astype("<u4"), (product >> 32).astype("<u4")] if a.itemsize == 4 else None


ARITHMETIC = {
    Op.IAdd: np.add,
    Op.ISub: np.subtract,
    Op.IMul: np.multiply,
    Op.UMulExtended: multiply_extended,
    Op.UDiv: np.floor_divide,
    Op.UMod: np.remainder,
    Op.SDiv: on_signed(lambda a, b: (a - np.fmod(a, b)) // b),
    Op.SRem: on_signed(np.fmod),
    Op.SMod: on_signed(np.remainder),
    Op.SNegate: np.negative,
    Op.ShiftLeftLogical: lambda a, b: a << b.astype(a.dtype),
    Op.ShiftRightLogical: lambda a, b: a >> b.astype(a.dtype),
    Op.ShiftRightArithmetic: on_signed(np.right_shift),
    Op.BitwiseAnd: np.bitwise_and,
    Op.BitwiseOr: np.bitwise_or,
    Op.BitwiseXor: np.bitwise_xor,
    Op.Not: np.invert,
    Op.LogicalAnd: np.logical_and,
    Op.LogicalOr: np.logical_or,
    Op.LogicalNot: np.logical_not,
    Op.LogicalEqual: np.equal,
    Op.LogicalNotEqual: np.not_equal,
    Op.Select: np.where,
    Op.IEqual: np.equal,
    Op.INotEqual: np.not_equal,
    Op.ULessThan: np.less,
    Op.ULessThanEqual: np.less_equal,
    Op.UGreaterThan: np.greater,
    Op.UGreaterThanEqual: np.greater_equal,
    Op.SLessThan: on_signed(np.less),
    Op.SLessThanEqual: on_signed(np.less_equal),
    Op.SGreaterThan: on_signed(np.greater),
    Op.SGreaterThanEqual: on_signed(np.greater_equal),
}
# SAbs, UMin, SMin, UMax, SMax, UClamp and SClamp, by their numbers in GLSL.std.450.
EXTENDED = {
    5: on_signed(np.abs),
    38: np.minimum,
    39: on_signed(np.minimum),
    41: np.maximum,
    42: on_signed(np.maximum),
    44: np.clip,
    45: on_signed(np.clip),
}


def make_builtins(counts, workgroup_size, subgroup_size):
    """Returns the built-in variables of the sampled lanes, and which of those lanes exist."""
    total, invocations = math.prod(counts), math.prod(workgroup_size)
    # Even steps could meet the same column of a grid each time. These fall into no pattern.
    groups = {int(total * (i * GOLDEN_RATIO % 1)) for i in range(1, SAMPLED_WORKGROUPS + 1)}
    subgroups = -(-invocations // subgroup_size)
    group = np.repeat(sorted(groups), subgroups * subgroup_size)
    index = np.tile(np.arange(subgroups * subgroup_size), len(groups))

    def split(number, sizes):
        return np.array(np.unravel_index(number % math.prod(sizes), sizes, order="F"))

    group_id, local_id = split(group, counts), split(index, workgroup_size)
    builtins = {
        BuiltIn.NumWorkgroups: np.array(counts)[:, None],
        BuiltIn.WorkgroupId: group_id,
        BuiltIn.LocalInvocationId: local_id,
        BuiltIn.GlobalInvocationId: group_id * np.array(workgroup_size)[:, None] + local_id,
        BuiltIn.LocalInvocationIndex: index,
        BuiltIn.SubgroupSize: np.array([subgroup_size]),
        BuiltIn.NumSubgroups: np.array([subgroups]),
        BuiltIn.SubgroupId: index // subgroup_size,
        BuiltIn.SubgroupLocalInvocationId: index % subgroup_size,
    }
    return {
        name: list(value.astype("<u4")) if value.ndim == 2 else value.astype("<u4")
        for name, value in builtins.items()
    }, index < invocations


def trace(module, launch, workgroup_size, subgroup_size):
    """Returns the events of a few workgroups of `launch`. Consecutive invocations are taken to
    form a subgroup, as they do on AMD's and NVIDIA's GPUs."""
    builtins, mask = make_builtins(launch.counts, workgroup_size, subgroup_size)
    interpreter = Interpreter(module, builtins, launch.push_constants, subgroup_size)
    # Lanes outside the mask compute too, and may divide by zero.
    with np.errstate(all="ignore"):
        interpreter.run(module.functions[module.entry], mask)
    return interpreter.events


class Interpreter:
    def __init__(self, module, builtins, push_constants, subgroup_size):
        self.module = module
        self.builtins = builtins
        self.push_constants = np.array([each % (1 << 32) for each in push_constants], "<u4")
        self.subgroup_size = subgroup_size
        self.events = []
        self.values = dict(module.constants)
        for variable, (type_id, _) in module.variables.items():
            self.values[variable] = Pointer(variable, type_id, np.zeros(1, np.int64))
        self.handlers = {
            Op.ExtInst: self.extended_instruction,
            Op.UConvert: self.convert,
            Op.SConvert: self.convert_signed,
            Op.Bitcast: self.bitcast,
            Op.CompositeConstruct: self.construct,
            Op.CompositeExtract: self.extract,
            Op.GroupNonUniformElect: self.elect,
            Op.AccessChain: self.access_chain,
            Op.InBoundsAccessChain: self.access_chain,
            Op.Load: self.load,
            Op.Store: self.store,
            Op.CooperativeMatrixLoad: self.load_matrix,
            Op.CooperativeMatrixStore: self.store_matrix,
            Op.ControlBarrier: self.barrier,
            Op.FunctionCall: self.call,
        }

    # Control flow

    def run(self, function, mask):
        order = {label: i for i, label in enumerate(function.order_blocks())}
        waiting = {next(iter(order)): mask}
        loops = {}  # By the label of the merge block.
        latches = {block.merges[1] for block in function.blocks.values() if block.is_loop}
        while waiting:
            block = function.blocks[min(waiting, key=order.get)]
            mask = waiting.pop(block.label)
            loops.pop(block.label, None)
            if block.is_loop and block.merges[0] not in loops:
                self.start_counter(block)
            for op, operands in block.instructions:
                if op in ARITHMETIC:
                    self.apply(ARITHMETIC[op], operands[1], operands[2:])
                elif op in self.handlers:
                    self.handlers[op](mask, *operands)

            edges = [(successor, mask) for successor in block.successors]
            if (holds := self.values.get(block.condition)) is not None:
                edges = zip(block.successors, [mask & holds, mask & ~holds])
            if block.is_loop:
                loop = loops.setdefault(block.merges[0], RunningLoop(len(self.events)))
                if not self.iterate(block, loop, mask):
                    edges = [(block.merges[0], mask)]
            for successor, lanes in edges:
                if lanes.any():
                    # A loop that tests data reaches its latch both to end and, later, to go on.
                    # It is taken to go on.
                    if successor in latches and successor in waiting:
                        waiting[successor] = waiting[successor] & ~lanes
                    self.enter(function.blocks[successor], block, lanes, waiting)

    def enter(self, block, predecessor, mask, waiting):
        """Makes the lanes of `mask` wait at `block`, and gives them their phis."""
        others = waiting.get(block.label)
        waiting[block.label] = mask if others is None else mask | others
        # Lanes that arrive twice have taken both ways of a branch.
        is_known = others is None or not (mask & others).any()
        results = {}
        for phi, sources in block.phis.items():
            new, old = self.values.get(sources.get(predecessor.label)), self.values.get(phi)
            if not is_known or not isinstance(new, np.ndarray):
                results[phi] = None
            elif isinstance(old, np.ndarray):
                results[phi] = np.where(mask, new, old)
            else:
                results[phi] = new if others is None else None
        self.values.update(results)

    @staticmethod
    def match_test(header):
        """Returns the ids in `counter < bound`, if the loop goes on while that holds."""
        for op, operands in header.instructions:
            if op in (Op.SLessThan, Op.ULessThan) and operands[1] == header.condition:
                return operands[2:]
        return None, None

    def start_counter(self, header):
        counter_id, _ = self.match_test(header)
        if counter_id in header.phis and self.values.get(counter_id) is None:
            self.values[counter_id] = np.zeros(1, "<u4")

    def iterate(self, header, loop, mask):
        """Whether to run another iteration. If not, weights the events of those that have run."""
        # Only a loop with such a test shows how many iterations are left.
        counter_id, bound_id = self.match_test(header)
        counter, bound = self.values.get(counter_id), self.values.get(bound_id)
        if loop.iterations < SAMPLED_ITERATIONS:
            loop.iterations, loop.counter = loop.iterations + 1, counter
            return True
        if counter is not None and bound is not None:
            step = np.maximum(counter - loop.counter, 1)
            left = np.where(
                mask & self.values[header.condition], (bound - counter - 1) // step + 1, 0
            )
            self.values[counter_id] = (counter + left * step).astype(counter.dtype)
            for event in self.events[loop.first_event :]:
                event.weight *= 1 + self.by_subgroup(left).max(axis=1) / SAMPLED_ITERATIONS
        return False

    def call(self, mask, _type, _result, callee, *arguments):
        function = self.module.functions[callee]
        self.values.update(zip(function.parameters, map(self.values.get, arguments)))
        self.run(function, mask)

    # Values

    def apply(self, function, result, operands):
        values = [self.values.get(each) for each in operands]
        is_known = all(isinstance(value, np.ndarray) for value in values)
        self.values[result] = function(*values) if is_known else None

    def extended_instruction(self, _mask, _type, result, _set, number, *operands):
        if number in EXTENDED:
            self.apply(EXTENDED[number], result, operands)

    def convert(self, _mask, type_id, result, source):
        self.apply(lambda value: value.astype(self.module.get_dtype(type_id)), result, [source])

    def convert_signed(self, _mask, type_id, result, source):
        self.apply(lambda v: signed(v).astype(self.module.get_dtype(type_id)), result, [source])

    def bitcast(self, _mask, type_id, result, source):
        if self.module.get_dtype(type_id):
            self.apply(lambda value: value, result, [source])

    def construct(self, _mask, _type, result, *parts):
        self.values[result] = [self.values.get(part) for part in parts]

    def extract(self, _mask, _type, result, source, *indices):
        value = self.values.get(source)
        for index in indices:
            value = value[index] if isinstance(value, list) and index < len(value) else None
        self.values[result] = value

    def elect(self, mask, _type, result, _scope):
        self.values[result] = mask & (self.by_subgroup(mask).cumsum(axis=1) == 1).ravel()

    # Memory

    def by_subgroup(self, lanes):
        return lanes.reshape(-1, self.subgroup_size)

    def record(self, kind, mask, *fields):
        mask = self.by_subgroup(mask)
        self.events.append(kind(mask, mask.any(axis=1).astype(float), *fields))

    def get_binding(self, pointer):
        return pointer and self.module.decorations[pointer.variable].get(Decoration.Binding)

    def access_chain(self, _mask, _type, result, base, *indices):
        pointer = self.values.get(base)
        if not pointer:
            return
        type_id, offset = pointer.type_id, pointer.offset
        for index in map(self.values.get, indices):
            op, members = self.module.types[type_id]
            if op == Op.TypeStruct:
                step = self.module.member_offsets.get((type_id, int(index[0])))
                type_id = members[index[0]]
            else:
                stride = self.module.decorations[type_id].get(Decoration.ArrayStride)
                type_id = members[0]
                if op == Op.TypeVector:
                    stride = self.module.get_size(type_id)
                step = None if index is None or not stride else index.astype(np.int64) * stride
            offset = None if offset is None or step is None else offset + step
        self.values[result] = Pointer(pointer.variable, type_id, offset)

    def access(self, mask, pointer, is_store):
        if (binding := self.get_binding(pointer)) is not None:
            offsets = pointer.offset
            if offsets is not None:
                offsets = self.by_subgroup(np.broadcast_to(offsets, mask.shape))
            size = self.module.get_size(pointer.type_id)
            self.record(Access, mask, binding, is_store, size, offsets)

    def load(self, mask, _type, result, source, *_):
        pointer = self.values.get(source)
        if not pointer:
            return
        type_id, storage = self.module.variables[pointer.variable]
        value = self.builtins.get(self.module.decorations[pointer.variable].get(Decoration.BuiltIn))
        if storage == PUSH_CONSTANT_STORAGE:
            value = self.push_constants[pointer.offset // 4]
        elif value is not None and pointer.type_id != type_id:
            value = value[pointer.offset[0] // 4]
        self.values[result] = value
        self.access(mask, pointer, is_store=False)

    def store(self, mask, destination, *_):
        self.access(mask, self.values.get(destination), is_store=True)

    def load_matrix(self, mask, type_id, _result, source, *_):
        if self.get_binding(self.values.get(source)) is not None:
            self.record(MatrixAccess, mask, self.module.get_size(type_id))

    def store_matrix(self, mask, destination, matrix, *_):
        self.load_matrix(mask, self.module.matrix_types[matrix], None, destination)

    def barrier(self, mask, scope, *_):
        if self.values[scope][0] == WORKGROUP_SCOPE:
            self.record(Barrier, mask)
