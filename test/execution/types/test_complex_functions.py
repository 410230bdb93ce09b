"""Complex functions in every quadrant, near zero, and where a naive formula would overflow."""

import itertools

import numpy as np

import device

# name: (reference, whether it stays finite for huge operands)
FUNCTIONS = {
    "sqrt": (np.sqrt, True),
    "rsqrt": (lambda z: 1 / np.sqrt(z), True),
    "log": (np.log, True),
    "sign": (lambda z: z / abs(z), True),
    "tan": (np.tan, True),
    "tanh": (np.tanh, True),
    "exp": (np.exp, False),
    "expm1": (np.expm1, False),
    "sin": (np.sin, False),
    "cos": (np.cos, False),
    "log1p": (lambda z: 2 * np.arctanh(z / (2 + z)), False),
}


def check(target, t, dtype, sizes, tolerance):
    parts = [sign * size for size in sizes for sign in (1, -1)]
    z = np.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)
    w = np.roll(z, 7)
    programs = [f"%r = complex.{name} %z : complex<{t}>" for name in FUNCTIONS]
    programs.append(f"%r = complex.div %z, %w : complex<{t}>")
    inputs = {"z": (f"complex<{t}>", z), "w": (f"complex<{t}>", w)}
    *rows, quotients = device.evaluate(target, inputs, f"complex<{t}>", dtype, programs)

    def compare(name, got, want, is_checked):
        good = abs(got - want) <= tolerance * abs(want) + np.finfo(dtype).tiny
        device.expect(f"complex.{name} {t}", good | ~is_checked, got, want, z, w)

    exact = z.astype(np.clongdouble)
    for row, (name, (reference, takes_huge)) in zip(rows, FUNCTIONS.items(), strict=True):
        compare(name, row, reference(exact), takes_huge | (abs(z) < 50))
    compare("div", quotients, exact / w, abs(exact / w) < np.finfo(dtype).max)


def check_largest():
    """The modulus overflows, and the parts do not."""
    z = np.array([3e38 + 3e38j, -3e38 + 2e38j], np.complex64)
    w = np.array([89 + 0.785j, 88.9 - 2.4j], np.complex64)
    wants = {"div %z, %z": z * 0 + 1, "sign %z": z / abs(z.astype(complex))}
    wants["exp %w"] = np.exp(w.astype(complex))
    programs = [f"%r = complex.{op} : complex<f32>" for op in wants]
    inputs = {"z": ("complex<f32>", z), "w": ("complex<f32>", w)}
    rows = device.evaluate("minimal", inputs, "complex<f32>", np.complex64, programs)
    for got, (op, want) in zip(rows, wants.items(), strict=True):
        device.expect(op, abs(got - want) <= 2e-5 * abs(want), got, want)


def check_atan2(target, t, dtype, sizes):
    """The result depends only on the ratio of the operands, whose squares here leave the range."""
    y, x = np.array([1 + 0.5j, -0.3 + 0.2j, 1]), np.array([2 - 0.25j, 1.5 + 1j, 1])
    want = np.tile(np.arctan(y / x), len(sizes))
    inputs = {
        name: (f"complex<{t}>", np.outer(sizes, z).ravel().astype(dtype))
        for name, z in (("y", y), ("x", x))
    }
    program = f"%r = complex.atan2 %y, %x : complex<{t}>"
    [got] = device.evaluate(target, inputs, f"complex<{t}>", dtype, [program])
    device.expect(f"complex.atan2 {t}", abs(got - want) <= 64 * np.finfo(dtype).eps, got, want)


np.seterr(all="ignore")
check("minimal", "f32", np.complex64, [1e-25, 1e-4, 0.3, 0.9, 1.7, 20, 1e30], 4e-6)
check("floats-only", "f64", np.complex128, [1e-200, 1e-4, 0.3, 0.9, 1.7, 20, 1e250], 1e-14)
check_largest()
check_atan2("minimal", "f32", np.complex64, [1e-36, 1e-20, 1, 1e20, 1e38])
check_atan2("floats-only", "f64", np.complex128, [1e-300, 1e-170, 1, 1e170, 1e307])
device.finish()
