"""Runs of any length, alignment and type, mixed with scalars, move the right bytes."""

import random

import numpy as np

import device

TARGETS = ["minimal", "no-storage", "full"]
COUNT = 64
# MLIR type, its bytes, and how many of their bits matter.
ELEMENTS = [
    ("i1", 1, 1), ("i4", 1, 4), ("i8", 1, 8), ("f16", 2, 14), ("bf16", 2, 16), ("i24", 4, 24),
    ("f32", 4, 30), ("i64", 8, 64), ("f64", 8, 62),
]  # fmt: skip
rng, choices = np.random.default_rng(0), random.Random(0)


class Body:
    def __init__(self):
        self.lines = []

    def op(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def index(self, op, value, number):
        constant = self.op(f"arith.constant {number} : index")
        return self.op(f"arith.{op} {value}, {constant} : index")

    def cut(self, start, total):
        """Cuts `total` elements into pieces. Yields their places, lengths and attributes."""
        lengths = choices.choice([[total], [2], [4], [1, 4], [1, 2, 3, 4, 8]])
        wish = choices.choice(["", "", "{tospirv.word_size = 4}", "{tospirv.word_size = 8}"])
        done = 0
        while done < total:
            length = min(choices.choice(lengths), total - done)
            yield self.index("addi", start, done), length, wish
            done += length

    def load(self, memref, whole, t, start, total):
        scalars = []
        for at, length, wish in self.cut(start, total):
            run = self.op(f"vector.load {memref}[{at}] {wish} : {whole}, vector<{length}x{t}>")
            for lane in range(length):
                scalars.append(
                    self.op(f"vector.extract {run}[{lane}] : {t} from vector<{length}x{t}>")
                )
        return scalars

    def store(self, scalars, memref, whole, t, start):
        for at, length, wish in self.cut(start, len(scalars)):
            piece, scalars = ", ".join(scalars[:length]), scalars[length:]
            run = self.op(f"vector.from_elements {piece} : vector<{length}x{t}>")
            self.lines.append(
                f"vector.store {run}, {memref}[{at}] {wish} : {whole}, vector<{length}x{t}>"
            )


def check_moves(target):
    """Reverses the order of the invocations' slabs, through workgroup memory.

    One more element of each buffer follows the slabs, and shares no vector with them.
    """
    body, arguments, buffers, slabs = Body(), [], [], []
    other = body.op(f"arith.subi {body.op(f'arith.constant {COUNT - 1} : index')}, %i : index")
    for n, (t, size, bits) in enumerate(ELEMENTS):
        slab = choices.choice([4, 6, 8, 8, 12])
        length = COUNT * slab + 1
        whole = f"memref<{choices.choice([length, '?'])}x{t}>"
        shared = f"memref<{COUNT * slab}x{t}, #gpu.address_space<workgroup>>"
        arguments += [f"%in{n}: {whole}", f"%out{n}: {whole}"]
        mine, theirs = body.index("muli", "%i", slab), body.index("muli", other, slab)
        memory = body.op(f"memref.alloc() : {shared}")
        body.store(body.load(f"%in{n}", whole, t, mine, slab), memory, shared, t, mine)
        body.lines.append("gpu.barrier")
        body.store(body.load(memory, shared, t, theirs, slab), f"%out{n}", whole, t, mine)
        data = rng.integers(0, 2**bits, length, f"u{size}")
        buffers += [data, ~data]
        slabs.append(slab)
    after = device.run(target, ", ".join(arguments), "\n".join(body.lines), buffers, COUNT)
    for (t, _, _), slab, data, got in zip(ELEMENTS, slabs, buffers[::2], after[1::2], strict=True):
        want = np.append(data[:-1].reshape(-1, slab)[::-1], ~data[-1])
        device.expect_equal(f"{target}: slabs of {slab} {t}", got, want)


def check_neighbors(target):
    """Invocations store the components of one vector apart, and then load it whole."""
    arguments, lines, buffers = [], [], []
    for n, (t, size, bits) in enumerate(ELEMENTS):
        whole, out = f"memref<{COUNT}x{t}>", f"memref<{COUNT}x4x{t}>"
        shared = f"memref<{COUNT}x{t}, #gpu.address_space<workgroup>>"
        arguments += [f"%in{n}: {whole}", f"%out{n}: {out}"]
        lines.append(f"""
            %shared{n} = memref.alloc() : {shared}
            %x{n} = memref.load %in{n}[%i] : {whole}
            memref.store %x{n}, %shared{n}[%i] : {shared}
            gpu.barrier
            %v{n} = vector.load %shared{n}[%first] : {shared}, vector<4x{t}>
            vector.store %v{n}, %out{n}[%i, %c0] : {out}, vector<4x{t}>""")
        buffers += [rng.integers(0, 2**bits, COUNT, f"u{size}"), np.zeros(4 * COUNT, f"u{size}")]
    start = """
        %c0 = arith.constant 0 : index
        %mask = arith.constant -4 : index
        %first = arith.andi %i, %mask : index"""
    after = device.run(target, ", ".join(arguments), start + "".join(lines), buffers, COUNT)
    for (t, _, _), data, got in zip(ELEMENTS, buffers[::2], after[1::2], strict=True):
        want = data.reshape(-1, 4).repeat(4, axis=0).ravel()
        device.expect_equal(f"{target}: neighbors of {t}", got, want)


def random_index(body, depth):
    """Returns an index, and its value in each invocation."""
    if depth == 0:
        factor = choices.choice([1, 2, 4, 8, 12, 16])
        return body.index("muli", "%i", factor), np.arange(COUNT, dtype=np.uint32) * factor
    left, a = random_index(body, depth - 1)
    with_numbers = {
        "addi": np.add, "muli": np.multiply, "divui": np.floor_divide, "remui": np.remainder,
        "shli": np.left_shift, "shrui": np.right_shift, "andi": np.bitwise_and,
    }  # fmt: skip
    if choices.random() < 0.6:
        op, number = choices.choice(list(with_numbers)), choices.choice([1, 2, 3, 4, 8, 12, 24])
        return body.index(op, left, number), with_numbers[op](a, np.uint32(number))
    with_values = {
        "addi": np.add, "subi": np.subtract, "muli": np.multiply, "ori": np.bitwise_or,
        "xori": np.bitwise_xor, "andi": np.bitwise_and, "minui": np.minimum, "maxui": np.maximum,
    }  # fmt: skip
    op, (right, b) = choices.choice(list(with_values)), random_index(body, depth - 1)
    return body.op(f"arith.{op} {left}, {right} : index"), with_values[op](a, b)


def check_alignments():
    """A run that is wrongly taken for aligned reads from the start of its vector."""
    body, rows, size = Body(), 30, 1024
    whole, out = f"memref<{size + 3}xi32>", f"memref<{rows}x{COUNT}x4xi32>"
    zero, want = body.op("arith.constant 0 : index"), []
    for row in range(rows):
        index, values = random_index(body, 1 + row % 3)
        run = body.op(
            f"vector.load %in[{body.index('remui', index, size)}] : {whole}, vector<4xi32>"
        )
        at = body.op(f"arith.constant {row} : index")
        body.lines.append(f"vector.store {run}, %out[{at}, %i, {zero}] : {out}, vector<4xi32>")
        want.append(values[:, None] % size + np.arange(4))
    buffers = [np.arange(size + 3, dtype="i4"), np.zeros((rows, COUNT, 4), "i4")]
    _, got = device.run("minimal", f"%in: {whole}, %out: {out}", "\n".join(body.lines), buffers, 64)
    device.expect_equal("runs at random indices", got, want)


def check_carried():
    """Offsets and views that loops and branches hand on, of which only some stay aligned."""
    whole, view = "memref<4096xi32>", "memref<4xi32, strided<[1], offset: ?>>"
    out, lines, want = "memref<12x64x4xi32>", [], []
    updates = {
        "arith.addi %x{n}, %c4": lambda x, y: x + 4,
        "arith.addi %x{n}, %c2": lambda x, y: x + 2,
        "arith.addi %x{n}, %y{n}": lambda x, y: x + y,
        "arith.shrui %x{n}, %c1": lambda x, y: x >> 1,
        "arith.addi %y{n}, %c0": lambda x, y: y,
        "arith.select %odd, %x{n}, %y{n}": lambda x, y: np.where(np.arange(COUNT) % 2, x, y),
    }
    for n, (text, update) in enumerate(updates.items()):
        lines.append(f"""
            %first{n} = memref.subview %in[%start] [4] [1] : {whole} to {view}
            %r{n}:3 = scf.for %j{n} = %c0 to %c2 step %c1
                iter_args(%x{n} = %start, %y{n} = %c4, %m{n} = %first{n})
                -> (index, index, {view}) {{
              %next{n} = {text.format(n=n)} : index
              %more{n} = arith.addi %y{n}, %c1 : index
              %view{n} = memref.subview %in[%next{n}] [4] [1] : {whole} to {view}
              scf.yield %next{n}, %more{n}, %view{n} : index, index, {view}
            }}
            %a{n} = vector.load %in[%r{n}#0] : {whole}, vector<4xi32>
            %b{n} = vector.load %r{n}#2[%c0] : {view}, vector<4xi32>
            %row_a{n} = arith.constant {2 * n} : index
            %row_b{n} = arith.constant {2 * n + 1} : index
            vector.store %a{n}, %out[%row_a{n}, %i, %c0] : {out}, vector<4xi32>
            vector.store %b{n}, %out[%row_b{n}, %i, %c0] : {out}, vector<4xi32>""")
        last = np.broadcast_to(update(update(4 * np.arange(COUNT), 4), 5), COUNT)
        want += [last[:, None] + np.arange(4)] * 2
    start = "".join(f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 4))
    start += "%start = arith.muli %i, %c4 : index\n%odd = arith.index_cast %i : index to i1"
    buffers = [np.arange(4096, dtype="i4"), np.zeros((12, COUNT, 4), "i4")]
    _, got = device.run(
        "minimal", f"%in: {whole}, %out: {out}", start + "".join(lines), buffers, 64
    )
    device.expect_equal("runs at carried indices", got, want)


def check_edges(target):
    """Transfers that are aligned, but may be cut short or lie outside their array."""
    for size in 130, 128:
        whole = f"memref<{size}xf32>"
        body = f"""
            %c4 = arith.constant 4 : index
            %pad = arith.constant -1.0 : f32
            %at = arith.muli %i, %c4 : index
            %v = vector.transfer_read %in[%at], %pad : {whole}, vector<4xf32>
            vector.transfer_write %v, %padded[%at] : vector<4xf32>, memref<256xf32>
            %square = arith.mulf %v, %v : vector<4xf32>
            vector.transfer_write %square, %in[%at] : vector<4xf32>, {whole}"""
        data = np.arange(size + 8, dtype="f4")
        arguments = f"%in: {whole}, %padded: memref<256xf32>"
        squares, padded = device.run(target, arguments, body, [data, np.zeros(256, "f4")], COUNT)
        device.expect_equal(f"{target}: padding", padded, [*data[:size], *[-1] * (256 - size)])
        device.expect_equal(f"{target}: edge", squares, [*data[:size] ** 2, *data[size:]])


for target in TARGETS:
    check_moves(target)
    check_moves(target)
    check_neighbors(target)
check_edges("minimal")
# The time that the validation layer takes grows much faster than the accesses of a kernel.
for _ in range(5):
    check_alignments()
check_carried()
device.finish()
