"""Decides whether a result is close enough to its reference."""

import numpy as np

from spec import Array, Tolerance

DEFAULT_RTOL = {"float16": 2e-3, "float32": 5e-5, "float64": 1e-11}


def mismatches(got: Array, want: Array, tolerance: Tolerance) -> Array:
    """A mask of the elements of `got` that are not acceptable."""
    if want.dtype.kind == "c":
        got, want = (np.stack([array.real, array.imag]) for array in (got, want))
        return np.asarray(mismatches(got, want, tolerance).any(axis=0))
    if want.dtype.kind != "f":
        return np.asarray(got != want)
    rtol = DEFAULT_RTOL[want.dtype.name] if tolerance.rtol is None else tolerance.rtol
    got, want = got.astype(np.float64), want.astype(np.float64)
    good = (got == want) | (np.isnan(got) & np.isnan(want))
    if not tolerance.exact:
        finite, size = np.isfinite(want), np.abs(want)
        # A sum that cancels keeps the rounding error of its terms. The median
        # stands in for their size; a few huge elements do not move it.
        nonzero = size[finite & (size > 0)]
        typical = np.median(nonzero) if nonzero.size else 0.0
        with np.errstate(invalid="ignore"):
            good |= finite & (np.abs(got - want) <= tolerance.atol + rtol * (size + typical))
    return np.asarray(~good)


def difference(got: Array, want: Array, tolerance: Tolerance) -> str | None:
    """Says how `got` differs from `want`, or returns None if it is right."""
    if got.dtype != want.dtype or got.shape != want.shape:
        return f"got {got.dtype}{list(got.shape)}, want {want.dtype}{list(want.shape)}"
    # On large arrays, working out the tolerance takes longer than the run.
    if np.array_equal(got, want):
        return None
    bad = mismatches(got, want, tolerance)
    if not bad.any():
        return None
    first = tuple(int(i) for i in np.unravel_index(np.argmax(bad), want.shape))
    return (
        f"{np.count_nonzero(bad)} of {want.size} elements differ, first at "
        f"{list(first)}: got {got[first]}, want {want[first]}"
    )
