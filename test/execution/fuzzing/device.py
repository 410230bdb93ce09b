"""Calls a bundle's functions through the C API, so that many share one device."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

import numpy as np

from elements import STORED

# In the order of tospirv_element.
ELEMENTS = ["i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64", "index"]


class CallFailed(Exception):
    pass


class Type(ctypes.Structure):
    _fields_ = [("element", c_int), ("rank", c_size_t), ("shape", POINTER(c_int64))]


class Device:
    def __init__(self, library):
        self.library = ctypes.CDLL(library)
        self.library.tospirv_error_message.restype = c_char_p
        self.library.tospirv_array_type.restype = Type
        self.handle = self.create("device_create", 0)

    def check(self, name, *arguments):
        function = getattr(self.library, f"tospirv_{name}")
        function.restype = c_void_p
        if error := function(*arguments):
            raise CallFailed(self.library.tospirv_error_message(c_void_p(error)).decode())

    def create(self, name, *arguments):
        self.check(name, *arguments, byref(handle := c_void_p()))
        return handle

    def load(self, bundle):
        return self.create("program_load", self.handle, bytes(bundle))

    def upload(self, element, array):
        type_ = Type(ELEMENTS.index(element), array.ndim, (c_int64 * array.ndim)(*array.shape))
        data = array.tobytes()
        return self.create("array_create", self.handle, type_, data, c_size_t(len(data)))

    def take(self, handle):
        type_ = self.library.tospirv_array_type(handle)
        array = np.empty(type_.shape[: type_.rank], STORED[ELEMENTS[type_.element]])
        self.check("array_read", handle, c_void_p(array.ctypes.data), c_size_t(array.nbytes))
        self.library.tospirv_array_destroy(handle)
        return array

    def call(self, program, function, inputs, count):
        """Returns `count` results, then the arguments. One that is given up becomes None."""
        handles = [self.upload(each.element, each.stored) for each in inputs]
        for each, handle in zip(inputs, handles):
            if each.is_given_up:
                self.check("array_give_up", handle)
        arguments, results = (c_void_p * len(inputs))(*handles), (c_void_p * count)()
        lists = arguments, c_size_t(len(inputs)), results, c_size_t(count)
        self.check("program_call", program, function.encode(), *lists)
        return [self.take(c_void_p(each)) for each in results], [
            None if each.is_given_up else self.take(handle) for each, handle in zip(inputs, handles)
        ]
