"""Counts the cache lines that memory instructions touch, and the least that they could.

A GPU serves a subgroup's load or store one cache line at a time. So an instruction is cheapest
when the bytes of its lanes fill whole lines. docs/gpus.md gives the definition in words.
"""

import collections
import dataclasses

import numpy as np

from subgroups import Access, MatrixAccess


@dataclasses.dataclass
class Lines:
    """The loads of one array, or its stores, summed over the sampled subgroups."""

    touched: float = 0
    least: float = 0
    size: float = 0  # In bytes.
    has_unknown_address: bool = False
    # The offsets of the active lanes in the access that wastes the most.
    worst: list[int] = dataclasses.field(default_factory=list)
    worst_waste: float = 0

    @property
    def ratio(self):
        return self.touched / self.least if self.least else 1.0


def count(offsets, mask, size, line):
    """Each row is one access, in which each lane of `mask` takes `size` bytes at its offset.
    Returns, for each, the lines that it touches, the least, and the number of distinct bytes."""
    # An idle lane may as well repeat an active one.
    first_active = np.take_along_axis(offsets, mask.argmax(axis=1)[:, None], axis=1)
    offsets = np.sort(np.where(mask, offsets, first_active), axis=1)

    # A run is a range of bytes with no gap.
    gaps = np.diff(offsets, axis=1) > size
    is_first = np.pad(gaps, [(0, 0), (1, 0)], constant_values=True)
    is_last = np.pad(gaps, [(0, 0), (0, 1)], constant_values=True)
    row, column = np.nonzero(is_first)
    begin, end = offsets[is_first], offsets[is_last] + size
    length = end - begin
    first_line, last_line = begin // line, (end - 1) // line
    spanned = last_line - first_line + 1
    shares_line = (column > 0) & (first_line == np.roll(last_line, 1))

    touched = np.bincount(row, spanned - shares_line)
    distinct = np.bincount(row, length)
    # Where a row of an array starts follows from its shape. So a line that is lost to misalignment
    # is not held against a run that could fill a line, or that is the whole access.
    is_excused = (length >= line) | (length == distinct[row])
    misaligned = np.bincount(row, is_excused * (spanned - np.ceil(length / line)))
    return touched, np.minimum(touched, np.ceil(distinct / line) + misaligned), distinct


def measure(events, line):
    """Returns the `Lines` for each pair of a binding and whether it is stored."""
    arrays = collections.defaultdict(Lines)
    alike = collections.defaultdict(list)
    for event in events:
        if not isinstance(event, Access):
            continue
        if event.offsets is None:
            arrays[event.binding, event.is_store].has_unknown_address = True
        else:
            alike[event.binding, event.is_store, event.size].append(event)

    for (binding, is_store, size), accesses in alike.items():
        weight = np.concatenate([each.weight for each in accesses])
        mask = np.concatenate([each.mask for each in accesses])[weight > 0]
        offsets = np.concatenate([each.offsets for each in accesses])[weight > 0]
        weight = weight[weight > 0]
        touched, least, distinct = count(offsets, mask, size, line)
        lines = arrays[binding, is_store]
        lines.touched += float((touched * weight).sum())
        lines.least += float((least * weight).sum())
        lines.size += float((distinct * weight).sum())
        waste = (touched - least) * weight
        if waste[worst := waste.argmax()] > lines.worst_waste:
            lines.worst, lines.worst_waste = offsets[worst][mask[worst]].tolist(), waste[worst]
    return dict(sorted(arrays.items()))


def count_bytes(events, arrays):
    """The bytes that an average subgroup loads and stores."""
    if not events:
        return 0
    matrices = sum(e.size * e.weight.sum() for e in events if isinstance(e, MatrixAccess))
    return (matrices + sum(lines.size for lines in arrays.values())) / len(events[0].weight)
