"""Weights of 4 bits are packed, and their dequantization joins the kernels that read them.

With TOSPIRV_ALL_CASES set, each form is tried for each target and number of tokens.
"""

import itertools
import json
import os
import pathlib

import numpy as np

import weight_files
from quantized import FORMS, Program, build_product, gptq, one_generic, onnx, stacked, tensor
from runs import Bundle, describe

MINIMAL = "--target=vulkan-minimal"
rng = np.random.default_rng(0)


def compile_(name, program, text, *flags):
    weight_files.write("w.safetensors", program.tensors)
    return Bundle(name, text, "--weights=w.safetensors", *flags)


def count_constant_bytes(bundle):
    manifest = json.loads(pathlib.Path(bundle.name, "manifest.json").read_text())
    return sum(constant["size"] for constant in manifest["constants"])


def test_product(form, tokens, target, inline, strategy=None):
    k, n = 96, 40
    program = Program(inline)
    w, values = form(program, rng, k, n)
    text = build_product(program, "main", w, tokens)
    if strategy:
        attribute = f"{{tospirv.strategy = #tospirv.strategy<{strategy}>}}"
        text = text.replace("linalg.matmul", f"linalg.matmul {attribute}")
    name = f"{form.__name__}-{tokens}-{target.removeprefix('--target=')}"
    bundle = compile_(name, program, text, target, "--max-specializations=2")
    for rows in (0, 1, 37) if tokens == "?" else [tokens]:
        x = rng.integers(-4, 5, (rows, k)).astype(np.float32)
        bundle.check("main", [x], [x @ values], tolerance=0)
    assert bundle.count_launches("main", [x]) == 1, name
    # Nothing is stored wider than it is in the file. GPTQ's shifts take 32 bytes.
    stored = sum(array.nbytes for _, array in program.tensors.values())
    assert stored <= count_constant_bytes(bundle) <= stored + 32, name


def test_products():
    targets = [describe("device.json"), describe("gpu.json", device_kind="gpu", costs={}), MINIMAL]
    cases = list(itertools.product([1, 5, 67, "?"], targets))
    for number, form in enumerate(FORMS):
        # By default the forms are dealt two cases each, and so take all between them.
        dealt = [cases[number], cases[-1 - number]]
        for turn, case in enumerate(cases if "TOSPIRV_ALL_CASES" in os.environ else dealt):
            test_product(form, *case, inline=turn % 2 == 1)


def test_staged():
    """An invocation stages whole words, in any direction. The second slab is not full."""
    axes = "axes = [<loops = [1], invocations = 8>, <loops = [0], invocations = 4>]"
    for form in one_generic, stacked, gptq, onnx:
        test_product(form, 19, MINIMAL, False, f"tile = [2, 4, 64] {axes} staging = 1")


def test_shapes():
    """Rows that are no whole words, and a last word that is not full."""
    for inline in False, True:
        program, results, wanted = Program(inline), [], []
        for shape in (), (1,), (3, 5), (17,), (3, 7), (6, 12), (2, 1, 24), (1031,):
            wanted.append(np.array(rng.integers(-8, 8, shape)))
            results.append(program.cast("arith.extsi", program.constant(wanted[-1], "i4"), "i32"))
        types = ", ".join(result.type for result in results)
        exit_ = f"return {', '.join(result.name for result in results)} : {types}"
        text = "\n".join([f"func.func @main() -> ({types}) {{", *program.lines, exit_, "}"])
        compile_("shapes", program, text).check("main", [], wanted)


def test_embedding():
    """Tied weights serve a gather and, in a loop of the host, a product."""
    size, program = 64, Program()
    w, values = one_generic(program, rng, size, size)
    rows, body = tensor([3, size], "f32"), "\n".join(program.lines)
    text = f"""func.func @main(%ids: tensor<3xi32>, %steps: index) -> {rows} {{
      {body}
      %zero = arith.constant dense<0.0> : {rows}
      %x = tensor.generate {{
      ^bb0(%i: index, %j: index):
        %id = tensor.extract %ids[%i] : tensor<3xi32>
        %at = arith.index_cast %id : i32 to index
        %element = tensor.extract {w.name}[%j, %at] : {w.type}
        tensor.yield %element : f32
      }} : {rows}
      %from = arith.constant 0 : index
      %by = arith.constant 1 : index
      %y = scf.for %step = %from to %steps step %by iter_args(%h = %x) -> {rows} {{
        %next = linalg.matmul ins(%h, {w.name} : {rows}, {w.type}) outs(%zero : {rows}) -> {rows}
        scf.yield %next : {rows}
      }}
      return %y : {rows}
    }}"""
    bundle = compile_("embedding", program, text)
    inputs = [np.int32([63, 0, 5]), np.int64(2)]
    bundle.check("main", inputs, [values.T[inputs[0]] @ values @ values], tolerance=0)
    assert bundle.count_launches("main", inputs) == 3
    # The gather reads the weights as they are, and the product reads their panels.
    assert count_constant_bytes(bundle) == 2 * (size * size // 2 + size * 2 * 2)


test_products()
test_staged()
test_shapes()
test_embedding()
