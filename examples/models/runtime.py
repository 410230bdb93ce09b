"""Calls a bundle from Python, through the runtime's C API (docs/c-api.md).

The program stays loaded between calls, and so its weights and its globals stay on the device.
"""

import ctypes
import pathlib
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p
from typing import Any, NoReturn

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

# Values of `tospirv_element`. An `index` is passed as an int32.
ELEMENTS = {"int32": 9, "int64": 4, "float32": 7}


class Type(ctypes.Structure):
    _fields_ = (("element", c_int), ("rank", c_size_t), ("shape", POINTER(c_int64)))


class Device:
    """A Vulkan device, numbered as by `tospirv-run --list-devices`."""

    def __init__(self, library: pathlib.Path, number: int = 0) -> None:
        self.api = ctypes.CDLL(str(library))
        self.api.tospirv_error_message.restype = c_char_p
        self.api.tospirv_device_target.restype = c_char_p
        self.api.tospirv_array_type.restype = Type
        self.handle = c_void_p()
        self.check("device_create", number, byref(self.handle))

    def bind(self, name: str) -> Any:
        """Returns a function of the C API that can fail."""
        function = self.api[f"tospirv_{name}"]
        function.restype = c_void_p
        return function

    def check(self, name: str, *arguments: object) -> None:
        """Calls such a function, and exits with its message if it fails."""
        if error := self.bind(name)(*arguments):
            self.fail(error)

    def fail(self, error: int) -> NoReturn:
        sys.exit(f"error: {self.api.tospirv_error_message(c_void_p(error)).decode()}")

    def describe(self) -> str:
        """Returns the text of a target file for this device."""
        return str(self.api.tospirv_device_target(self.handle).decode())

    def upload(self, array: Array) -> c_void_p:
        kind = Type(ELEMENTS[array.dtype.name], array.ndim, (c_int64 * array.ndim)(*array.shape))
        data, handle = array.tobytes(), c_void_p()
        self.check("array_create", self.handle, kind, data, c_size_t(len(data)), byref(handle))
        return handle

    def download(self, handle: c_void_p) -> Array:
        kind = self.api.tospirv_array_type(handle)
        dtype = next(dtype for dtype, element in ELEMENTS.items() if element == kind.element)
        array = np.empty(kind.shape[: kind.rank], dtype)
        self.check("array_read", handle, c_void_p(array.ctypes.data), c_size_t(array.nbytes))
        return array


class Program:
    """A loaded bundle whose function `main` has one result."""

    def __init__(self, device: Device, bundle: pathlib.Path) -> None:
        self.device, self.handle = device, c_void_p()
        device.check("program_load", device.handle, bytes(bundle), byref(self.handle))

    def __call__(self, *arguments: npt.ArrayLike) -> Array:
        inputs, output = [self.device.upload(np.asarray(value)) for value in arguments], c_void_p()
        given = (c_void_p * len(inputs))(*inputs), c_size_t(len(inputs))
        self.device.check("program_call", self.handle, b"main", *given, byref(output), c_size_t(1))
        result = self.device.download(output)
        for array in *inputs, output:
            self.device.api.tospirv_array_destroy(array)
        return result
