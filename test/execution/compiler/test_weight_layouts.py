"""Constant weights are laid out in panels, and products give the same results from those.

All values are small integers, so every order of a sum gives the same result. Only some drivers
gain from panels of plain weights; on the others, those cases check the products alone.
"""

import json
import pathlib
import subprocess

import numpy as np

import weight_files
from quantized import FORMS, Program, build_product, one_generic, tensor
from runs import Bundle

rng = np.random.default_rng(0)
DEVICE = json.loads(subprocess.check_output(["tospirv-run", "--dump-target"]))
HAS_BLOCKS = "PhysicalStorageBufferAddresses" in DEVICE["capabilities"]
pathlib.Path("device.json").write_text(json.dumps(DEVICE))


def draw(*shape):
    return rng.integers(-4, 5, shape).astype(np.float32)


def compile_(name, program, text, target="device.json"):
    weight_files.write("w.safetensors", program.tensors)
    flags = "--weights=w.safetensors", f"--target={target}", "--max-specializations=2"
    return Bundle(name, text, *flags)


def count_layouts(bundle):
    variant = json.loads(pathlib.Path(bundle.name, "manifest.json").read_text())["variants"][0]
    steps = variant.get("initializer", {"steps": []})["steps"]
    return sum(step["op"] == "launch" for step in steps)


def check_product(name, program, w, values, target="device.json"):
    bundle = compile_(name, program, build_product(program, "main", w, "?"), target)
    for rows in 1, 19:
        x = draw(rows, len(values))
        bundle.check("main", [x], [x @ values], tolerance=0)
    return count_layouts(bundle)


def test_plain():
    """Narrow elements share a word only if the rows allow. 67 columns are no whole panels."""
    for element, k, n in ("f32", 65, 72), ("f16", 65, 72), ("f16", 66, 72), ("f32", 65, 67):
        program, values = Program(), draw(k, n)
        w = program.constant(values.astype(element.replace("f", "float")), element)
        if element != "f32":
            w = program.cast("arith.extf", w, "f32")
        layouts = check_product(f"{element}-{k}-{n}", program, w, values)
        if element == "f32":
            assert layouts == (HAS_BLOCKS and n % 8 == 0), (k, n)


def test_quantized():
    """A GPU gains too. The words and the scales each get panels."""
    for target in "device.json", "vulkan-minimal":
        for form in FORMS if target == "device.json" and HAS_BLOCKS else [one_generic]:
            program = Program()
            w, values = form(program, rng, 96, 64)
            layouts = check_product(form.__name__, program, w, values, target)
            if form is one_generic:
                assert layouts == 2 * (HAS_BLOCKS or target != "device.json"), target


def test_computed_weights():
    """The weights are themselves a product of constants, which needs no panels."""
    program, values, x = Program(), draw(64, 64), draw(2, 64)
    w, rows = program.constant(values, "f32"), tensor([2, 64], "f32")
    text = f"""func.func @main(%x: {rows}) -> {rows} {{
      {program.lines[0]}
      %twos = arith.constant dense<2.0> : {w.type}
      %zeros = arith.constant dense<0.0> : {w.type}
      %init = arith.constant dense<0.0> : {rows}
      %w = linalg.matmul ins(%twos, {w.name} : {w.type}, {w.type})
          outs(%zeros : {w.type}) -> {w.type}
      %y = linalg.matmul ins(%x, %w : {rows}, {w.type}) outs(%init : {rows}) -> {rows}
      return %y : {rows}
    }}"""
    wanted = x @ np.full_like(values, 2) @ values
    compile_("computed", program, text).check("main", [x], [wanted], tolerance=0)


def test_convolution():
    """Two convolutions share their filters, and so one layout."""
    program, filters, image = Program(), draw(24, 24, 3, 3), draw(1, 24, 9, 8)
    w = program.constant(filters, "f32")
    types = [tensor([1, 24, 9 - 2 * n, 8 - 2 * n], "f32") for n in range(3)]
    for n in 1, 2:
        program.lines += [
            f"%zero{n} = arith.constant dense<0.0> : {types[n]}",
            f"%x{n} = linalg.conv_2d_nchw_fchw ins(%x{n - 1}, {w.name} : {types[n - 1]}, {w.type})"
            f" outs(%zero{n} : {types[n]}) -> {types[n]}",
        ]
    head, exit_ = f"func.func @main(%x0: {types[0]}) -> {types[2]} {{", f"return %x2 : {types[2]}}}"
    bundle, wanted = compile_("conv", program, "\n".join([head, *program.lines, exit_])), image
    for _ in range(2):
        windows = np.lib.stride_tricks.sliding_window_view(wanted, (3, 3), (2, 3))
        wanted = np.einsum("nchwyx,fcyx->nfhw", windows, filters)
    bundle.check("main", [image], [wanted], tolerance=0)
    assert count_layouts(bundle) == HAS_BLOCKS


def test_dynamic_batch():
    """Front ends broadcast the weights of a batched product."""
    program, values, x = Program(), draw(64, 80), draw(3, 5, 64)
    w = program.constant(values, "f32")
    a, b, c = (tensor(["?", *shape], "f32") for shape in [(5, 64), (64, 80), (5, 80)])
    text = f"""func.func @main(%x: {a}) -> {c} {{
      {program.lines[0]}
      %first = arith.constant 0 : index
      %n = tensor.dim %x, %first : {a}
      %empty = tensor.empty(%n) : {b}
      %w = linalg.broadcast ins({w.name} : {w.type}) outs(%empty : {b}) dimensions = [0]
      %zero = arith.constant 0.0 : f32
      %init = tensor.splat %zero[%n] : {c}
      %y = linalg.batch_matmul ins(%x, %w : {a}, {b}) outs(%init : {c}) -> {c}
      return %y : {c}
    }}"""
    bundle = compile_("batch", program, text)
    for batch in x, x[:0]:
        bundle.check("main", [batch], [batch @ values], tolerance=0)
    assert count_layouts(bundle) == HAS_BLOCKS


def test_memory():
    """The device never holds all weights in both orders."""
    program, size, layers = Program(), 2048, 12
    row = tensor([1, size], "f32")
    for n in range(layers):
        w = program.constant(np.roll(np.eye(size, dtype=np.float32), n, axis=1), "f32")
        program.lines.append(
            f"%x{n + 1} = linalg.matmul ins(%x{n}, {w.name} : {row}, {w.type})"
            f" outs(%zero : {row}) -> {row}"
        )
    head = f"func.func @main(%x0: {row}) -> {row} {{ %zero = arith.constant dense<0.0> : {row}"
    text = "\n".join([head, *program.lines, f"return %x{layers} : {row}}}"])
    bundle, x = compile_("chain", program, text), draw(1, size)
    bundle.check("main", [x], [np.roll(x, sum(range(layers)))], tolerance=0)
    report = subprocess.check_output([*bundle.command("main", [x]), "--benchmark=1"])
    peak = json.loads(report.splitlines()[-1])["peak_device_bytes"]
    assert count_layouts(bundle) == layers and peak < 4 * size * size * layers + (80 << 20), peak


test_plain()
test_quantized()
test_computed_weights()
test_convolution()
test_dynamic_batch()
if HAS_BLOCKS:
    test_memory()
