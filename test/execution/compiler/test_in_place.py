"""Updates of tensors in place: what they cost, and that no elided copy changes a result.

TOSPIRV_IN_PLACE_PROGRAMS is the number of random programs to try.
"""

import json
import os
import pathlib
import subprocess

import numpy as np

from runs import Bundle, error_of
from stateful import COLUMNS, ROWS, Program

ROW, CACHE = "tensor<1x64xf32>", "tensor<1000x64xf32>"
ROW_BYTES, CACHE_BYTES = 64 * 4, 1000 * 64 * 4
PLACE = "[%at, 0] [1, 64] [1, 1]"
ONES = np.ones((1, 64), np.float32)


def trace_launches(bundle, inputs):
    command = [*bundle.command("main", inputs), "--trace=trace.json"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    events = json.loads(pathlib.Path("trace.json").read_text())["traceEvents"]
    return [event["args"] for event in events if "bytes" in event.get("args", {})]


def count_bytes(bundle, inputs):
    """The bytes that all launches of a call read and write."""
    return sum(launch["bytes"] for launch in trace_launches(bundle, inputs))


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


def test_global_in_loop():
    """Each step adds to the row that its counter names, by a scatter."""
    text = f"""ml_program.global private mutable @cache(dense<0.0> : {CACHE}) : {CACHE}
    func.func @main(%row: {ROW}, %end: index) -> tensor<3x64xf32> {{
      %c1 = arith.constant 1 : index
      %start = ml_program.global_load @cache : {CACHE}
      %all = scf.for %at = %c1 to %end step %c1 iter_args(%old = %start) -> {CACHE} {{
        %inserted = tensor.insert_slice %row into %old{PLACE} : {ROW} into {CACHE}
        %index = tensor.from_elements %at : tensor<1xindex>
        %new = tospirv.scatter %row into %inserted[%index] dims = [0]
            : {ROW} into {CACHE}[tensor<1xindex>] {{
        ^bb0(%a: f32, %b: f32):
          %sum = arith.addf %a, %b : f32
          tospirv.yield %sum : f32
        }}
        scf.yield %new : {CACHE}
      }}
      ml_program.global_store @cache = %all : {CACHE}
      %head = tensor.extract_slice %all[0, 0] [3, 64] [1, 1] : {CACHE} to tensor<3x64xf32>
      return %head : tensor<3x64xf32>
    }}"""
    bundle, inputs = Bundle("global_in_loop", text), [ONES, np.int64(3)]
    bundle.check("main", inputs, [np.concatenate([0 * ONES, 2 * ONES, 2 * ONES])])
    assert count_bytes(bundle, inputs) < 20 * ROW_BYTES


def test_given_up():
    """Only an argument that the function overwrites is writable in the bundle."""
    text = f"""func.func @main(%old: {CACHE} {{bufferization.writable = true}},
        %row: {ROW} {{bufferization.writable = true}}, %at: index) -> {CACHE} {{
      %new = tensor.insert_slice %row into %old{PLACE} : {ROW} into {CACHE}
      return %new : {CACHE}
    }}"""
    bundle, inputs = Bundle("given_up", text), [0 * ONES.repeat(1000, 0), ONES, np.int64(7)]
    bundle.check("main", inputs, [(np.arange(1000) == 7)[:, None] * ONES])
    assert count_bytes(bundle, inputs) == 2 * ROW_BYTES
    manifest = json.loads(pathlib.Path("given_up/manifest.json").read_text())
    [function] = manifest["variants"][0]["functions"]
    assert [each.get("writable", False) for each in function["arguments"]] == [True, False, False]


def test_repeated_calls():
    """tospirv-run restores what a call overwrites, or the second would divide by zero."""
    vector, one = "tensor<4xi32>", "tensor<1xi32>"
    text = f"""func.func @main(%old: {vector} {{bufferization.writable = true}}) -> {vector} {{
      %first = tensor.extract_slice %old[0] [1] [1] : {vector} to {one}
      %quotient = arith.remui %first, %first : {one}
      %new = tensor.insert_slice %quotient into %old[0] [1] [1] : {one} into {vector}
      return %new : {vector}
    }}"""
    command = Bundle("repeated", text).command("main", [np.full(4, 5, np.int32)])
    assert b"4xi32=0,5,5,5" in subprocess.check_output([*command, "--benchmark=3", "--profile"])


def test_overwritten_fault():
    """Each step inserts a row that may be out of bounds, and then another."""
    text = f"""func.func @main(%start: {CACHE}, %step: {ROW}, %from: tensor<index>, %at: index,
        %second: index) -> {CACHE} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c100 = arith.constant 100 : index
      %all = scf.for %i = %c0 to %c100 step %c1 iter_args(%old = %start) -> {CACHE} {{
        %row = tensor.generate {{
        ^bb0(%zero: index, %column: index):
          %index = tensor.extract %from[] : tensor<index>
          %element = tensor.extract %old[%index, %column] : {CACHE}
          tensor.yield %element : f32
        }} : {ROW}
        %faulty = tensor.insert_slice %row into %old{PLACE} : {ROW} into {CACHE}
        %new = tensor.insert_slice %step into %faulty[%second, 0] [1, 64] [1, 1]
            : {ROW} into {CACHE}
        scf.yield %new : {CACHE}
      }}
      return %all : {CACHE}
    }}"""
    bundle, start = Bundle("overwritten", text), ONES.repeat(1000, 0).cumsum(0)

    def get_inputs(source, second):
        return [start, -ONES, np.int64(source), np.int64(4), np.int64(second)]

    for source, second in (9, 5), (1000, 4):
        wanted = start.copy()
        wanted[4], wanted[second] = source + 1, -1
        bundle.check("main", get_inputs(source, second), [wanted])
    assert "out of bounds" in error_of(bundle.command("main", get_inputs(1000, 5)))
    launches = trace_launches(bundle, get_inputs(9, 5))
    assert sum(launch["shapes"].endswith("-> 1000x64xf32") for launch in launches) == 1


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
test_global_in_loop()
test_given_up()
test_repeated_calls()
test_overwritten_fault()
test_memref()
test_discarded_faults()
test_random_programs()
