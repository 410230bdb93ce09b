"""Checks which results the reference of test/execution/fuzzing accepts."""

import itertools

import numpy as np

import rounding
from cells import make_cells
from elements import round_float
from folds import fold_rows
from program import Array
from trials import make_program

np.seterr(all="ignore")
ULP = 2.0**-23  # Of 1, in f32.


def check(cells, right, wrong):
    for results, is_right in [(right, True), (wrong, False)]:
        for result in results:
            difference = Array("f32", cells).find_difference(np.full(cells.shape, result, "f4"))
            assert (difference is None) == is_right, (cells, result)


def f32(*result):
    return make_cells("f32", *result)


def row(*terms):
    return make_cells("f32", np.array([terms]))


check(f32(-0.0), right=[-0.0], wrong=[0.0])
check(f32(np.nan), right=[np.nan, -np.nan], wrong=[0, np.inf])
check(f32(1.0), right=[1], wrong=[1 + ULP, np.nan])
check(f32(1e-40), right=[1e-40, 0], wrong=[1e-37])
check(f32(round_float(2049.0, "f16")), right=[2048], wrong=[2049, 2050])
check(f32(round_float(470.0, "f8E4M3FN")), right=[np.nan], wrong=[448, np.inf])
check(f32(*rounding.quotient(np.ones(1), np.ones(1), "f32")), [1 + 2 * ULP], [1 + 4 * ULP])
check(f32(*rounding.function("exp", "f32", np.array([np.nan]))), [np.nan], [np.inf])
check(f32(*rounding.function("exp", "f32", np.array([-np.inf]))), [0], [-0.0, 1e-38])
check(fold_rows("addf", row(1.0, 2.0, 4.0), "f32", True), right=[7], wrong=[7 + 4 * ULP])
check(fold_rows("addf", row(1e8, 1.0, -1e8), "f32", True), right=[0, 1], wrong=[1e4, np.nan])
check(fold_rows("addf", row(-0.0, -0.0), "f32", True), right=[-0.0], wrong=[0.0])
check(fold_rows("maximumf", row(-0.0, 0.0), "f32", True), right=[0.0], wrong=[-0.0])
check(fold_rows("maxnumf", row(-0.0, 0.0, np.nan), "f32", True), [0.0, -0.0], [np.nan, 1e-45])

# Most outputs have no tolerance, and a call that hides a fault is wrong whatever it returns.
programs = [make_program(number) for number in range(100)]
assert np.mean([program.exact_share for program in programs]) > 0.9
faulting = [program for program in programs if program.must_fail]
assert faulting
for program, which in itertools.product(faulting, ["expected", "expected_with_garbage"]):
    assert program.find_fault([each.stored for each in getattr(program, which)])
