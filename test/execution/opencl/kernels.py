"""What the op matrix cannot show of OpenCL: arguments, addresses, linkage, printing and rounding.

scripts/test-opencl runs this with a Python that has pyopencl, on PoCL.
"""

import math
import mmap
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl

CORE = "Kernel, Addresses, Linkage, Int8, Int16, Int64"
FULL = CORE + ", Vector16, Float64"
QUEUE = cl.CommandQueue(cl.create_some_context(interactive=False))


def tool(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout


def convert(functions, capabilities=FULL):
    """Returns a binary. Upstream's serializer writes it, as in a stack that is not ours."""
    target = f"#spirv.target_env<#spirv.vce<v1.0, [{capabilities}], []>, #spirv.resource_limits<>>"
    source = f"gpu.module @kernels [{target}] {{\n{functions}\n}}"
    text = tool("tospirv-opt", "--convert-to-spirv", "--finish-spirv", text=source.encode())
    module = text[text.index(b"spirv.module") : text.rindex(b"}")]
    return tool("mlir-translate", "--no-implicit-module", "--serialize-spirv", text=module)


def kernel(arguments, body):
    return f"""
    gpu.func @main({arguments}) kernel {{
      %i = gpu.global_id x
      {body}
      gpu.return
    }}"""


def run(binary, *arguments, items=1, local=1):
    """Each array is a buffer, which the kernel uses in place."""
    values = [
        cl.Buffer(QUEUE.context, cl.mem_flags.USE_HOST_PTR, hostbuf=value)
        if isinstance(value, np.ndarray)
        else value
        for value in arguments
    ]
    main = cl.Kernel(cl.Program(QUEUE.context, binary).build(), "main")
    for index, value in enumerate(values):
        main.set_arg(index, value)
    cl.enqueue_nd_range_kernel(QUEUE, main, [items], [local])
    for value, buffer in zip(arguments, values):
        if isinstance(value, np.ndarray):
            cl.enqueue_copy(QUEUE, value, buffer)
    QUEUE.finish()


def pages(size):
    """Zeros that take memory only where they are touched, aligned as any buffer must be."""
    return np.frombuffer(mmap.mmap(-1, size), np.uint8)


class Arguments(unittest.TestCase):
    def test_numbers_have_their_natural_bytes(self):
        values = {
            "i1": np.array([1], np.uint8),
            "i8": np.array([-3], np.int8),
            "i24": np.array([0x123456], np.int32),
            "index": np.array([-(2**40)], np.int64),
            "f16": np.array([1.5], np.float16),
            "f64": np.array([0.1]),
            "complex<f16>": np.array([1, -2], np.float16),
            "complex<f32>": np.array([3, -4], np.float32),
            "vector<4xi1>": np.array([1, 0, 0, 1], np.uint8),
        }
        for capabilities, more in ((CORE, {}), (FULL, {"vector<8xf32>": np.arange(8, dtype="f4")})):
            cases = values | more
            signature = [f"%x{n}: {t}, %m{n}: memref<{t}>" for n, t in enumerate(cases)]
            body = [f"memref.store %x{n}, %m{n}[] : memref<{t}>" for n, t in enumerate(cases)]
            outputs = [pages(64) for _ in cases]
            pairs = [(value.tobytes(), out) for value, out in zip(cases.values(), outputs)]
            run(
                convert(kernel(", ".join(signature), "\n".join(body)), capabilities),
                *sum(pairs, ()),
            )
            for name, (value, out) in zip(cases, pairs):
                self.assertEqual(out[: len(value)].tobytes(), value, name)

    def test_the_host_chooses_the_workgroup_and_its_memory(self):
        local = "memref<?xi32, #gpu.address_space<workgroup>>"
        body = f"""
          %c1 = arith.constant 1 : index
          %me = gpu.thread_id x
          %size = gpu.block_dim x
          %last = arith.subi %size, %c1 : index
          %other = arith.subi %last, %me : index
          %x = memref.load %m[%i] : memref<?xi32>
          memref.store %x, %t[%me] : {local}
          gpu.barrier
          %y = memref.load %t[%other] : {local}
          memref.store %y, %m[%i] : memref<?xi32>"""
        binary = convert(kernel(f"%m: memref<?xi32>, %t: {local}", body))
        for size in (3, 12):
            data = np.arange(24, dtype=np.int32)
            run(binary, data, cl.LocalMemory(4 * size), items=24, local=size)
            np.testing.assert_equal(data, np.arange(24).reshape(-1, size)[:, ::-1].ravel())


class Addresses(unittest.TestCase):
    def test_an_address_has_64_bits(self):
        body = """
          %c8 = arith.constant 8 : index
          %row = memref.subview %a[2, 0] [1, 8] [1, 1]
              : memref<4x8xT> to memref<8xT, strided<[1], offset: 16>>
          %words = memref.view %b[%c8][] : memref<64xi8> to memref<4xi32>
          %p = memref.extract_aligned_pointer_as_index %a : memref<4x8xT> -> index
          %q = memref.extract_aligned_pointer_as_index %row
              : memref<8xT, strided<[1], offset: 16>> -> index
          %r = memref.extract_aligned_pointer_as_index %words : memref<4xi32> -> index
          %all = vector.from_elements %p, %q, %r : vector<3xindex>
          vector.store %all, %o[%i] : memref<3xindex>, vector<3xindex>"""
        source = kernel("%a: memref<4x8xT>, %b: memref<64xi8>, %o: memref<3xindex>", body)
        for element in ("f32", "f16"):
            a, b, out = pages(128), pages(64), np.zeros(3, np.uint64)
            run(convert(source.replace("xT", "x" + element)), a, b, out)
            # On a CPU, the kernel sees the host's own addresses.
            self.assertEqual(out.tolist(), [a.ctypes.data, a.ctypes.data, b.ctypes.data + 8])

    def test_a_memref_of_over_4_gib(self):
        rows, columns = 5, 2**30 + 3
        matrix = f"memref<{rows}x{columns}xi8>"
        body = f"""
          %last = arith.constant {columns - 1} : index
          %x = arith.index_cast %i : index to i8
          %y = memref.load %m[%i, %last] : {matrix}
          %z = arith.addi %x, %y : i8
          memref.store %z, %m[%i, %last] : {matrix}"""
        data = pages(rows * columns).reshape(rows, columns)
        data[:, -1] = 10
        # PoCL allows a buffer only a part of the machine's memory. But it uses the host's memory in
        # place, so the kernel reaches all of it through a buffer of the first bytes.
        run(convert(kernel(f"%m: {matrix}", body)), data[0, :64], items=rows)
        self.assertEqual(data[:, -1].tolist(), [10, 11, 12, 13, 14])


def linkage(name, kind):
    return (
        "attributes {linkage_attributes = "
        f'#spirv.linkage_attributes<linkage_name = "{name}", linkage_type = <{kind}>>}}'
    )


class Linkage(unittest.TestCase):
    def test_a_kernel_calls_a_library(self):
        library = f"""
          gpu.func @twice(%x: f32) -> f32 {linkage("lib_twice", "Export")} {{
            %y = arith.addf %x, %x : f32
            gpu.return %y : f32
          }}
          func.func @both(%x: f32) -> (f32, f32) {linkage("lib_both", "Export")} {{
            %y = arith.negf %x : f32
            return %x, %y : f32, f32
          }}
          func.func @put(%m: memref<?xf32>, %i: index, %x: f32) {linkage("lib_put", "Export")} {{
            memref.store %x, %m[%i] : memref<?xf32>
            return
          }}"""
        body = """
          %x = memref.load %m[%i] : memref<?xf32>
          %y = func.call @a(%x) : (f32) -> f32
          %z:2 = func.call @b(%y) : (f32) -> (f32, f32)
          func.call @c(%m, %i, %z#1) : (memref<?xf32>, index, f32) -> ()
          // That call must not keep another argument from getting its layout without padding.
          %v = vector.broadcast %x : f32 to vector<3xf32>
          memref.store %v, %n[%i] : memref<?xvector<3xf32>>"""
        imports = f"""
          func.func private @a(f32) -> f32 {linkage("lib_twice", "Import")}
          func.func private @b(f32) -> (f32, f32) {linkage("lib_both", "Import")}
          func.func private @c(memref<?xf32>, index, f32) {linkage("lib_put", "Import")}"""
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, name) for name in ("kernel.spv", "library.spv", "linked.spv")]
            files[0].write_bytes(
                convert(kernel("%m: memref<?xf32>, %n: memref<?xvector<3xf32>>", body) + imports)
            )
            files[1].write_bytes(convert(library))
            tool("spirv-link", "--target-env", "opencl2.1", *files[:2], "-o", files[2])
            data = np.arange(8, dtype=np.float32)
            triples = np.zeros(32, np.float32)
            run(files[2].read_bytes(), data, triples, items=8)
        np.testing.assert_equal(triples[:24], np.arange(8).repeat(3))
        np.testing.assert_equal(data, -2 * np.arange(8))


class Floats(unittest.TestCase):
    def test_only_the_flag_contract_fuses(self):
        for flags, want in (("none", 0), ("contract", 2**-24)):
            body = f"""
              %x = memref.load %m[%i] : memref<?xf32>
              %square = arith.mulf %x, %x fastmath<{flags}> : f32
              %r = arith.subf %square, %y fastmath<{flags}> : f32
              memref.store %r, %m[%i] : memref<?xf32>"""
            data = np.array([1 + 2**-12], np.float32)
            run(convert(kernel("%m: memref<?xf32>, %y: f32", body)), data, np.float32(1 + 2**-11))
            self.assertEqual(data[0], want, flags)

    def test_functions_that_have_no_instruction(self):
        functions = {
            "exp2": np.exp2,
            "expm1": np.expm1,
            "log2": np.log2,
            "log10": np.log10,
            "log1p": np.log1p,
            "cbrt": np.cbrt,
            "trunc": np.trunc,
            "erfc": lambda x: np.array([math.erfc(each) for each in x]),
        }
        for name, dtype in (("f32", np.float32), ("f64", np.float64)):
            info, rng = np.finfo(dtype), np.random.default_rng(0)
            powers = rng.uniform(info.minexp - info.nmant, info.maxexp - 1, 400)
            edges = [0, 1, 8, np.inf, np.nan, info.max, info.tiny, info.smallest_subnormal]
            sizes = np.concatenate([edges, np.exp2(powers), abs(powers), rng.uniform(0, 9, 400)])
            x = np.concatenate([sizes, -sizes]).astype(dtype)
            buffer = f"memref<?x{name}>"
            body = [f"%x = memref.load %m[%i] : {buffer}"]
            for op in functions:
                body += [f"%r{op} = math.{op} %x : {name}"]
                body += [f"memref.store %r{op}, %{op}[%i] : {buffer}"]
            signature = ", ".join(f"%{each}: {buffer}" for each in ("m", *functions))
            results = [np.zeros_like(x) for _ in functions]
            run(convert(kernel(signature, "\n".join(body))), x, *results, items=len(x))
            for (op, reference), got in zip(functions.items(), results):
                with self.subTest(op=op, type=name), np.errstate(all="ignore"):
                    want = reference(x.astype(np.longdouble)).astype(dtype)
                    # The error of erfc grows as its result shrinks: see docs/types.md.
                    ulps = (
                        24 + 5 * np.nan_to_num(abs(np.log(want)), posinf=0) if op == "erfc" else 16
                    )
                    allowed = ulps * np.spacing(abs(want))
                    good = (got == want) | (abs(got - want) <= allowed)
                    self.assertEqual(x[~(good | np.isnan(got) & np.isnan(want))].tolist(), [])
                    zeros = (want == 0) & (got == 0)
                    np.testing.assert_equal(np.signbit(got[zeros]), np.signbit(want[zeros]))


class Printing(unittest.TestCase):
    def test_prints_and_assertions(self):
        body = r"""
          %true = arith.constant true
          %false = arith.constant false
          %byte = arith.constant -3 : i8
          %big = arith.constant 1099511627776 : index
          %half = arith.constant 1.5 : f16
          %double = arith.constant 0.25 : f64
          %vector = arith.constant dense<[1, -2]> : vector<2xi16>
          gpu.printf "%d %d %d %lld 100%% %.2f %g\n", %true, %byte, %big, %big, %half, %double
              : i1, i8, index, index, f16, f64
          vector.print %vector : vector<2xi16>
          cf.assert %true, "holds"
          cf.assert %false, "50% fails" loc("k.mlir":3:4)"""
        for capabilities in (FULL, CORE):
            binary = convert(kernel("", body), capabilities)
            with tempfile.TemporaryFile() as output:
                saved = os.dup(sys.stdout.fileno())
                os.dup2(output.fileno(), sys.stdout.fileno())
                try:
                    run(binary)
                finally:
                    os.dup2(saved, sys.stdout.fileno())
                output.seek(0)
                self.assertEqual(
                    output.read().decode(),
                    "1 -3 1099511627776 1099511627776 100% 1.50 0.25\n"
                    "( 1, -2 )\n"
                    "k.mlir:3:4: assertion failed: 50% fails\n",
                )


if __name__ == "__main__":
    unittest.main()
