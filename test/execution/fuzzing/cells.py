"""What the reference knows of each element: a value, and how far a right result may be from it.

That distance is the slack. It is zero wherever the manual leaves no freedom, and then the result
must be the same in every bit but those of a NaN. It is finite after one op that has a stated
error, such as a division. Moving an element keeps its slack, but computing with it makes the
slack infinite, which stands for a result that is not known and so is not checked.

Cells are numpy records, so that indexing and reshaping move both fields.
"""

import numpy as np

from elements import FLOATS, signed, wrap

INTEGER = np.dtype([("value", np.uint64), ("slack", np.float64)])
FLOAT = np.dtype([("value", np.float64), ("slack", np.float64)])


def make_cells(element, value, slack=0.0):
    wrapped = wrap(value, element)
    if element in FLOATS:
        # A device may flush a subnormal to zero, before rounding or after.
        is_subnormal = (np.abs(value) < FLOATS[element].smallest) & (FLOATS[element].width > 8)
        slack = np.maximum(slack, np.where(is_subnormal, np.abs(wrapped), 0))
    shape = np.broadcast_shapes(wrapped.shape, np.shape(slack))
    cells = np.empty(shape, FLOAT if element in FLOATS else INTEGER)
    cells["value"], cells["slack"] = wrapped, slack
    return cells


def is_inexact(cells):
    return cells["slack"] != 0


def over_leading_axes(mask, cells):
    return np.reshape(mask, np.shape(mask) + (1,) * (cells.ndim - np.ndim(mask)))


def forget(cells, mask):
    """Returns `cells`, but unknown where `mask` is set."""
    if not np.any(mask):
        return cells
    cells = np.array(cells)
    cells["slack"] = np.where(over_leading_axes(mask, cells), np.inf, cells["slack"])
    return cells


def choose(mask, a, b):
    return np.where(over_leading_axes(mask, a), a, b)


def numbers(cells, element):
    """The values as an argument or a result has them: integers have a sign, unless they are i1."""
    values = cells["value"]
    return values if element in FLOATS or element == "i1" else signed(values, element)


def mismatches(got, cells, element):
    """A mask of the elements of `got` that `cells` rule out."""
    want, slack = numbers(cells, element), cells["slack"]
    if element not in FLOATS:
        return (got != want) & (slack == 0)
    got = got.astype(np.float64)
    is_same = (got == want) & (np.signbit(got) == np.signbit(want)) | np.isnan(got) & np.isnan(want)
    return ~np.where(slack == 0, is_same, np.isinf(slack) | (np.abs(got - want) <= slack))
