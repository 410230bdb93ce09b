"""Holds --fast-math to the errors and the special values that docs/fast-math.md promises."""

import json
import pathlib
import subprocess

import numpy as np

from runs import Bundle, input_flags

rng = np.random.default_rng(0)
COUNT, ULP, INF = 2048, 2.0**-23, np.inf


def call(bundle, function, inputs, count=1):
    outputs = [f"--output=out{n}.npy" for n in range(count)]
    subprocess.run([*bundle.command(function, inputs), *outputs], check=True)
    return [np.load(f"out{n}.npy") for n in range(count)]


def arguments(special, usual):
    return np.concatenate([special, usual[: COUNT - len(special)]]).astype(np.float32)


def uniform(low, high):
    return rng.uniform(low, high, COUNT)


def logarithm(f):
    return f, [0], np.exp2(uniform(-40, 40) ** 3 / 1600), lambda x, r: 2**-21 + 4 * ULP * abs(r)


def circular(f):
    return f, [], uniform(-20, 20) ** 3, lambda x, r: 2**-11 + ULP * abs(x)


def exponential(f):
    return f, [-INF, -3e38], uniform(-80, 80), lambda x, r: (3 + 2 * abs(x)) * ULP * r


# The reference, the arguments whose results are kept, other arguments, and the bound of the error.
FUNCTIONS = {
    "exp": exponential(np.exp),
    "exp2": exponential(np.exp2),
    "log": logarithm(np.log),
    "log2": logarithm(np.log2),
    "log10": logarithm(np.log10),
    "sqrt": (np.sqrt, [0], uniform(0, 1e6), lambda x, r: 7 * ULP * r),
    "rsqrt": (lambda x: x**-0.5, [0], uniform(0, 1e6), lambda x, r: 2 * ULP * r),
    "sin": circular(np.sin),
    "cos": circular(np.cos),
    "tan": (np.tan, [], uniform(-1, 1) + 10 * np.pi, lambda x, r: 2**-8),
    "tanh": (np.tanh, [-INF, INF, 0], uniform(-3, 3) ** 3, lambda x, r: 2**-20),
}
TYPE = f"tensor<{COUNT}xf32>"
TYPES = ", ".join([TYPE] * len(FUNCTIONS))
ELEMENTWISE = f"""
func.func @unary({", ".join(f"%{name}: {TYPE}" for name in FUNCTIONS)}) -> ({TYPES}) {{
  {" ".join(f"%r_{name} = math.{name} %{name} : {TYPE}" for name in FUNCTIONS)}
  return {", ".join(f"%r_{name}" for name in FUNCTIONS)} : {TYPES}
}}
func.func @power(%x: {TYPE}, %y: {TYPE}) -> {TYPE} {{
  %r = math.powf %x, %y : {TYPE}
  return %r : {TYPE}
}}
func.func @softmax(%x: tensor<4x300xf16>) -> tensor<4x300xf16> {{
  %r = linalg.softmax dimension(1) ins(%x : tensor<4x300xf16>) outs(%x : tensor<4x300xf16>)
      -> tensor<4x300xf16>
  return %r : tensor<4x300xf16>
}}
func.func @arithmetic(%x: tensor<4xf32>) -> tensor<4xf32> {{
  %c = arith.constant dense<12582912.0> : tensor<4xf32>
  %sum = arith.addf %x, %c : tensor<4xf32>
  %r = arith.subf %sum, %c : tensor<4xf32>
  return %r : tensor<4xf32>
}}
"""
SUM = """
func.func @main(%x: tensor<16384xf16>) -> tensor<f16> {
  %zero = arith.constant dense<0.0> : tensor<f16>
  %r = linalg.reduce { arith.addf } ins(%x : tensor<16384xf16>) outs(%zero : tensor<f16>)
      dimensions = [0]
  return %r : tensor<f16>
}
"""


def instructions(bundle):
    manifest = json.loads(pathlib.Path(bundle.name, "manifest.json").read_text())
    files = (f"{bundle.name}/{kernel['file']}" for kernel in manifest["variants"][0]["kernels"])
    return {word for f in files for word in subprocess.check_output(["spirv-dis", f]).split()}


fast = Bundle("fast", ELEMENTWISE, "--fast-math")
native = {b"Log", b"Log2", b"Sin", b"Cos", b"Tan"}
assert native <= instructions(fast)
assert not native & instructions(Bundle("exact", ELEMENTWISE))

inputs = [arguments(special, usual) for _, special, usual, _ in FUNCTIONS.values()]
results = call(fast, "unary", inputs, len(inputs))
with np.errstate(all="ignore"):
    for (name, (f, special, _, bound)), x, got in zip(FUNCTIONS.items(), inputs, results):
        x = x.astype(np.float64)
        want, kept = f(x), len(special)
        assert np.array_equal(got[:kept], want[:kept]), (name, got[:kept])
        excess = (abs(got - want) / bound(x, want))[kept:]
        assert excess.max() <= 1, (name, x[kept:][excess.argmax()], excess.max())

    x = arguments([0, 0, -2, -2, -2, -2], uniform(0.01, 10))
    y = arguments([0, 1.5, 0, 3, -2, 0.5], uniform(-4, 4))
    np.testing.assert_allclose(call(fast, "power", [x, y])[0], x.astype(float) ** y, rtol=1e-5)

x = rng.uniform(-3, 3, (4, 300)).astype(np.float16)
x[1, 1:] = x[2, ::2] = -INF
x[3, :299] = np.finfo(np.float16).min
weights = np.exp(x - x.max(axis=1, keepdims=True).astype(float))
got = call(fast, "softmax", [x])[0]
np.testing.assert_allclose(got, weights / weights.sum(axis=1, keepdims=True), rtol=2e-2)

x = np.array([0.25, 1.75, np.nan, -INF], np.float32)
np.testing.assert_array_equal(call(fast, "arithmetic", [x])[0], np.rint(x))

# In the program's order, a sum of f16 stops growing at 2048.
for flags, total in ([], 2048), (["--fast-math"], 16384):
    command = ["tospirv-run", "-", *flags, *input_flags([np.ones(16384, np.float16)])]
    printed = subprocess.check_output(command, input=SUM, text=True)
    assert printed == f"f16={total}\n", printed
