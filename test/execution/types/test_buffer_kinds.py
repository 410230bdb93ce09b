"""Uniform buffers and device addresses hold the same bytes as storage buffers."""

import os

import numpy as np

import vulkan_env

# Only the layer checks a layout against the features of the device, so it is never left off.
os.environ.update(vulkan_env.environment())

import device
import kernel

UNIFORM = "#spirv.storage_class<Uniform>"
ADDRESS = "#spirv.storage_class<PhysicalStorageBuffer>"
COUNT = device.WORKGROUP
random = np.random.default_rng(0)


def with_addresses(name, **more):
    base = kernel.TARGETS[name]
    capabilities = {**base.capabilities, "PhysicalStorageBufferAddresses": 5347, **more}
    # The extension is part of SPIR-V 1.5.
    extensions = base.extensions + ["SPV_KHR_physical_storage_buffer"] * (base.version < 5)
    name += "+addresses"
    kernel.TARGETS[name] = kernel.Target(name, base.env, base.version, capabilities, extensions)
    return name


# With every narrow type; with none, and no Int64; and with types that buffers cannot hold.
TARGETS = [
    with_addresses("full", UniformAndStorageBuffer8BitAccess=4449, StorageUniform16=4434),
    with_addresses("minimal"),
    with_addresses("no-storage"),
]
# The size of each, in bytes.
ELEMENTS = {
    "i8": 1,
    "f16": 2,
    "f32": 4,
    "i64": 8,
    "f64": 8,
    "complex<f32>": 8,
    "vector<2xi32>": 8,
    "vector<3xf32>": 12,
    "vector<4xf32>": 16,
    "vector<4xi8>": 4,
}
# So many elements fill no whole row of a uniform buffer, and no whole word.
LENGTH = 13


def gather(target, source_space, result_space, source_word, result_word):
    """For each type, invocation i copies element 5i mod LENGTH of a buffer to another."""
    arguments, lines, buffers, job = [], [], [], []
    for n, (element, size) in enumerate(ELEMENTS.items()):
        source = f"memref<{LENGTH}x{element}, {source_space}>"
        result = f"memref<{COUNT}x{element}, {result_space}>"
        arguments += [f"%from{n}: {source}", f"%to{n}: {result}"]
        lines += [
            f"%x{n} = memref.load %from{n}[%j] : {source}",
            f"memref.store %x{n}, %to{n}[%i] : {result}",
        ]
        # No byte is so large that a float would be a NaN, whose bits need not survive.
        buffers.append(random.integers(1, 120, -(-LENGTH * size // 16) * 16, np.uint8))
        buffers.append(np.zeros((COUNT, size), np.uint8))
        job += [source_word.format(2 * n), result_word.format(2 * n + 1)]
    index = f"%j = affine.apply affine_map<(i) -> (i * 5 mod {LENGTH})>(%i)"
    body = "\n".join([index, *lines])
    got = device.run(target, ", ".join(arguments), body, buffers, COUNT, job=" ".join(job))
    for n, (element, size) in enumerate(ELEMENTS.items()):
        rows = buffers[2 * n][: LENGTH * size].reshape(LENGTH, size)
        want = rows[np.arange(COUNT) * 5 % LENGTH]
        device.expect_equal(f"{target}: {element} from {source_space}", got[2 * n + 1], want)


def uniform_views(target):
    """A row of a matrix as a vector that straddles two rows of 16 bytes, and bytes as words."""
    table = random.integers(0, 1000, (4, 6), np.int32)
    raw = random.integers(0, 256, 32, np.uint8)
    row = f"memref<4xi32, strided<[1], offset: ?>, {UNIFORM}>"
    body = f"""
        %c0 = arith.constant 0 : index
        %c4 = arith.constant 4 : index
        %r = arith.remui %i, %c4 : index
        %row = memref.subview %table[%r, 1] [1, 4] [1, 1] : memref<4x6xi32, {UNIFORM}> to {row}
        %four = vector.load %row[%c0] : {row}, vector<4xi32>
        %sum = vector.reduction <add>, %four : vector<4xi32> into i32
        %words = memref.view %raw[%c4][] : memref<32xi8, {UNIFORM}> to memref<7xi32, {UNIFORM}>
        %word = memref.load %words[%r] : memref<7xi32, {UNIFORM}>
        %x = arith.xori %sum, %word : i32
        memref.store %x, %out[%i] : memref<{COUNT}xi32>"""
    arguments = (
        f"%table: memref<4x6xi32, {UNIFORM}>, %raw: memref<32xi8, {UNIFORM}>, "
        f"%out: memref<{COUNT}xi32>"
    )
    buffers = [table, raw, np.zeros(COUNT, np.int32)]
    got = device.run(
        target, arguments, body, buffers, COUNT, job="uniform=in0 uniform=in1 in2:out2"
    )
    r = np.arange(COUNT) % 4
    want = table[r, 1:5].sum(1, np.int32) ^ raw.view(np.int32)[1 + r]
    device.expect_equal(f"{target}: views of uniform buffers", got[2], want)


def atomics(target):
    """An instruction, a loop on a float's bits, and one on part of a word, through views."""
    arguments, lines = [], []
    updates = [("i32", "addi", "%int"), ("f32", "maximumf", "%float"), ("i8", "addi", "%byte")]
    for n, (element, kind, value) in enumerate(updates):
        whole = f"memref<2x4x{element}, {ADDRESS}>"
        row = f"memref<4x{element}, strided<[1], offset: 4>, {ADDRESS}>"
        arguments.append(f"%m{n}: {whole}")
        lines += [
            f"%row{n} = memref.subview %m{n}[1, 0] [1, 4] [1, 1] : {whole} to {row}",
            f"memref.atomic_rmw {kind} {value}, %row{n}[%j] : ({element}, {row}) -> {element}",
        ]
    body = """
        %j = affine.apply affine_map<(i) -> (i mod 4)>(%i)
        %int = arith.index_cast %i : index to i32
        %float = arith.sitofp %int : i32 to f32
        %byte = arith.trunci %int : i32 to i8
        """ + "\n".join(lines)
    buffers = [np.ones((2, 4), dtype) for dtype in (np.int32, np.float32, np.uint8)]
    job = "address=in0:out0 address=in1:out1 address=in2:out2"
    got = device.run(target, ", ".join(arguments), body, buffers, COUNT, job=job)
    terms = np.arange(COUNT).reshape(-1, 4)
    for result, want in zip(got, [1 + terms.sum(0), terms.max(0), (1 + terms.sum(0)) % 256]):
        want = np.stack([np.ones(4, int), want])
        device.expect_equal(f"{target}: atomics on {result.dtype}", result, want)


def overlap(target):
    """%b is %a from its second element on. A barrier orders the two, and a number lies between."""
    array = f"memref<{COUNT}xi32, {ADDRESS}>"
    arguments = (
        f"%out: memref<{COUNT}xi32>, %a: {array}, "
        f"%step: i32 {{spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), PushConstant>}}, "
        f"%b: {array}"
    )
    body = f"""
        %old = memref.load %b[%i] : {array}
        gpu.barrier
        %new = arith.addi %old, %step : i32
        memref.store %new, %a[%i] : {array}
        gpu.barrier
        %next = memref.load %b[%i] : {array}
        memref.store %next, %out[%i] : memref<{COUNT}xi32>"""
    data = random.integers(0, 1000, COUNT + 1, np.int32)
    job = "in0:out0 address=in1:out1 push=07000000 alias=4"
    got = device.run(target, arguments, body, [np.zeros(COUNT, np.int32), data], COUNT, job=job)
    want = np.append(data[1:] + 7, data[-1])
    device.expect_equal(f"{target}: overlapping addresses", got[1], want)
    device.expect_equal(f"{target}: a load after a barrier", got[0], want[1:])


def wide_rows(target):
    """Wide accesses through an address that is aligned only for a scalar, with a dynamic size."""
    array = f"memref<?x4xi32, {ADDRESS}>"
    body = f"""
        %c0 = arith.constant 0 : index
        %rows = memref.dim %a, %c0 : {array}
        %inside = arith.cmpi ult, %i, %rows : index
        scf.if %inside {{
          %x = vector.load %a[%i, %c0] : {array}, vector<4xi32>
          %y = vector.shuffle %x, %x [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
          vector.store %y, %a[%i, %c0] : {array}, vector<4xi32>
        }}"""
    data = np.arange(4 * COUNT + 1, dtype=np.int32)
    arguments = f"%unused: {array}, %a: {array}"
    job = "address=in0:out0 alias=4 binding=2 in1:out1"
    got = device.run(target, arguments, body, [data, np.int32([0, LENGTH])], COUNT, job=job)
    rows = data[1 : 1 + 4 * LENGTH].reshape(-1, 4)
    rows[:] = rows[:, ::-1].copy()
    device.expect_equal(f"{target}: wide accesses through an address", got[0], data)


def stated_alignment(target):
    """An address can be aligned for a vector although its index is not."""
    array = f"memref<{4 * COUNT + 3}xi32, {ADDRESS}>"
    body = f"""
        %at = affine.apply affine_map<(i) -> (4 * i + 3)>(%i)
        %x = vector.load %a[%at] {{alignment = 16}} : {array}, vector<4xi32>
        %y = vector.shuffle %x, %x [3, 2, 1, 0] : vector<4xi32>, vector<4xi32>
        vector.store %y, %a[%at] {{alignment = 16}} : {array}, vector<4xi32>"""
    data = np.arange(4 * COUNT + 4, dtype=np.int32)
    arguments = f"%unused: {array}, %a: {array}"
    got = device.run(target, arguments, body, [data], COUNT, job="address=in0:out0 alias=4")
    want = np.append(data[:4], data[4:].reshape(-1, 4)[:, ::-1])
    device.expect_equal(f"{target}: a stated alignment of an address", got[0], want)


def narrow_rows(target):
    """Wide and scalar accesses to narrow elements, through one address."""
    array = f"memref<{COUNT}x4xi16, {ADDRESS}>"
    body = f"""
        %c0 = arith.constant 0 : index
        %c2 = arith.constant 2 : index
        %x = memref.load %a[%i, %c2] : {array}
        %row = vector.broadcast %x : i16 to vector<4xi16>
        vector.store %row, %a[%i, %c0] : {array}, vector<4xi16>"""
    data = np.arange(4 * COUNT, dtype=np.int16).reshape(-1, 4)
    got = device.run(target, f"%a: {array}", body, [data], COUNT, job="address=in0:out0")
    device.expect_equal(f"{target}: narrow rows at an address", got[0], data[:, [2] * 4])


STORAGE = "#spirv.storage_class<StorageBuffer>"
for target in TARGETS:
    # An address takes no binding, and leaves a gap.
    gather(target, UNIFORM, ADDRESS, "binding={0} uniform=in{0}", "address=in{0}:out{0}")
    gather(target, ADDRESS, STORAGE, "address=in{0}:out{0}", "binding={0} in{0}:out{0}")
for target in TARGETS[:2]:
    uniform_views(target)
    atomics(target)
    overlap(target)
    wide_rows(target)
    narrow_rows(target)
stated_alignment(TARGETS[1])
device.finish()
