"""Reads from a SPIR-V binary what subgroups.py needs: layouts, constants and blocks.

The binary is read directly, because Debian's disassembler does not know cooperative matrices.
"""

import collections
import dataclasses

import numpy as np

from spirv_numbers import Decoration, Op

HEADER_WORDS = 5

ARRAY_TYPES = {Op.TypeVector, Op.TypeArray, Op.TypeRuntimeArray}
TYPES = ARRAY_TYPES | {Op.TypeBool, Op.TypeInt, Op.TypeFloat, Op.TypeStruct, Op.TypePointer}
TYPES.add(Op.TypeCooperativeMatrix)


@dataclasses.dataclass(eq=False)
class Block:
    label: int
    # For each phi, its value by the label of the predecessor.
    phis: dict[int, dict[int, int]] = dataclasses.field(default_factory=dict)
    # Each is an opcode and its operands.
    instructions: list[tuple[int, list[int]]] = dataclasses.field(default_factory=list)
    # For the header of a loop, its merge block and its continue target. For the header of a
    # selection, its merge block.
    merges: list[int] = dataclasses.field(default_factory=list)
    # Set if the branch has two successors, of which the first is taken when this holds.
    condition: int | None = None
    successors: list[int] = dataclasses.field(default_factory=list)

    @property
    def is_loop(self):
        return len(self.merges) == 2


@dataclasses.dataclass
class Function:
    parameters: list[int] = dataclasses.field(default_factory=list)
    blocks: dict[int, Block] = dataclasses.field(default_factory=dict)

    def order_blocks(self):
        """The labels, such that each comes after all that can reach it without a loop's back edge,
        and a merge block comes after its whole construct."""
        seen, finished = set(), []
        stack = [(next(iter(self.blocks)), False)]
        while stack:
            label, is_finished = stack.pop()
            if is_finished:
                finished.append(label)
            elif label not in seen:
                seen.add(label)
                block = self.blocks[label]
                stack.append((label, True))
                stack += [(each, False) for each in reversed(block.merges + block.successors)]
        return finished[::-1]


class Module:
    def __init__(self, path):
        self.types = {}  # The opcode and the operands of each.
        self.decorations = collections.defaultdict(dict)
        self.member_offsets = {}  # By the struct and the member's number.
        self.constants = {}  # Integers and booleans as arrays of one, and lists of those.
        self.variables = {}  # The type that each points to, and its storage class.
        self.matrix_types = {}  # The type of each value that is a cooperative matrix.
        self.functions = {}
        self.entry = None

        words = np.fromfile(path, "<u4").tolist()
        position, function, block = HEADER_WORDS, None, None
        while position < len(words):
            count, op = divmod(words[position], 1 << 16)
            operands = words[position + 1 : position + count]
            position += count
            if (
                len(operands) > 1
                and self.types.get(operands[0], [0])[0] == Op.TypeCooperativeMatrix
            ):
                self.matrix_types[operands[1]] = operands[0]
            if op == Op.Function:
                function = self.functions[operands[1]] = Function()
            elif function is None:
                self._declare(op, operands)
            elif op == Op.FunctionParameter:
                function.parameters.append(operands[1])
            elif op == Op.Label:
                block = function.blocks[operands[0]] = Block(operands[0])
            elif block:
                _add_instruction(block, op, operands)

    def _declare(self, op, operands):
        if op == Op.EntryPoint:
            self.entry = operands[1]
        elif op in TYPES:
            self.types[operands[0]] = op, operands[1:]
        elif op == Op.Decorate and len(operands) == 3:
            self.decorations[operands[0]][operands[1]] = operands[2]
        elif op == Op.MemberDecorate and operands[2] == Decoration.Offset:
            self.member_offsets[operands[0], operands[1]] = operands[3]
        elif op in (Op.ConstantTrue, Op.ConstantFalse):
            self.constants[operands[1]] = np.array([op == Op.ConstantTrue])
        elif op == Op.Constant and (dtype := self.get_dtype(operands[0])):
            self.constants[operands[1]] = np.array(operands[2:], "<u4").view(dtype)[:1]
        elif op == Op.ConstantComposite:
            self.constants[operands[1]] = [self.constants.get(each) for each in operands[2:]]
        elif op == Op.Variable:
            self.variables[operands[1]] = self.types[operands[0]][1][1], operands[2]

    def get_dtype(self, type_id):
        """The unsigned NumPy type for an integer type, and None for any other."""
        op, operands = self.types[type_id]
        return f"<u{operands[0] // 8}" if op == Op.TypeInt else None

    def get_size(self, type_id):
        """The bytes of a scalar, a vector or a cooperative matrix."""
        op, operands = self.types[type_id]
        if op in (Op.TypeInt, Op.TypeFloat):
            return operands[0] // 8
        if op == Op.TypeVector:
            return operands[1] * self.get_size(operands[0])
        if op == Op.TypeCooperativeMatrix:
            rows, columns = (int(self.constants[each][0]) for each in operands[2:4])
            return rows * columns * self.get_size(operands[0])
        raise NotImplementedError("a whole array or struct is accessed at once")


def _add_instruction(block, op, operands):
    if op == Op.Phi:
        block.phis[operands[1]] = dict(zip(operands[3::2], operands[2::2]))
    elif op == Op.LoopMerge:
        block.merges = operands[:2]
    elif op == Op.SelectionMerge:
        block.merges = operands[:1]
    elif op == Op.Branch:
        block.successors = operands
    elif op == Op.BranchConditional:
        block.condition, block.successors = operands[0], operands[1:3]
    elif op == Op.Switch:
        raise NotImplementedError("OpSwitch")
    else:
        block.instructions.append((op, operands))
