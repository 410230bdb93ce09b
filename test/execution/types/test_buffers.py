"""Buffers, globals, atomics and kernel arguments keep their natural bytes on every target."""

import numpy as np

import device

TARGETS = ["minimal", "no-storage", "floats-only", "shorts-only", "full"]
COUNT = 256
# MLIR type, its bytes, and how many of their bits matter.
ELEMENTS = [
    ("i1", 1, 1), ("i4", 1, 4), ("i8", 1, 8), ("f8E5M2", 1, 8), ("f16", 2, 14), ("bf16", 2, 16),
    ("i24", 4, 24), ("i64", 8, 64), ("complex<f16>", 4, 14), ("complex<bf16>", 4, 32),
    ("vector<4xi8>", 4, 32), ("vector<2xi8>", 2, 16), ("vector<4xbf16>", 8, 64),
    ("f64", 8, 62),
]  # fmt: skip
rng = np.random.default_rng(0)


def check_moves(target):
    """Reverses each workgroup's elements, through workgroup and private memory."""
    arguments, lines, buffers = [], [], []
    for n, (t, size, bits) in enumerate(ELEMENTS):
        whole = f"memref<{COUNT}x{t}>"
        shared = f"memref<64x{t}, #spirv.storage_class<Workgroup>>"
        own = f"memref<2x{t}, #spirv.storage_class<Function>>"
        arguments += [f"%in{n}: {whole}", f"%out{n}: {whole}"]
        lines.append(f"""
            %shared{n} = memref.alloc() : {shared}
            %own{n} = memref.alloca() : {own}
            %a{n} = memref.load %in{n}[%i] : {whole}
            memref.store %a{n}, %shared{n}[%me] : {shared}
            gpu.barrier
            %b{n} = memref.load %shared{n}[%other] : {shared}
            memref.store %b{n}, %own{n}[%c0] : {own}
            memref.store %a{n}, %own{n}[%c1] : {own}
            %d{n} = memref.load %own{n}[%c0] : {own}
            memref.store %d{n}, %out{n}[%i] : {whole}""")
        data = rng.integers(0, 2**bits, COUNT, f"u{size}")
        buffers += [data, ~data]
    start = """
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c63 = arith.constant 63 : index
        %me = gpu.thread_id x
        %other = arith.subi %c63, %me : index"""
    after = device.run(target, ", ".join(arguments), start + "".join(lines), buffers, COUNT)
    for (t, _, _), data, got in zip(ELEMENTS, buffers[::2], after[1::2], strict=True):
        device.expect_equal(f"{target}: moving {t}", got, data.reshape(-1, 64)[:, ::-1].ravel())


def check_atomics(target):
    """All invocations meet at eight elements, which share two or four words."""
    kinds = [
        ("addi", "i8", "i1", np.add),
        ("maxs", "i8", "i1", np.maximum),
        ("minu", "i16", "u2", np.minimum),
        ("andi", "i16", "u2", np.bitwise_and),
        ("xori", "i8", "u1", np.bitwise_xor),
        ("maximumf", "f16", "f2", np.maximum),
    ]
    arguments, buffers = [], []
    body = "%c8 = arith.constant 8 : index\n%at = arith.remui %i, %c8 : index"
    for n, (kind, t, dtype, _) in enumerate(kinds):
        arguments += [f"%in{n}: memref<{COUNT}x{t}>", f"%out{n}: memref<8x{t}>"]
        body += f"""
            %a{n} = memref.load %in{n}[%i] : memref<{COUNT}x{t}>
            %old{n} = memref.atomic_rmw {kind} %a{n}, %out{n}[%at] : ({t}, memref<8x{t}>) -> {t}"""
        data = rng.integers(-128, 128, COUNT + 8) | (0x2A if kind == "andi" else 0)
        buffers += np.split(data.astype(dtype), [COUNT])
    after = device.run(target, ", ".join(arguments), body, buffers, COUNT)
    for n, (kind, t, dtype, function) in enumerate(kinds):
        rows = np.append(buffers[2 * n], buffers[2 * n + 1]).reshape(-1, 8)
        device.expect_equal(
            f"{target}: {kind} {t}", after[2 * n + 1], function.reduce(rows, dtype=dtype)
        )


def check_globals_and_arguments(target):
    """Adds a table's entry to an argument whose buffer has noise after it."""
    for t, dtype, table, op in (
        ("i8", "i1", [1, -128, 127], "addi"),
        ("i64", "i8", [-(2**40), 2**62, 7], "addi"),
        ("f64", "f8", [0.1, -2.5, 12345678.9], "addf"),
        ("f16", "f2", [1.5, -2.0, 100.0], "addf"),
    ):
        top = f'memref.global "private" constant @table : memref<3x{t}> = dense<{table}>'
        body = f"""
            %c3 = arith.constant 3 : index
            %at = arith.remui %i, %c3 : index
            %table = memref.get_global @table : memref<3x{t}>
            %entry = memref.load %table[%at] : memref<3x{t}>
            %sum = func.call @add(%entry, %x) : ({t}, {t}) -> {t}
            memref.store %sum, %out[%i] : memref<64x{t}>"""
        top += f"""
            func.func @add(%a: {t}, %b: {t}) -> {t} {{
              %sum = arith.{op} %a, %b : {t}
              return %sum : {t}
            }}"""
        buffers = [np.array([-3, 77, 77, 77], dtype), np.zeros(64, dtype)]
        _, got = device.run(target, f"%x: {t}, %out: memref<64x{t}>", body, buffers, 64, top)
        device.expect_equal(
            f"{target}: table of {t}", got, np.resize(np.array(table, dtype), 64) + buffers[0][0]
        )


for target in TARGETS:
    check_moves(target)
    check_atomics(target)
    check_globals_and_arguments(target)
device.finish()
