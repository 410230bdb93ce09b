"""Calls a program that oracle.py has built, in a process of its own, which the program may end.

Usage: call_reference.py LIBRARY SYMBOL REQUEST REPLY

The last two are pickle files. The request has the bytes and shape of each argument, and the rank
and element size of each result. The reply has the bytes, shape and strides of each result, and
the final bytes of each argument. Importing numpy would take longer than most calls.
"""

import ctypes
import math
import pickle
import sys

# What MLIR's lowering gives its own allocations, and so what a program may assume.
ALIGNMENT = 64


def read_descriptor(words, rank, element_size):
    """Copies out the array behind [allocated, aligned, offset, sizes, strides]."""
    sizes, strides = words[3 : 3 + rank], words[3 + rank :]
    if 0 in sizes:
        return b"", sizes, strides
    span = 1 + sum((size - 1) * stride for size, stride in zip(sizes, strides))
    return ctypes.string_at(words[1] + words[2] * element_size, span * element_size), sizes, strides


def call(function, arguments, results):
    lengths = [3 + 2 * rank for rank, _ in results]
    returned = (ctypes.c_int64 * sum(lengths))()
    buffers = [ctypes.create_string_buffer(len(data) + ALIGNMENT) for data, _ in arguments]
    starts = [-(-ctypes.addressof(buffer) // ALIGNMENT) * ALIGNMENT for buffer in buffers]
    pointers = [returned] if results else []
    for start, (data, shape) in zip(starts, arguments):
        ctypes.memmove(start, data, len(data))
        strides = [math.prod(shape[i + 1 :]) for i in range(len(shape))]
        words = [start, start, 0, *shape, *strides]
        pointers.append((ctypes.c_int64 * len(words))(*words))
    function(*pointers)
    outputs, first = [], 0
    for result, length in zip(results, lengths):
        outputs.append(read_descriptor(returned[first : first + length], *result))
        first += length
    final = [ctypes.string_at(start, len(data)) for start, (data, _) in zip(starts, arguments)]
    return outputs, final


if __name__ == "__main__":
    _, library, symbol, request, reply = sys.argv
    with open(request, "rb") as source, open(reply, "wb") as sink:
        pickle.dump(call(ctypes.CDLL(library)[symbol], *pickle.load(source)), sink)
