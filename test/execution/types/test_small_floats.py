"""Every code of each small float format, and every rounding between two of them."""

import numpy as np

import device
from device import values

MODES = ["to_nearest_even", "to_nearest_away", "toward_zero", "upward", "downward"]


def same(got, want):
    return (got == want) & (np.signbit(got) == np.signbit(want)) | np.isnan(got) & np.isnan(want)


def round_to(table, x, mode):
    """Rounds to the values of a format, as if one more followed its largest."""
    steps = np.unique(abs(table[np.isfinite(table)]))
    steps = np.append(steps, 2 * steps[-1] - steps[-2])
    size = np.minimum(abs(x), steps[-1])
    low = np.minimum(np.searchsorted(steps, size, "right") - 1, len(steps) - 2)
    middle = (steps[low] + steps[low + 1]) / 2
    up = {
        "to_nearest_even": (size > middle) | (size == middle) & (low % 2 == 1),
        "to_nearest_away": size >= middle,
        "toward_zero": False,
        "upward": (x > 0) & (size > steps[low]),
        "downward": (x < 0) & (size > steps[low]),
    }[mode] | np.isinf(x)
    steps[-1] = np.inf if np.isinf(table).any() else np.nan
    result = np.where(np.isnan(x), np.nan, np.copysign(steps[low + up], x))
    return result if np.signbit(table[table == 0]).any() else result + 0.0


def check_format(target, name, wide, dtype):
    table = values.code_table(name)
    codes = np.arange(len(table), dtype="u1" if len(table) <= 256 else "u2")
    programs = [f"%r = arith.extf %a : {name} to f32"]
    [got] = device.evaluate(target, {"a": (name, codes)}, "f32", "f4", programs)
    device.expect(f"{target}: extf {name}", same(got, table), got, table, codes)

    steps = np.unique(table[np.isfinite(table)])
    top = steps[-1] + (steps[-1] - steps[-2]) / 2
    x = np.concatenate([steps, (steps[1:] + steps[:-1]) / 2, [top, -top]]).astype(dtype)
    x = np.concatenate([x, np.nextafter(x, dtype(np.inf)), np.nextafter(x, dtype(-np.inf))])
    x = np.append(x, np.array([np.inf, -np.inf, np.nan, -0.0, 3.4e38, -3.4e38, 1e-30], dtype))
    x = x[~(abs(x) < 2.0**-125) | (x == 0)]  # A device may flush f32 subnormals.
    programs = [f"%r = arith.truncf %a {mode} : {wide} to {name}" for mode in MODES]
    rows = device.evaluate(target, {"a": (wide, x)}, name, codes.dtype, programs)
    for mode, row in zip(MODES, rows, strict=True):
        want = round_to(table, x.astype(float), mode)
        device.expect(
            f"{target}: truncf {mode} {wide} to {name}", same(table[row], want), table[row], want, x
        )


def check_f64_to_f32():
    low = np.random.default_rng(0).normal(size=512).astype("f4")
    low = np.append(low, np.nextafter(np.finfo("f4").max, np.float32(0)))
    high = np.nextafter(low, np.copysign(np.float32(np.inf), low))
    programs = [f"%r = arith.truncf %a {mode} : f64 to f32" for mode in MODES]
    for part in (0.25, 0.5, 0.75):
        x = low + (high.astype(float) - low) * part
        wanted = [
            x.astype("f4"),
            high if part >= 0.5 else low,
            low,
            np.maximum(low, high),
            np.minimum(low, high),
        ]
        rows = device.evaluate("floats-only", {"a": ("f64", x)}, "f32", "f4", programs)
        for mode, row, want in zip(MODES, rows, wanted, strict=True):
            device.expect_equal(f"truncf {mode} f64 to f32", row, want, x)


def check_each_op_rounds(target):
    """Emulated arithmetic has the rounding of its own type, not that of f32."""
    a, b = np.random.default_rng(1).integers(-2000, 2000, (2, 512)).astype("f2")
    program = "%_t = arith.divf %a, %k : f16\n%r = arith.subf %_t, %b : f16"
    inputs = {"a": ("f16", a), "b": ("f16", b), "k": ("f16", np.full(512, 3, "f2"))}
    [got] = device.evaluate(target, inputs, "f16", "f2", [program])
    device.expect_equal(f"{target}: f16 arithmetic", got, a / np.float16(3) - b, a, b)


np.seterr(all="ignore")
for name in values.FLOATS:
    if name not in ("f32", "f64", "f8E8M0FNU"):
        check_format("minimal", name, "f32", np.float32)
for name in ("f16", "bf16", "f8E4M3FN"):
    check_format("floats-only", name, "f64", np.float64)
    check_format("no-storage", name, "f64", np.float64)
check_format("full", "f16", "f32", np.float32)
check_f64_to_f32()
for target in ("minimal", "shorts-only"):
    check_each_op_rounds(target)
device.finish()
