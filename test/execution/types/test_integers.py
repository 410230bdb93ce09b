"""Every integer op at widths around each carrier's edges, against Python's integers."""

import itertools
import random

import numpy as np

import device


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def get_programs(width):
    """{program: function of the signed a, b, divisor d and shift amount s}"""
    t = f"i{width}"

    def u(value):
        return value % 2**width

    programs = {}
    for name, operand, function in (
        ("addi", "b", lambda a, b: a + b),
        ("subi", "b", lambda a, b: a - b),
        ("muli", "b", lambda a, b: a * b),
        ("xori", "b", lambda a, b: a ^ b),
        ("maxsi", "b", max),
        ("minui", "b", lambda a, b: min(u(a), u(b))),
        ("divsi", "d", quotient),
        ("remsi", "d", lambda a, b: a - b * quotient(a, b)),
        ("floordivsi", "d", lambda a, b: a // b),
        ("divui", "d", lambda a, b: u(a) // u(b)),
        ("remui", "d", lambda a, b: u(a) % u(b)),
        ("shli", "s", lambda a, b: a << b),
        ("shrsi", "s", lambda a, b: a >> b),
        ("shrui", "s", lambda a, b: u(a) >> b),
    ):
        programs[f"%r = arith.{name} %a, %{operand} : {t}"] = operand, function
    for name, function in (
        ("mulsi", lambda a, b: a * b >> width),
        ("mului", lambda a, b: u(a) * u(b) >> width),
    ):
        programs[f"%_low, %r = arith.{name}_extended %a, %b : {t}"] = "b", function
    for name, function in (
        ("ctlz", lambda a, _: width - u(a).bit_length()),
        ("cttz", lambda a, _: (a & -a).bit_length() - 1 if a else width),
        ("ctpop", lambda a, _: u(a).bit_count()),
        ("absi", lambda a, _: abs(a)),
    ):
        programs[f"%r = math.{name} %a : {t}"] = "b", function
    programs[f"%r = math.ipowi %a, %s : {t}"] = "s", pow
    for name, function in (
        ("slt", lambda a, b: a < b),
        ("sge", lambda a, b: a >= b),
        ("ule", lambda a, b: u(a) <= u(b)),
        ("eq", lambda a, b: a == b),
    ):
        text = f"%_p = arith.cmpi {name}, %a, %b : {t}\n%r = arith.extsi %_p : i1 to {t}"
        programs[text] = "b", lambda a, b, function=function: -function(a, b)
    return programs


def get_operands(width):
    rng = random.Random(width)
    least = -(2 ** (width - 1))

    def draw():
        bits = rng.randint(1, width)
        return rng.getrandbits(bits) - 2 ** (bits - 1)

    edges = [0, 1, -1, 2, least, least + 1, -least - 1]
    pairs = [*itertools.product(edges, edges), *((draw(), draw()) for _ in range(1000))]
    # A quotient is hardest to get right next to a multiple of the divisor.
    pairs += [(a // b * b + rng.randint(-1, 1), b) for a, b in pairs if b]
    pairs = [(a, b) for a, b in pairs if least <= a < -least]
    return {
        "a": [a for a, _ in pairs],
        "b": [b for _, b in pairs],
        "d": [1 if b == 0 or (a, b) == (least, -1) else b for a, b in pairs],
        "s": [rng.randrange(width) for _ in pairs],
    }


def check_ops(target, width):
    dtype = np.dtype(f"u{max(1, 2 ** (width - 1).bit_length() // 8)}")
    operands, programs = get_operands(width), get_programs(width)
    # Negative operands have ones above their width in memory, which a load must drop.
    inputs = {
        name: (f"i{width}", np.array(values).astype(dtype)) for name, values in operands.items()
    }
    rows = device.evaluate(target, inputs, f"i{width}", dtype, list(programs))
    for row, (text, (other, function)) in zip(rows, programs.items(), strict=True):
        pairs = zip(operands["a"], operands[other], strict=True)
        want = np.array([function(a, b) % 2**width for a, b in pairs], dtype)
        device.expect_equal(f"{target}: {text}", row, want, operands["a"], operands[other])


def check_float_casts(target, real, dtype):
    """An emulated i64 rounds correctly, on the ties too."""
    a = np.array(get_operands(64)["a"])
    a = np.concatenate([a, a >> 39 << 39, (a >> 39 << 39) + 1])
    programs = [f"%r = arith.{op} %a : i64 to {real}" for op in ("sitofp", "uitofp")]
    signed, unsigned = device.evaluate(target, {"a": ("i64", a)}, real, dtype, programs)
    device.expect_equal(f"sitofp {real}", signed, a.astype(dtype), a)
    device.expect_equal(f"uitofp {real}", unsigned, a.view("u8").astype(dtype), a)

    x = signed * dtype(0.75)
    programs = [
        f"%r = arith.fptosi %x : {real} to i64",
        f"%r = arith.fptoui %y : {real} to i64",
    ]
    inputs = {"x": (real, x), "y": (real, abs(x) * 2)}
    signed, unsigned = device.evaluate(target, inputs, "i64", "i8", programs)
    device.expect_equal(f"fptosi {real}", signed, x.astype("i8"), x)
    device.expect_equal(f"fptoui {real}", unsigned.view("u8"), (abs(x) * 2).astype("u8"), x)


for width in (3, 16, 17, 33, 64):
    check_ops("minimal", width)
for width in (8, 48):
    check_ops("no-storage", width)
check_float_casts("minimal", "f32", np.float32)
check_float_casts("floats-only", "f64", np.float64)
device.finish()
