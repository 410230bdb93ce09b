"""The reference for reductions. Each folds the last axis, which starts with the initial value."""

import numpy as np

import rounding
from basics import BINARY, EXTREMA
from cells import forget, is_inexact, make_cells
from elements import FLOATS, signed


def finish(rows, element, value, slack=0.0):
    return forget(make_cells(element, value, slack), is_inexact(rows).any(-1))


def fold_rows(name, rows, element, is_whole):
    """Folds with the `arith` op `name`, in any order."""
    values = rows["value"]
    if name == "addf":
        return finish(rows, element, *rounding.sum_in_any_order(values, -1, element, is_whole))
    if name in EXTREMA:
        return finish(rows, element, *rounding.extremum(name, values, -1))
    values = signed(values, element) if name.endswith("si") else values
    return finish(rows, element, BINARY[name].reduce(values, -1))


def half_sum(rows):
    return finish(rows, "f16", *rounding.half_sum_in_order(rows["value"]))


def polynomial(rows, element, factor):
    """Horner's rule, which no order but the given one computes."""
    powers = np.cumprod(np.array([1] + [factor] * (rows.shape[1] - 1), np.uint64))[::-1]
    return finish(rows, element, (rows["value"] * powers).sum(1))


def search(keys, places, element, update):
    """Returns the largest key, and the place of the last key that was above all before it.

    `update` is the op that keeps the best key. `select` passes over a NaN, and `maximumf` keeps it.
    """
    values = keys["value"] if element in FLOATS else signed(keys["value"], element)
    seen = values.copy()
    if element in FLOATS and update == "select":
        seen[:, 1:][np.isnan(seen[:, 1:])] = -np.inf
    wins = np.ones(keys.shape, bool)
    wins[:, 1:] = values[:, 1:] > np.maximum.accumulate(seen, 1)[:, :-1]
    winner = np.arange(len(keys)), keys.shape[1] - 1 - wins[:, ::-1].argmax(1)
    best = keys[winner] if update == "select" else fold_rows(update, keys, element, False)
    return [forget(each, is_inexact(keys).any(1)) for each in (best, places[winner])]
