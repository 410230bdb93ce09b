"""Writes safetensors files, whole or damaged."""

import json
import pathlib

import numpy as np


def write_raw(path, header, data=b""):
    """`header` is a dictionary, or else the bytes that stand in its place."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    pathlib.Path(path).write_bytes(len(text).to_bytes(8, "little") + text + data)


def write(path, tensors):
    """`tensors` maps each name to a dtype of the format and an array with the bytes."""
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, (dtype, array) in tensors.items():
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    write_raw(path, header, data)


def pack(nibbles):
    """Returns the elements in row-major order, two to a byte, the low half first."""
    flat = np.append(nibbles.ravel(), [0] * (nibbles.size % 2)).astype(np.uint8) & 15
    return flat[0::2] | flat[1::2] << 4
