"""Work on constants alone runs at loading, unless keeping its result would cost more."""

import json
import pathlib
import subprocess

import numpy as np

from runs import Bundle, error_of

MATRIX, ROW, BYTES = "tensor<16x16xf32>", "tensor<16xf32>", "tensor<16x16xi8>"
rng = np.random.default_rng(0)
x, a, b = rng.integers(1, 5, (3, 16, 16)).astype(np.float32)


def compile_(name, body):
    """`body` gives %y, from %x and the constants %a, %b, %row and %bytes."""
    return Bundle(
        name,
        f"""func.func @main(%x: {MATRIX}) -> {MATRIX} {{
          %zero = arith.constant dense<0.0> : {MATRIX}
          %a = arith.constant dense<{a.tolist()}> : {MATRIX}
          %b = arith.constant dense<{b.tolist()}> : {MATRIX}
          %row = arith.constant dense<{a[0].tolist()}> : {ROW}
          %bytes = arith.constant dense<{a.astype(int).tolist()}> : {BYTES}
          {body}
          return %y : {MATRIX}
        }}""",
    )


def get_manifest(bundle):
    return json.loads(pathlib.Path(bundle.name, "manifest.json").read_text())


def get_kept_bytes(bundle):
    """The sizes of the constants that have no file, and so are filled by the initializer."""
    return [each["size"] for each in get_manifest(bundle)["constants"] if "file" not in each]


def test_product():
    def multiply(lhs, rhs):
        inputs = f"{lhs}, {rhs} : {MATRIX}, {MATRIX}"
        return f"linalg.matmul ins({inputs}) outs(%zero : {MATRIX}) -> {MATRIX}"

    bundle = compile_("product", f"%w = {multiply('%a', '%b')}\n%y = {multiply('%x', '%w')}")
    bundle.check("main", [x], [x @ (a @ b)])
    report = subprocess.check_output([*bundle.command("main", [x]), "--benchmark=1"])
    counts = json.loads(report.splitlines()[-1])
    # The two factors have been freed.
    assert (counts["launches"], counts["constant_bytes"]) == (1, a.nbytes), counts


def test_broadcast():
    bundle = compile_(
        "broadcast",
        f"""%roots = linalg.sqrt ins(%row : {ROW}) outs(%row : {ROW}) -> {ROW}
        %wide = linalg.broadcast ins(%roots : {ROW}) outs(%zero : {MATRIX}) dimensions = [0]
        %y = arith.mulf %x, %wide : {MATRIX}""",
    )
    bundle.check("main", [x], [x * np.sqrt(a[0])])
    assert get_kept_bytes(bundle) == [a[0].nbytes]


def test_result():
    """Neither a caller nor an update in place may change what is kept."""
    bundle = compile_(
        "result",
        f"""%sum = linalg.add ins(%a, %b : {MATRIX}, {MATRIX}) outs(%zero : {MATRIX}) -> {MATRIX}
        %top = tensor.extract_slice %sum[0, 0] [1, 16] [1, 1] : {MATRIX} to {ROW}
        %own = tensor.extract_slice %x[0, 0] [1, 16] [1, 1] : {MATRIX} to {ROW}
        %new = arith.addf %top, %own : {ROW}
        %y = tensor.insert_slice %new into %sum[0, 0] [1, 16] [1, 1] : {ROW} into {MATRIX}""",
    )
    assert get_kept_bytes(bundle)
    command = [*bundle.command("main", [x]), "--output=again.npy", "--benchmark=3"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    np.testing.assert_array_equal(np.load("again.npy"), a + b + x * (np.arange(16) == 0)[:, None])


def test_quantized():
    bundle = compile_(
        "quantized",
        f"""%wide = linalg.copy ins(%bytes : {BYTES}) outs(%zero : {MATRIX}) -> {MATRIX}
        %squares = arith.mulf %wide, %wide : {MATRIX}
        %y = arith.addf %x, %squares : {MATRIX}""",
    )
    bundle.check("main", [x], [x + a * a])
    assert "initializer" not in get_manifest(bundle)["variants"][0]


def test_splats():
    """A product of splats is work like any other. A splat itself is not worth keeping."""
    inputs = f"%twos, %twos : {MATRIX}, {MATRIX}"
    bundle = compile_(
        "splats",
        f"""%twos = arith.constant dense<2.0> : {MATRIX}
        %w = linalg.matmul ins({inputs}) outs(%zero : {MATRIX}) -> {MATRIX}
        %y = arith.addf %x, %w : {MATRIX}""",
    )
    bundle.check("main", [x], [x + 64])
    assert get_kept_bytes(bundle) == [x.nbytes]


def test_fault():
    """A division by zero is an error of the call."""
    bundle = compile_(
        "fault",
        f"""%one = arith.constant dense<1> : {BYTES}
        %less = arith.subi %bytes, %one : {BYTES}
        %quotients = arith.divui %bytes, %less : {BYTES}
        %y = arith.uitofp %quotients : {BYTES} to {MATRIX}""",
    )
    error = error_of(bundle.command("main", [x]))
    assert "division by zero" in error and "initializer" not in error, error


def test_out_of_bounds():
    """The host checks the offset, so the slice must not be read at loading."""
    bundle = compile_(
        "bounds",
        f"""%far = arith.constant 1000000 : index
        %slice = tensor.extract_slice %a[%far, 0] [16, 16] [1, 1] : {MATRIX} to {MATRIX}
        %y = math.sqrt %slice : {MATRIX}""",
    )
    assert not get_kept_bytes(bundle)
    assert "tensor.extract_slice" in error_of(bundle.command("main", [x]))


test_product()
test_broadcast()
test_result()
test_quantized()
test_splats()
test_fault()
test_out_of_bounds()
