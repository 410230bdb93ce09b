"""Runs Metal kernels on the CPU: clang compiles them against a stand-in for Metal's library.

That checks what the source computes, and its slots. It is not Apple's compiler.
"""

import ctypes
import os
import pathlib
import re
import shutil
import subprocess

import numpy as np

HEADERS = pathlib.Path(__file__).with_name("metal")
# An installation of MLIR need not have a clang.
CLANG = shutil.which("clang++", path=os.environ.get("LLVM_BIN", "")) or "clang++-22"
SLOTS = 31
INTEGERS = ["char", "short", "int", "long"]
SCALARS = ["bool", "half", "float", *INTEGERS, *(f"u{name}" for name in INTEGERS)]

# Such a macro expands only before a parenthesis, so the name stays a type too.
CONSTRUCTORS = "".join(
    f"#define {t}{n}(...) metal::construct<{t}, {n}>(__VA_ARGS__)\n"
    for t in SCALARS
    for n in (2, 3, 4)
)

BUILTINS = {
    "thread_position_in_grid": "group * size + local",
    "thread_position_in_threadgroup": "local",
    "thread_index_in_threadgroup": "self",
    "threadgroup_position_in_grid": "group",
    "threadgroups_per_grid": "counts",
    "thread_index_in_simdgroup": "threads::lane()",
    "simdgroup_index_in_threadgroup": "self / threads::kSimdWidth",
    "simdgroups_per_threadgroup": "(size.x * size.y * size.z - 1) / threads::kSimdWidth + 1",
    "thread_execution_width": "threads::kSimdWidth",
}

LAUNCHER = """
static char **table;
static uint3 size = {{{size}}}, counts, group;
struct Slot {{
  char *bytes;
  template <typename T> operator T &() requires(__is_class(T)) {{ return *(T *)bytes; }}
  operator void *() {{ return bytes; }}
}};
static void body() {{
  uint self = threads::current;
  uint3 local = {{self % size.x, self / size.x % size.y, self / size.x / size.y}};
  {entry}({arguments});
}}
extern "C" void launch(char **slots, uint x, uint y, uint z) {{
  table = slots, counts = {{x, y, z}};
  for (group.z = 0; group.z < z; ++group.z)
    for (group.y = 0; group.y < y; ++group.y)
      for (group.x = 0; group.x < x; ++group.x)
        threads::runGroup<body>(size.x * size.y * size.z, {waits});
}}
"""


def to_cxx(source, kernel):
    entry = kernel["entry_point"]
    signature = re.search(rf"^kernel void {entry}\((.*)\)$", source, re.M)[1]
    arguments = [
        f"Slot{{table[{slot}]}}" if name == "buffer" else BUILTINS[name]
        for name, slot in re.findall(r"\[\[(\w+)(?:\((\d+)\))?\]\]", signature)
    ]
    # Without address spaces, overloads on them collide, and shared variables are static.
    overload = (
        r"^    (constexpr )?(const )?(device|constant|threadgroup) T& operator.*\n.*\n.*\n.*\n"
    )
    source = re.sub(overload, "", source, flags=re.M)
    source = re.sub(r"^    threadgroup (?=[^=]*$)", "    static ", source, flags=re.M)
    source = source.replace("#pragma METAL fp contract", "#pragma clang fp contract")
    launcher = LAUNCHER.format(
        size=", ".join(map(str, kernel["workgroup_size"])),
        entry=entry,
        arguments=", ".join(arguments),
        waits=int(bool(re.search(r"\bthreadgroup_barrier\(|\bsimd_", source))),
    )
    return "#include <metal_stdlib>\n" + CONSTRUCTORS + source + launcher


def build(source, kernel, library, *flags):
    """Returns clang's errors, if any. It optimizes, so that undefined behaviour can show."""
    command = [CLANG, "-xc++", "-std=c++20", "-O1", "-w", "-fsigned-char", "-fno-exceptions"]
    command += ["-Xclang", "-cl-single-precision-constant", "-flax-vector-conversions=none"]
    # Like Apple's compiler, fuse products with sums unless the source forbids it.
    command += ["-march=native", "-ffp-contract=fast-honor-pragmas"]
    command += ["-shared", "-fPIC", "-fuse-ld=lld", "-nostdlib++", f"-I{HEADERS}", *flags]
    done = subprocess.run(
        [*command, "-", "-o", library], input=to_cxx(source, kernel), capture_output=True, text=True
    )
    return done.stderr if done.returncode else ""


class Kernel:
    def __init__(self, bundle, kernel):
        self.description = kernel
        path = bundle / kernel["file"]
        if errors := build(path.read_text(), kernel, path.with_suffix(".so")):
            raise RuntimeError(f"{kernel['file']}: {errors}")
        self.library = ctypes.CDLL(path.with_suffix(".so"))

    def launch(self, counts, buffers, words):
        """`buffers` are arrays of bytes, and `words` the push constants."""
        table = (ctypes.c_void_p * SLOTS)(*(buffer.ctypes.data for buffer in buffers))
        constants = np.array(words, np.uint32)
        if "push_constant_slot" in self.description:
            table[self.description["push_constant_slot"]] = constants.ctypes.data
        self.library.launch(table, *counts)
