"""Launches kernels as docs/kernel-abi.md tells a host to, and compares with numpy."""

import numpy as np

import device

rng = np.random.default_rng(0)
WORKGROUP = "#gpu.address_space<workgroup>"
ONE_GROUP = "blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)"
THREADS = "threads(%i, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1)"


def numbers(*shape, dtype=np.float32):
    return rng.integers(-9, 10, shape).astype(dtype)


def layout(*values):
    return np.array(values, np.int32)


def first_invocation(text):
    return f"""%c0 = arith.constant 0 : index
        %first = arith.cmpi eq, %i, %c0 : index
        scf.if %first {{
          {text}
        }}"""


def check_product(target):
    """Sizes, strides and an offset come from the layout buffer, in the order of the types."""
    a, b, c = numbers(3, 5), numbers(40), numbers(3, 2)
    view = np.lib.stride_tricks.as_strided(b[7:], (5, 2), (4, 4 * 9))
    types = ["memref<?x?xf32>", "memref<?x2xf32, strided<[?, ?], offset: ?>>", "memref<?x2xf32>"]
    got = device.run(
        target,
        f"%a: {types[0]}, %unused: f32, %b: {types[1]}, %c: {types[2]}",
        first_invocation(
            f"linalg.matmul ins(%a, %b : {types[0]}, {types[1]}) outs(%c : {types[2]})"
        ),
        [a, numbers(1), b, c, layout(3, 5, 5, 1, 9, 7, 3)],
        64,
    )
    device.expect_equal(f"product on {target}", got[3], c + a @ view)


def check_sizes(target, name, types, buffers, sizes, extra=()):
    """Asks each memref for its first dynamic size."""
    lines = []
    for n, memref in enumerate(types):
        lines.append(f"""
            %at{n} = arith.constant {n} : index
            %dim{n} = arith.constant {memref[: memref.index("?")].count("x")} : index
            %size{n} = memref.dim %m{n}, %dim{n} : memref<{memref}>
            memref.store %size{n}, %out[%at{n}] : memref<8xindex>""")
    arguments = "".join(f", %m{n}: memref<{memref}>" for n, memref in enumerate(types))
    got = device.run(
        target,
        "%out: memref<8xindex>" + arguments,
        first_invocation("".join(lines)),
        [np.zeros(8, np.int32), *buffers, *extra],
        64,
    )
    device.expect_equal(f"{name} on {target}", got[0][: len(sizes)], sizes)


def check_length_beside_wide_accesses(target):
    """The length is exact although the buffer is no whole number of vectors."""
    m = numbers(70)
    (got,) = device.run(
        target,
        "%m: memref<?xf32>",
        """%c0 = arith.constant 0 : index
        %c4 = arith.constant 4 : index
        %at = arith.muli %i, %c4 : index
        %zero = arith.constant 0.0 : f32
        %v = vector.transfer_read %m[%at], %zero : memref<?xf32>, vector<4xf32>
        %w = arith.negf %v : vector<4xf32>
        vector.transfer_write %w, %m[%at] : vector<4xf32>, memref<?xf32>""",
        [m],
        64,
    )
    device.expect_equal(f"transfers to the end on {target}", got, -m)


def check_chosen_memref(target):
    """A size is needed only after control flow has chosen the memref."""
    a, b, out = numbers(2, 3), numbers(4, 5), np.zeros(64, np.float32)
    matrix = "memref<?x?xf32>"
    got = device.run(
        target,
        f"%a: {matrix}, %b: {matrix}, %out: memref<64xf32>",
        f"""%c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %odd = arith.index_cast %i : index to i1
        %m = arith.select %odd, %a, %b : {matrix}
        %rows = memref.dim %m, %c0 : {matrix}
        %last = arith.subi %rows, %c1 : index
        %x = memref.load %m[%last, %c1] : {matrix}
        memref.store %x, %out[%i] : memref<64xf32>""",
        [a, b, out, layout(2, 3, 4, 5)],
        64,
    )
    device.expect_equal(f"chosen memref on {target}", got[2], np.tile([b[3, 1], a[1, 1]], 32))


def check_owned_memory(target):
    """Arguments that become variables leave gaps among the bindings, and have no open numbers."""
    m, gap = numbers(8, 8), numbers(1)
    tile, own = f"memref<64xf32, {WORKGROUP}>", "memref<1xf32, #gpu.address_space<private>>"
    got = device.run(
        target,
        f"%tile: {tile}, %m: memref<?x?xf32>, %own: {own}",
        f"""%c0 = arith.constant 0 : index
        %c63 = arith.constant 63 : index
        %row, %column = affine.delinearize_index %i into (8, 8) : index, index
        %x = memref.load %m[%row, %column] : memref<?x?xf32>
        memref.store %x, %tile[%i] : {tile}
        memref.store %x, %own[%c0] : {own}
        gpu.barrier
        %other = arith.subi %c63, %i : index
        %theirs = memref.load %tile[%other] : {tile}
        %mine = memref.load %own[%c0] : {own}
        %y = arith.subf %theirs, %mine : f32
        memref.store %y, %m[%row, %column] : memref<?x?xf32>""",
        [gap, m, gap, layout(8, 8)],
        64,
    )
    device.expect_equal(f"owned memory on {target}", got[1], m[::-1, ::-1] - m)


def check_long_vector(target):
    v, out = numbers(2, 3, dtype=np.int16), np.zeros(6, np.int16)
    got = device.run(
        target,
        "%v: vector<2x3xi16>, %out: memref<2x3xi16>",
        first_invocation("vector.store %v, %out[%c0, %c0] : memref<2x3xi16>, vector<2x3xi16>"),
        [v, out],
        64,
    )
    device.expect_equal(f"long vector on {target}", got[1], v.ravel())


def check_outlined(target):
    """What outlining makes arguments of: constants, and two views of the same workgroup memory.
    The bindings of those constants hold garbage, and the block size is left to be computed."""
    m = numbers(64)
    floats, bits = f"memref<?xf32, {WORKGROUP}>", f"memref<64xi32, {WORKGROUP}>"
    got = device.run_outlined(
        target,
        f"""func.func @main(%m: memref<64xf32>) {{
          %c1 = arith.constant 1 : index
          %c16 = arith.constant 16 : index
          %c63 = arith.constant 63 : index
          %n = affine.apply affine_map<()[s] -> (s * 4)>()[%c16]
          %table = arith.constant dense<[0.5, 2.0]> : tensor<2xf32>
          %ones = arith.constant dense<1.0> : vector<4x4xf32>
          %bytes = memref.alloc() : memref<272xi8, {WORKGROUP}>
          %floats = memref.view %bytes[%c16][%n] : memref<272xi8, {WORKGROUP}> to {floats}
          %bits = memref.view %bytes[%c16][] : memref<272xi8, {WORKGROUP}> to {bits}
          %extra = arith.constant 256 : i32
          gpu.launch {ONE_GROUP} {THREADS} dynamic_shared_memory_size %extra {{
            %x = memref.load %m[%i] : memref<64xf32>
            memref.store %x, %floats[%i] : {floats}
            %dynamic = gpu.dynamic_shared_memory : memref<?xi8, {WORKGROUP}>
            %c0 = arith.constant 0 : index
            %more = memref.view %dynamic[%c0][%n] : memref<?xi8, {WORKGROUP}> to {floats}
            %odd = arith.andi %i, %c1 : index
            %scale = tensor.extract %table[%odd] : tensor<2xf32>
            memref.store %scale, %more[%i] : {floats}
            gpu.barrier
            %other = arith.subi %c63, %i : index
            %word = memref.load %bits[%other] : {bits}
            %y = arith.bitcast %word : i32 to f32
            %factor = memref.load %more[%other] : {floats}
            %one = vector.extract %ones[3, 3] : f32 from vector<4x4xf32>
            %z = math.fma %y, %factor, %one : f32
            memref.store %z, %m[%i] : memref<64xf32>
            gpu.terminator
          }}
          memref.dealloc %bytes : memref<272xi8, {WORKGROUP}>
          return
        }}""",
        [m] + [numbers(16)] * 7,
    )
    device.expect_equal(f"outlined on {target}", got[0], (m * np.tile([0.5, 2], 32))[::-1] + 1)


def check_other_values():
    """The host passes other data than the launch does, and the kernel takes the host's."""
    m = numbers(64)
    got = device.run_outlined(
        "minimal",
        f"""func.func @main(%m: memref<64xf32>) {{
          %c1 = arith.constant 1 : index
          %n = arith.constant 64 : index
          %limit = arith.constant 60 : index
          %scale = arith.constant 2.0 : f32
          gpu.launch {ONE_GROUP} {THREADS} {{
            %x = memref.load %m[%i] : memref<64xf32>
            %y = arith.mulf %x, %scale : f32
            %inside = arith.cmpi ult, %i, %limit : index
            scf.if %inside {{
              memref.store %y, %m[%i] : memref<64xf32>
            }}
            gpu.terminator
          }}
          return
        }}""",
        [m, np.float32([3]), layout(10)],
    )
    device.expect_equal("other values than the launch's", got[0], [*m[:10] * 3, *m[10:]])


def check_casts():
    """Workgroup memory that the host, and then the kernel, casts to the default memory space."""
    m, tile, flat = numbers(64), f"memref<64xf32, {WORKGROUP}>", "memref<64xf32>"
    got = device.run_outlined(
        "minimal",
        f"""func.func @main(%m: {flat}) {{
          %c1 = arith.constant 1 : index
          %n = arith.constant 64 : index
          %tile = memref.alloc() : {tile}
          %by_host = memref.memory_space_cast %tile : {tile} to {flat}
          gpu.launch {ONE_GROUP} {THREADS} {{
            %x = memref.load %m[%i] : {flat}
            memref.store %x, %by_host[%i] : {flat}
            gpu.barrier
            %by_kernel = memref.memory_space_cast %tile : {tile} to {flat}
            %other = affine.apply affine_map<(i) -> (63 - i)>(%i)
            %y = memref.load %by_kernel[%other] : {flat}
            memref.store %y, %m[%i] : {flat}
            gpu.terminator
          }}
          return
        }}""",
        [m, numbers(64)],
    )
    device.expect_equal("casts between memory spaces", got[0], m[::-1])


def check_leftovers():
    """What buffer deallocation leaves in a loop, and transfers past the end of a table."""
    row = "memref<4xf32>"
    (got,) = device.run(
        "minimal",
        "%out: memref<64x4xf32>",
        f"""%c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c3 = arith.constant 3 : index
        %true = arith.constant true
        %pad = arith.constant -1.0 : f32
        %table = arith.constant dense<{list(map(float, range(65)))}> : tensor<65xf32>
        %direct = vector.transfer_read %table[%i], %pad : tensor<65xf32>, vector<4xf32>
        %left = affine.apply affine_map<(i) -> (65 - i)>(%i)
        %rest = tensor.extract_slice %table[%i] [%left] [1] : tensor<65xf32> to tensor<?xf32>
        %sliced = vector.transfer_read %rest[%c0], %pad : tensor<?xf32>, vector<4xf32>
        %v = arith.addf %direct, %sliced : vector<4xf32>
        %own = memref.alloc() : {row}
        vector.store %v, %own[%c0] : {row}, vector<4xf32>
        %copy = bufferization.clone %own : {row} to {row}
        %last, %owned = scf.for %j = %c0 to %c3 step %c1 iter_args(%m = %copy, %flag = %true)
            -> ({row}, i1) {{
          linalg.add ins(%m, %own : {row}, {row}) outs(%m : {row})
          %base:4 = memref.extract_strided_metadata %m : {row} -> memref<f32>, index, index, index
          %kept = bufferization.dealloc (%base#0 : memref<f32>) if (%flag) retain (%m : {row})
          scf.yield %m, %kept : {row}, i1
        }}
        %sum = vector.load %last[%c0] : {row}, vector<4xf32>
        vector.store %sum, %out[%i, %c0] : memref<64x4xf32>, vector<4xf32>
        bufferization.dealloc (%own, %last : {row}, {row}) if (%true, %owned)""",
        [np.zeros((64, 4), np.float32)],
        64,
    )
    places = np.arange(64)[:, None] + np.arange(4)
    device.expect_equal("clones and tables", got, 8 * np.where(places < 65, places, -1))


check_other_values()
check_casts()
check_leftovers()
for target in ("minimal", "full"):
    check_product(target)
    check_sizes(
        target,
        "lengths",
        ["?xf32", "3x?xi64", "?x2xvector<3xf32>"],
        [numbers(7), numbers(3, 5, dtype=np.int64), numbers(11, 2, 3)],
        [7, 5, 11],
    )
    # One narrow memref is enough for all sizes to come from the layout buffer.
    check_sizes(
        target,
        "narrow elements",
        ["?xi8", "?xf32", "?xf16"],
        [numbers(5, dtype=np.int8), numbers(9), numbers(3, dtype=np.float16)],
        [5, 0, 3],
        [layout(5, 0, 3)],
    )
    check_length_beside_wide_accesses(target)
    check_chosen_memref(target)
    check_owned_memory(target)
    check_long_vector(target)
    check_outlined(target)
device.finish()
