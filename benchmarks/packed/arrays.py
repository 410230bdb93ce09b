"""Makes large inputs and checks large outputs, without numpy and without carrying either.

An input is stored as a *pool* of random elements, from which `make_input` pieces the array
together. An expected output is stored as a *digest*: a sample of its elements, and the sum of each
block of them, so that no element goes unseen.
"""

from __future__ import annotations

import ast
import base64
import dataclasses
import math
import pathlib
import statistics
import struct
import zlib
from typing import Any

Json = dict[str, Any]

MAGIC = b"\x93NUMPY\x01\x00"
# The format of a scalar, for each .npy type that holds floats.
FLOATS = {"<f2": "e", "<f4": "f", "<f8": "d", "<c8": "f", "<c16": "d"}
# An input is made of pieces of this many elements. It is prime, so that they fall differently in
# each row.
PIECE = 251
SAMPLES = 2048
# A block's sum may be off by the tolerance of all its elements, so short blocks show more.
SHORTEST_BLOCK = 128


@dataclasses.dataclass
class Array:
    descr: str
    shape: list[int]
    data: bytes

    @staticmethod
    def load(path: pathlib.Path) -> Array:
        with path.open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise ValueError(f"{path.name} is not a .npy file of version 1")
            length = int.from_bytes(file.read(2), "little")
            header = ast.literal_eval(file.read(length).decode())
            return Array(header["descr"], list(header["shape"]), file.read())

    def save(self, path: pathlib.Path) -> None:
        fields = {"descr": self.descr, "fortran_order": False, "shape": tuple(self.shape)}
        header = f"{fields!r}\n".encode()
        with path.open("wb") as file:
            file.write(MAGIC + len(header).to_bytes(2, "little") + header)
            file.write(self.data)


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def make_input(recipe: Json) -> Array:
    """`recipe` has the array's `descr` and `shape`, and a `pool` that may be all of it."""
    pool, size = base64.b64decode(recipe["pool"]), int(recipe["descr"][2:])
    count = math.prod(recipe["shape"])
    if len(pool) < count * size:
        # Not `random`, whose sequences may change with the version of Python.
        state, starts, pieces = zlib.crc32(pool), len(pool) // size - PIECE, []
        for _ in range(count // PIECE + 1):
            state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
            start = (state >> 32) % starts * size
            pieces.append(pool[start : start + PIECE * size])
        pool = b"".join(pieces)
    return Array(recipe["descr"], recipe["shape"], pool[: count * size])


def take_sample(array: Array) -> bytes:
    """Returns all elements of a small array, and of a large one the last and a scattering."""
    count, size = math.prod(array.shape), int(array.descr[2:])
    if count <= SAMPLES:
        return array.data
    positions = [number * 2654435761 % count for number in range(SAMPLES - 1)] + [count - 1]
    return b"".join(array.data[at * size : (at + 1) * size] for at in positions)


def decode_floats(descr: str, data: bytes) -> tuple[float, ...]:
    code = FLOATS[descr]
    return struct.unpack(f"<{len(data) // struct.calcsize(code)}{code}", data)


def split_blocks(array: Array, length: int) -> list[bytes]:
    step = length * int(array.descr[2:])
    return [array.data[start : start + step] for start in range(0, len(array.data), step)]


def add_up(values: tuple[float, ...]) -> float:
    """Unlike `sum`, `fsum` rounds alike in every version of Python."""
    try:
        return math.fsum(values)
    except (OverflowError, ValueError):
        return math.nan


def make_digest(array: Array, most_blocks: int) -> Json:
    digest: Json = {"descr": array.descr, "shape": array.shape}
    if array.descr not in FLOATS:
        return {**digest, "crc": zlib.crc32(array.data)}
    count = math.prod(array.shape)
    length = max(SHORTEST_BLOCK, math.ceil(count / most_blocks))
    blocks = []
    for block in split_blocks(array, length) if count > SAMPLES else []:
        values = decode_floats(array.descr, block)
        blocks.append([add_up(values), float(f"{sum(map(abs, values)):.3g}")])
    return {**digest, "sample": encode(take_sample(array)), "length": length, "blocks": blocks}


def is_close(got: float, want: float, bound: float) -> bool:
    if math.isfinite(want):
        return abs(got - want) <= bound
    return got == want or (math.isnan(got) and math.isnan(want))


def find_fault(array: Array, digest: Json, tolerance: Json) -> str | None:
    """Says how `array` differs from the one that `digest` was made of, or returns None.

    An element has the tolerance of test/harness/compare.py.
    """
    if (array.descr, array.shape) != (digest["descr"], digest["shape"]):
        return f"got {array.descr}{array.shape}, want {digest['descr']}{digest['shape']}"
    if "crc" in digest:
        return None if zlib.crc32(array.data) == digest["crc"] else "the integers differ"

    wanted = decode_floats(array.descr, base64.b64decode(digest["sample"]))
    sizes = [abs(value) for value in wanted if value and math.isfinite(value)]
    rtol = tolerance["rtol"][FLOATS[array.descr]]
    atol = tolerance["atol"] + rtol * statistics.median(sizes or [0.0])
    for got, want in zip(decode_floats(array.descr, take_sample(array)), wanted):
        if not is_close(got, want, atol + rtol * abs(want)):
            return f"got {got}, want {want}"
    blocks = split_blocks(array, digest["length"])
    for number, (block, (want, size)) in enumerate(zip(blocks, digest["blocks"])):
        values = decode_floats(array.descr, block)
        bound = atol * len(values) + (rtol * size if rtol else 0)
        if not is_close(got := add_up(values), want, bound):
            first = number * digest["length"]
            return f"{digest['length']} elements from {first} on add up to {got}, want {want}"
    return None
