"""A resource without bytes is a tensor of a safetensors file."""

import json
import os
import pathlib
import subprocess

import numpy as np

from runs import Bundle, error_of
from weight_files import pack, write, write_raw

rng = np.random.default_rng(0)


def returning(constants):
    """A program that returns each resource, given its name and type."""
    types = ", ".join(constants.values())
    lines = [
        f'%c{n} = arith.constant dense_resource<"{name}"> : {type_}'
        for n, (name, type_) in enumerate(constants.items())
    ]
    values = ", ".join(f"%c{n}" for n in range(len(constants)))
    return "\n".join(
        [f"func.func @main() -> ({types}) {{", *lines, f"return {values} : {types} }}"]
    )


def get_files(bundle):
    return sorted(pathlib.Path(bundle).glob("constant_*"), key=lambda path: int(path.stem[9:]))


def test_types():
    """The bundle has each tensor's very bytes, so NaNs and the signs of zeros survive."""
    types = {"BF16": "bf16", "F16": "f16", "F32": "f32", "F64": "f64", "C64": "complex<f32>"}
    types |= {"F8_E4M3": "f8E4M3FN", "F8_E5M2": "f8E5M2", "F8_E8M0": "f8E8M0FNU"}
    types |= {"F8_E4M3FNUZ": "f8E4M3FNUZ", "F8_E5M2FNUZ": "f8E5M2FNUZ"}
    for bits in 8, 16, 32, 64:
        types |= {f"I{bits}": f"i{bits}", f"U{bits}": f"ui{bits}"}
    tensors = {"BOOL": ("BOOL", rng.integers(0, 2, (3, 5)).astype(bool))}
    for dtype in types:
        size = int(dtype.split("_")[0].lstrip("BCFIU")) // 8
        tensors[dtype] = dtype, np.frombuffer(rng.bytes(15 * size), f"u{size}").reshape(3, 5)
    write("types.safetensors", tensors)
    constants = {name: f"tensor<3x5x{type_}>" for name, type_ in ({"BOOL": "i1"} | types).items()}
    Bundle("types", returning(constants), "--weights=types.safetensors")
    assert [f.read_bytes() for f in get_files("types")] == [
        a.tobytes() for _, a in tensors.values()
    ]


def test_ops():
    """Each op that can hold a resource, with two files and one resource that has its bytes."""
    a, b, c, d, e = rng.integers(-9, 9, (5, 7)).astype(np.float32)
    write("one.safetensors", {"a": ("F32", a), "layers.0/b c": ("F32", b), "new": ("X9", a)})
    write("two.safetensors", {"c": ("F32", c), "d": ("F32", d), "e": ("F32", a)})
    T = "tensor<7xf32>"
    bundle = Bundle(
        "ops",
        f"""ml_program.global private mutable @b(dense_resource<"layers.0/b c"> : {T}) : {T}
        memref.global "private" constant @c : memref<7xf32> = dense_resource<c>
        func.func @main() -> ({T}, {T}, {T}, {T}) {{
          %a = arith.constant dense_resource<a> : {T}
          %b = ml_program.global_load @b : {T}
          %sum = arith.addf %a, %b : {T}
          ml_program.global_store @b = %sum : {T}
          %global = memref.get_global @c : memref<7xf32>
          %c = bufferization.to_tensor %global : memref<7xf32> to {T}
          %d = "tosa.const"() {{values = dense_resource<d> : {T}}} : () -> {T}
          %e = arith.constant dense_resource<e> : {T}
          return %sum, %c, %d, %e : {T}, {T}, {T}, {T}
        }}
        func.func @other() -> {T} {{
          %w = arith.constant dense_resource<missing> : {T}
          return %w : {T}
        }}
        {{-# dialect_resources: {{ builtin: {{ e: "0x04000000{e.tobytes().hex()}" }} }} #-}}""",
        *["--weights=one.safetensors", "--weights=two.safetensors", "--function=main"],
    )
    bundle.check("main", [], [a + b, c, d, e])


def test_nibbles():
    """A global can be written, so there each element takes a byte."""
    nibbles = rng.integers(-8, 8, 2**18 + 3)
    write("nibbles.safetensors", {"w": ("U8", pack(nibbles))})
    M, T = f"memref<{nibbles.size}xi4>", f"tensor<{nibbles.size}x"
    bundle = Bundle(
        "nibbles",
        f"""memref.global "private" @w : {M} = dense_resource<w>
        func.func @main() -> {T}i32> {{
          %global = memref.get_global @w : {M}
          %w = bufferization.to_tensor %global : {M} to {T}i4>
          %wide = arith.extsi %w : {T}i4> to {T}i32>
          return %wide : {T}i32>
        }}""",
        "--weights=nibbles.safetensors",
    )
    bundle.check("main", [], [nibbles])


def test_beside():
    """Also the shapes of a scalar and of nothing."""
    shapes = {"w": "tensor<2xi32>", "scalar": "tensor<i32>", "empty": "tensor<0x3xi32>"}
    pathlib.Path("model.mlir").write_text(returning(shapes))
    for path, first in ("model.safetensors", 1), ("other.safetensors", 5):
        arrays = np.int32([first, 2]), np.array(3, np.int32), np.zeros((0, 3), np.int32)
        write(path, {name: ("I32", array) for name, array in zip(shapes, arrays)})
    for flags, first in ([], 1), (["--weights=other.safetensors"], 5):
        printed = subprocess.check_output(["tospirv-run", "model.mlir", *flags], text=True)
        assert printed.split() == [f"2xi32={first},2", "i32=3", "0x3xi32="], printed
    error = error_of(["tospirv-run", ".", "--weights=other.safetensors"])
    assert "--weights is for a source file" in error, error

    # A program that has all its bytes does not look at the file beside it.
    pathlib.Path("model.safetensors").write_text("no weights")
    pathlib.Path("model.mlir").write_text("func.func @main() { return }")
    subprocess.run(["tospirv-compile", "model.mlir", "-o", "whole"], check=True)


def test_equal():
    """Equal tensors are stored once, and those that differ in their last byte are not."""
    first = rng.integers(0, 100, 600_000).astype(np.int8)
    last = np.append(first[:-1], np.int8(-1))
    arrays = {"a": first, "b": last, "c": first}
    write("equal.safetensors", {name: ("I8", array) for name, array in arrays.items()})
    program = returning(dict.fromkeys(arrays, "tensor<600000xi8>"))
    Bundle("equal", program, "--weights=equal.safetensors").check("main", [], [*arrays.values()])
    assert len(get_files("equal")) == 2


def measure_peak(command):
    """Returns the peak resident bytes."""
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    assert status == 0
    return usage.ru_maxrss * 1024


def test_memory():
    """Of the four tensors, two are equal, so they are compared too."""
    peaks = []
    for size in 2**20, 2**25:
        header = {
            f"w{n}": {"dtype": "I8", "shape": [size], "data_offsets": [n * size, (n + 1) * size]}
            for n in range(4)
        }
        write_raw("large.safetensors", header)
        with open("large.safetensors", "r+b") as file:
            start = file.seek(0, os.SEEK_END)
            file.truncate(start + 4 * size)
            for n in 1, 2:
                file.seek(start + n * size)
                file.write(bytes([n]))
        program = returning(dict.fromkeys(header, f"tensor<{size}xi8>"))
        pathlib.Path("large.mlir").write_text(program)
        peaks.append(measure_peak(["tospirv-compile", "large.mlir", "-o", "large"]))
        assert [file.stat().st_size for file in get_files("large")] == [size] * 3
    assert peaks[1] < peaks[0] + 2**23, peaks


def refuse(wanted, type_="tensor<2x4xf32>", paths=("bad.safetensors",), suffix=""):
    command = ["tospirv-compile", "-", "-o", "bad", *[f"--weights={path}" for path in paths]]
    error = error_of(command, returning({"w": type_}) + suffix)
    assert error.startswith("<stdin>:2:7: error: ") and wanted in error, (wanted, error)
    assert not os.path.exists("bad")


def test_mismatches():
    write("bad.safetensors", {"w": ("U8", np.zeros((2, 4), np.uint8))})
    write("none.safetensors", {})
    refuse("the resource 'w' has no bytes in the program; give the safetensors file", paths=[])
    refuse("there is no tensor 'w' in 'none.safetensors'", paths=["none.safetensors"])
    twice = ["bad.safetensors", "./bad.safetensors"]
    refuse("the tensor 'w' is in both 'bad.safetensors' and './bad.safetensors'", paths=twice)
    refuse("the tensor 'w' in 'bad.safetensors' is U8, but 'tensor<2x4xf32>' needs F32")
    refuse("is U8, but 'tensor<2x4xsi8>' needs I8", "tensor<2x4xsi8>")
    refuse("has the shape [2, 4], but 'tensor<4x2xi8>' needs [4, 2]", "tensor<4x2xi8>")
    refuse("needs [4, 2] or [8], with two elements in each byte", "tensor<4x4xi4>")
    refuse("a safetensors file cannot hold a 'tensor<2x4xindex>'", "tensor<2x4xindex>")
    refuse("a safetensors file cannot hold a 'vector<2x4xi8>'", "vector<2x4xi8>")
    blob = '{-# dialect_resources: { builtin: { w: "0x0400000000000000" } } #-}'
    refuse("the resource 'w' has 4 bytes, but 'tensor<2x4xf32>' needs 32", suffix=blob)


def test_tosa_parameters():
    """Upstream's verifiers would crash on these."""
    for op, operands, what in (
        ("negate", "%x, %p, %p", "zero point"),
        ("mul", "%x, %x, %p", "shift"),
    ):
        text = f"""!t = tensor<1xi8>
          func.func @main(%x: !t) -> !t {{
            %p = "tosa.const"() {{values = dense_resource<w> : !t}} : () -> !t
            %r = tosa.{op} {operands} : (!t, !t, !t) -> !t
            return %r : !t
          }}"""
        message = error_of(["tospirv-compile", "-", "-o", "bad"], text)
        assert f":4:18: error: cannot compile 'tosa.{op}': its {what} is a dense_res" in message


def test_damage():
    refuse("cannot read 'absent': No such file or directory", paths=["absent"])
    os.mkfifo("pipe")
    for path in ".", "pipe":
        refuse(f"cannot read '{path}': it is not a regular file", paths=[path])
    for contents, wanted in [
        (b"", "it is cut short before its header"),
        (b"version https://git-lfs.github.com/spec/v1\n", "it is a Git LFS pointer"),
        (b"PK\3\4" + bytes(20), "it is not a safetensors file"),
        (b"\xff" * 8 + b"{}", "its header of 18446744073709551615 bytes is over the limit"),
        (b"\3" + bytes(7) + b"{}", "it is cut short within its header"),
    ]:
        pathlib.Path("bad.safetensors").write_bytes(contents)
        refuse(f"cannot read weights from 'bad.safetensors': {wanted}")

    good = {"dtype": "F32", "shape": [2, 4], "data_offsets": [0, 32]}
    entry = b'"w":' + json.dumps(good).encode()
    for header, size, wanted in [
        (b"{" + entry, 32, "its header is damaged: it is not JSON"),
        (b'{"w":' + b"[" * 10**5, 32, "its header is nested too deeply"),
        ({"w": good | {"more": [{}] * 10**6}}, 32, "its header is nested too deeply"),
        (b"{" + entry + b"," + entry + b"}", 32, "it has two tensors named 'w'"),
        ({"w": 1}, 32, "the tensor 'w': \"dtype\" must be a string"),
        ({"w": good | {"shape": [-2, -4]}}, 32, '"shape" must be a list of integers'),
        ({"w": good | {"data_offsets": [32, 0]}}, 32, '"data_offsets" must be a start and an end'),
        ({"w": good | {"shape": [2**61 + 1, 8]}}, 32, "its 32 bytes do not fit its type and shape"),
        ({"w": good}, 31, "it is cut short: its tensors need 32 bytes, and it has 31"),
        ({"w": good}, 35, "its last 3 bytes belong to no tensor"),
        ({"w": good | {"data_offsets": [4, 36]}}, 36, "before the tensor 'w' belong to none"),
        ({"w": good, "x": good | {"data_offsets": [4, 36]}}, 36, "tensors 'w' and 'x' overlap"),
    ]:
        write_raw("bad.safetensors", header, bytes(size))
        refuse(wanted)


test_types()
test_ops()
test_nibbles()
test_beside()
test_equal()
test_memory()
test_mismatches()
test_tosa_parameters()
test_damage()
