"""How staged products use workgroup memory, by rules that lavapipe does not enforce.

Lavapipe has no banks, takes a matrix at any address, and runs subgroups in an order that hides
most races. So this follows the addresses of each lane instead, for a GPU like NVIDIA's.
"""

import collections
import dataclasses
import json
import pathlib
import subprocess
import unittest

import numpy as np

import subgroups
from launches import find_launches
from spirv_module import Module
from spirv_numbers import Decoration, Op

WORKGROUP_STORAGE = 4
LANES, BANKS, WORD = 32, 32, 4
MATRIX_ALIGNMENT = 16
TARGET = {
    "spirv_version": "1.6",
    "capabilities": [
        *["Shader", "Float16", "Int16", "Int8", "StorageBuffer16BitAccess", "GroupNonUniform"],
        *["StorageBuffer8BitAccess", "GroupNonUniformShuffle", "VulkanMemoryModel"],
        "CooperativeMatrixKHR",
    ],
    "extensions": ["SPV_KHR_cooperative_matrix"],
    "subgroup_size": LANES,
    "limits": {
        "workgroup_invocations": 256,
        "workgroup_size": [256] * 3,
        "workgroup_memory": 49152,
    },
    "matrices": [
        {"type": "f16", "size": [16, 16, 16]},
        {"type": "f16", "size": [16, 8, 16]},
        {"type": "i8", "size": [16, 16, 32]},
    ],
}
MATMUL = """
!A = tensor<{a[0]}x{a[1]}x{element}>
!B = tensor<{b[0]}x{b[1]}x{element}>
!C = tensor<{c[0]}x{c[1]}x{total}>
func.func @main(%a: !A, %b: !B, %c: !C) -> !C {{
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> ({maps[0]})>,
      affine_map<(m, n, k) -> ({maps[1]})>, affine_map<(m, n, k) -> (m, n)>]
      {{tospirv.strategy = #tospirv.strategy<{strategy}>}}
      ins(%a, %b : !A, !B) outs(%c : !C) -> !C
  return %0 : !C
}}
"""
ALIGNED, ODD = {"m": 128, "n": 128, "k": 208}, {"m": 101, "n": 99, "k": 203}
AXES = "axes = [<loops = [1], invocations = 16>, <loops = [0], invocations = 8>]"


@dataclasses.dataclass
class Use:
    """One instruction's access to workgroup memory, in the first of the sampled workgroups."""

    variable: int
    is_store: bool
    is_matrix: bool
    # For each lane, or each subgroup of a matrix: who it is, and the words that it takes.
    owners: np.ndarray
    words: np.ndarray


class Tracer(subgroups.Interpreter):
    """Records the uses of workgroup memory, in a list for each stretch between two barriers."""

    def __init__(self, module, builtins, push_constants, invocations):
        super().__init__(module, builtins, push_constants, LANES)
        self.invocations, self.stretches = invocations, [[]]
        # Workgroup memory has no declared layout. A driver packs its arrays.
        for type_id, (op, operands) in module.types.items():
            if op == Op.TypeArray:
                stride = module.get_size(operands[0])
                module.decorations[type_id].setdefault(Decoration.ArrayStride, stride)
            elif op == Op.TypeStruct:
                module.member_offsets.setdefault((type_id, 0), 0)

    def get_offsets(self, mask, pointer):
        """Each invocation's offset in bytes, or None if `pointer` is not to workgroup memory."""
        if not pointer or self.module.variables[pointer.variable][1] != WORKGROUP_STORAGE:
            return None
        return np.broadcast_to(pointer.offset, mask.shape)[: self.invocations]

    def add(self, pointer, *fields):
        use = Use(pointer.variable, *fields)
        block = self.module.variables[pointer.variable][0]
        element, count = self.module.types[self.module.types[block][1][0]][1]
        size = self.module.get_size(element) * int(self.module.constants[count][0])
        assert ((use.words >= 0) & (use.words < size // WORD)).all(), "an access is out of bounds"
        self.stretches[-1].append(use)

    def access(self, mask, pointer, is_store):
        if (offsets := self.get_offsets(mask, pointer)) is not None:
            (owners,) = mask[: self.invocations].nonzero()
            steps = np.arange(self.module.get_size(pointer.type_id) // WORD)
            self.add(pointer, is_store, False, owners, offsets[owners, None] // WORD + steps)

    def move_matrix(self, mask, is_store, type_id, source, layout, stride):
        pointer = self.values[source]
        offsets = self.get_offsets(mask, pointer).reshape(-1, LANES)
        assert mask.all(), "not all lanes reach a matrix instruction"
        assert (offsets == offsets[:, :1]).all(), "the lanes of a matrix have different pointers"
        # Offsets and strides count the variable's elements, for which a driver aligns it.
        assert self.module.get_size(pointer.type_id) == MATRIX_ALIGNMENT
        component, _, *shape = self.module.types[type_id][1][:4]
        count, length = (int(self.values[each][0]) for each in shape)
        if self.values[layout][0]:
            count, length = length, count
        starts = np.arange(count) * int(self.values[stride][0]) * MATRIX_ALIGNMENT // WORD
        steps = starts[:, None] + np.arange(length * self.module.get_size(component) // WORD)
        # The lane that takes an element is unknown, so a subgroup differs from all its lanes.
        owners = -1 - np.arange(len(offsets))
        self.add(pointer, is_store, True, owners, offsets[:, :1] // WORD + steps.ravel())

    def load_matrix(self, mask, type_id, _result, source, layout, stride, *_):
        self.move_matrix(mask, False, type_id, source, layout, stride)

    def store_matrix(self, mask, destination, matrix, layout, stride, *_):
        self.move_matrix(mask, True, self.module.matrix_types[matrix], destination, layout, stride)

    def barrier(self, mask, *_):
        assert mask.all(), "not all invocations reach a barrier"
        self.stretches.append([])


def trace(layout, sizes, element, strategy):
    a, b = layout.split()
    shapes = [[sizes[loop] for loop in loops] for loops in (a, b, "mn")]
    text = MATMUL.format(
        **dict(zip("abc", shapes, strict=True)),
        maps=[", ".join(a), ", ".join(b)],
        element=element,
        total="i32" if element == "i8" else "f32",
        strategy=strategy,
    )
    pathlib.Path("target.json").write_text(json.dumps(TARGET))
    command = ["tospirv-compile", "-", "-o", "bundle", "--target=target.json"]
    subprocess.run(command, input=text, text=True, check=True)
    (variant,) = json.loads(pathlib.Path("bundle/manifest.json").read_text())["variants"]
    launch = list(find_launches(variant, variant["functions"][0], shapes))[-1]
    kernel = variant["kernels"][launch.kernel]
    module, size = Module(pathlib.Path("bundle", kernel["file"])), kernel["workgroup_size"]
    builtins, mask = subgroups.make_builtins(launch.counts, size, LANES)
    tracer = Tracer(module, builtins, launch.push_constants, size[0])
    with np.errstate(all="ignore"):
        tracer.run(module.functions[module.entry], mask)
    return tracer.stretches


def has_race(stretch):
    """Whether a word is stored twice, or is stored and also loaded, with no barrier between."""
    taken = collections.defaultdict(list)
    for use in stretch:
        taken[use.variable, use.is_store] += use.words.ravel().tolist()
    return any(
        len(set(words)) < len(words) or set(words) & set(taken.get((variable, False), ()))
        for (variable, is_store), words in taken.items()
        if is_store
    )


def count_conflicts(use):
    """The most words that one bank must give to the lanes that are served together."""
    together = BANKS // use.words.shape[1]
    return max(
        np.bincount(np.unique(use.words[use.owners // together == group]) % BANKS).max()
        for group in np.unique(use.owners // together)
    )


class WorkgroupMemory(unittest.TestCase):
    def check(self, layout, sizes, element, strategy):
        with self.subTest(layout=layout, sizes=sizes, element=element, strategy=strategy):
            stretches = trace(layout, sizes, element, strategy)
            self.assertFalse(any(map(has_race, stretches)))
            uses = [use for stretch in stretches for use in stretch]
            self.assertEqual(any(use.is_matrix for use in uses), "matrix" in strategy)
            self.assertEqual(
                {count_conflicts(x) for x in uses if x.is_store and not x.is_matrix}, {1}
            )
            # With matrices, the only other loads are those of the sums, which run once.
            if "matrix" not in strategy:
                loads = [use for use in uses if not use.is_store]
                self.assertEqual({(x.words.shape[1], count_conflicts(x)) for x in loads}, {(4, 1)})
            # Without its first barrier, the kernel would have a race.
            self.assertTrue(has_race(stretches[0] + stretches[1]))

    def test_scalar_code(self):
        self.check("mk kn", ALIGNED, "f32", f"tile = [4, 4, 32] {AXES} staging = 1")
        self.check("km nk", ALIGNED, "f32", f"tile = [4, 8, 16] {AXES} staging = 2")
        self.check("mk kn", ODD, "f32", f"tile = [4, 4, 32] {AXES} staging = 2")
        self.check("mk kn", ALIGNED, "f16", f"tile = [4, 4, 32] {AXES} staging = 1")

    def test_matrices(self):
        def strategy(depth, buffers, shape):
            return f"tile = [8, 4, {depth}] {AXES} staging = {buffers} matrix = {shape}"

        self.check("mk nk", ALIGNED, "f16", strategy(32, 2, [16, 16, 16]))
        self.check("mk kn", ALIGNED, "f16", strategy(64, 1, [16, 8, 16]))
        self.check("km kn", ODD, "f16", strategy(64, 1, [16, 16, 16]))
        self.check("mk kn", ALIGNED, "i8", strategy(128, 1, [16, 16, 32]))


if __name__ == "__main__":
    unittest.main()
