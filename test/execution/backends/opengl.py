"""Runs GLSL kernels on OpenGL: Mesa's llvmpipe, through EGL, with no window."""

import functools
import os
import re

import numpy as np

# The fewest storage blocks that OpenGL lets a compute shader have. Mesa allows more.
MAX_BLOCKS = 8


@functools.cache
def get_context():
    # The other ways to run do without this package.
    import moderngl

    os.environ.update(EGL_PLATFORM="surfaceless", LIBGL_ALWAYS_SOFTWARE="1")
    return moderngl.create_context(require=450, standalone=True, backend="egl")


class Kernel:
    def __init__(self, bundle, kernel):
        self.description = kernel
        source = (bundle / kernel["file"]).read_text()
        blocks = len(re.findall(r"^layout\(.*\bbuffer\b", source, re.M))
        if blocks > MAX_BLOCKS:
            raise RuntimeError(f"{kernel['file']}: {blocks} storage blocks")
        self.shader = get_context().compute_shader(source)

    def launch(self, counts, buffers, words):
        """`buffers` are arrays of bytes, and `words` the push constants."""
        context = get_context()
        # Bindings of the same array must share their memory on the device too.
        arrays = {id(buffer): get_whole(buffer) for buffer in buffers}
        copies = {id(array): context.buffer(array.tobytes()) for array in arrays.values()}
        for binding, buffer in enumerate(buffers):
            array = arrays[id(buffer)]
            offset = buffer.ctypes.data - array.ctypes.data
            copies[id(array)].bind_to_storage_buffer(binding, offset=offset, size=buffer.nbytes)
        constants = context.buffer(np.array([*words, 0, 0, 0, 0], np.uint32).tobytes())
        if "push_constant_slot" in self.description:
            constants.bind_to_uniform_block(self.description["push_constant_slot"])

        self.shader.run(*counts)
        context.finish()
        if context.error != "GL_NO_ERROR":
            raise RuntimeError(f"{self.description['file']}: OpenGL refused the launch")
        for array in arrays.values():
            array[:] = np.frombuffer(copies[id(array)].read(), np.uint8)
        for copy in [*copies.values(), constants]:
            copy.release()


def get_whole(buffer):
    """Returns the array that `buffer` is a slice of."""
    return buffer if buffer.base is None else buffer.base
