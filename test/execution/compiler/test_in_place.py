"""Updates of tensors in place: what they cost, and that no elided copy changes a result.

TOSPIRV_IN_PLACE_PROGRAMS is the number of random programs to try.
"""

import json
import os
import pathlib
import subprocess

import numpy as np

from runs import Bundle
from stateful import COLUMNS, ROWS, Program

ROW, CACHE = "tensor<1x64xf32>", "tensor<1000x64xf32>"
ROW_BYTES, CACHE_BYTES = 64 * 4, 1000 * 64 * 4
PLACE = "[%at, 0] [1, 64] [1, 1]"
ONES = np.ones((1, 64), np.float32)


def count_bytes(bundle, inputs):
    """The bytes that all launches of a call read and write."""
    command = [*bundle.command("main", inputs), "--trace=trace.json"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    events = json.loads(pathlib.Path("trace.json").read_text())["traceEvents"]
    return sum(event.get("args", {}).get("bytes", 0) for event in events)


def test_loop():
    """Each step computes its row from the one before."""
    text = f"""func.func @main(%start: {CACHE}, %step: {ROW}, %end: index) -> {CACHE} {{
      %c1 = arith.constant 1 : index
      %all = scf.for %at = %c1 to %end step %c1 iter_args(%rows = %start) -> {CACHE} {{
        %before = arith.subi %at, %c1 : index
        %old = tensor.extract_slice %rows[%before, 0] [1, 64] [1, 1] : {CACHE} to {ROW}
        %new = arith.addf %old, %step : {ROW}
        %next = tensor.insert_slice %new into %rows{PLACE} : {ROW} into {CACHE}
        scf.yield %next : {CACHE}
      }}
      return %all : {CACHE}
    }}"""
    bundle, inputs = Bundle("loop", text), [ONES.repeat(1000, 0), ONES, np.int64(1000)]
    bundle.check("main", inputs, [ONES.repeat(1000, 0).cumsum(0)])
    assert 2 * CACHE_BYTES < count_bytes(bundle, inputs) < 8 * CACHE_BYTES


def test_global():
    text = f"""ml_program.global private mutable @cache(dense<0.0> : {CACHE}) : {CACHE}
    func.func @main(%row: {ROW}, %at: index) -> tensor<2x64xf32> {{
      %old = ml_program.global_load @cache : {CACHE}
      %new = tensor.insert_slice %row into %old{PLACE} : {ROW} into {CACHE}
      ml_program.global_store @cache = %new : {CACHE}
      %head = tensor.extract_slice %new[0, 0] [2, 64] [1, 1] : {CACHE} to tensor<2x64xf32>
      return %head : tensor<2x64xf32>
    }}"""
    bundle, inputs = Bundle("global", text), [ONES, np.int64(1)]
    bundle.check("main", inputs, [np.concatenate([0 * ONES, ONES])])
    assert count_bytes(bundle, inputs) == 6 * ROW_BYTES
    assert not list(pathlib.Path("global").glob("constant*")), "zeros need no file"


def test_memref():
    text = f"""func.func @main(%cache: memref<1000x64xf32>, %at: index) -> {ROW} {{
      %all = bufferization.to_tensor %cache : memref<1000x64xf32> to {CACHE}
      %row = tensor.extract_slice %all{PLACE} : {CACHE} to {ROW}
      return %row : {ROW}
    }}"""
    bundle, inputs = Bundle("memref", text), [ONES.repeat(1000, 0).cumsum(0), np.int64(4)]
    bundle.check("main", inputs, [5 * ONES, inputs[0]])
    assert count_bytes(bundle, inputs) == 2 * ROW_BYTES


def test_discarded_faults():
    """The first quotient is a fault. A slice leaves it out, and an insertion overwrites it."""
    vector, one = "tensor<?xi32>", "tensor<1xi32>"
    insertions = "\n".join(
        f"%v{n + 1} = tensor.insert_slice %one into %v{n}[{2 * n}] [1] [1] : {one} into {vector}"
        for n in range(8)
    )
    text = f"""func.func @main(%x: {vector}, %one: {one}) -> ({one}, {vector}) {{
      %quotients = arith.divui %x, %x : {vector}
      %all = tensor.concat dim(0) %quotients{", %x" * 7} : ({", ".join([vector] * 8)}) -> {vector}
      %second = tensor.extract_slice %all[1] [1] [1] : {vector} to {one}
      %v0 = arith.divsi %x, %x : {vector}
      {insertions}
      return %second, %v8 : {one}, {vector}
    }}"""
    inputs = [np.arange(16, dtype=np.int32), np.ones(1, np.int32)]
    Bundle("faults", text).check("main", inputs, [np.ones(1), np.ones(16)])


def test_random_programs():
    for seed in range(int(os.environ.get("TOSPIRV_IN_PLACE_PROGRAMS", 12))):
        program, rng = Program(seed), np.random.default_rng(seed)
        bundle = Bundle(f"random{seed}", program.spell(), "--max-specializations=0")
        arrays = list(rng.integers(-1000, 1000, (4, ROWS, COLUMNS), np.int32))
        for indices in (3, 2), (0, 4):
            inputs = [*arrays, *map(np.int64, indices)]
            bundle.check("main", inputs, program.expect(*inputs))


test_loop()
test_global()
test_memref()
test_discarded_faults()
test_random_programs()
