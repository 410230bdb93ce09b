"""A dialect's aggregate types keep their members through control flow and every kind of memory.

The dialect is that of test/lit/Plugins/RecordPlugin.cpp. The offsets here are written out by hand,
from the rules in docs/dialect-types.md.
"""

import itertools
import re
from string import Template

import numpy as np

import device

COUNT = device.WORKGROUP
BYTES = {"i1": 1, "i8": 1, "f16": 2, "bf16": 2, "i16": 2, "i64": 8, "f64": 8}
rng = np.random.default_rng(0)


class Record:
    def __init__(self, form, *members, at=""):
        self.members = members
        self.text = f'!record.of<"{form}", tuple<{", ".join(map(str, members))}>{at}>'

    def __str__(self):
        return self.text


def struct(*members, at=""):
    return Record("struct", *members, at=at)


# The type, its size, and the offset of each scalar in it.
CASES = [
    (struct("f32", "f32"), 8, [0, 4]),
    (struct("f16", "f16", "f16"), 6, [0, 2, 4]),
    (struct("i8", "i64", "bf16", "i1"), 24, [0, 8, 16, 18]),
    (struct("f16", "i8"), 4, [0, 2]),
    (struct("index", struct("i8", "f64"), struct("f32", "i32")), 32, [0, 8, 16, 24, 28]),
    (struct("vector<2x3xf32>", "vector<3xf16>", "i16"), 32, [*range(0, 24, 4), 24, 26, 28, 30]),
    (struct("i32", "vector<2xf32>", at=" at 20, 8"), 24, [20, 8, 12]),
    (Record("array", *[struct("f16", "i8")] * 2, at=" at 6"), 12, [0, 2, 6, 8]),
    (Record("array", struct("vector<4xf32>", "f32"), at=" at 32"), 32, [0, 4, 8, 12, 16]),
    (Record("vector", "f16", "f16", "f16"), 6, [0, 2, 4]),
    (Record("values", "f32", struct("i32", "f32")), 12, [0, 4, 8]),
    (Record("values", Record("values", "i64", "f16"), Record("values"), "i8"), 16, [0, 8, 10]),
    (Record("unknown", "index", "f32"), 8, [0, 4]),
    (Record("unknown", "index", struct("f16", "f16"), struct("f32")), 12, [0, 4, 6, 8]),
]

HELPERS = Template("""
  memref.global "private" @own$n : memref<2x$T, #spirv.storage_class<Private>> = uninitialized
  func.func @swap$n(%a: $T, %b: $T) -> ($T, $T) {
    return %b, %a : $T, $T
  }
  func.func @choose$n(%first: i1, %a: $T, %b: $T) -> $T {
    %nothing = ub.poison : $T
    cf.cond_br %first, ^end(%a : $T), ^other(%nothing : $T)
  ^other(%unused: $T):
    cf.br ^end(%b : $T)
  ^end(%chosen: $T):
    return %chosen : $T
  }""")

# `expected_sources` follows these steps.
COURSE = Template("""
  %b$n = memref.load %in$n[%mirror] : memref<64x$T>
  %s$n = arith.select %odd, %made$n, %b$n : $T
  %t$n = arith.select %odd, %b$n, %made$n : $T
  %f$n:2 = scf.for %j = %c0 to %turns step %c1 iter_args(%p = %s$n, %q = %t$n) -> ($T, $T) {
    %r:2 = func.call @swap$n(%p, %q) : ($T, $T) -> ($T, $T)
    scf.yield %r#0, %r#1 : $T, $T
  }
  %w$n:3 = scf.while (%go = %low, %p = %f$n#0, %q = %f$n#1) : (i1, $T, $T) -> (i1, $T, $T) {
    scf.condition(%go) %false, %p, %q : i1, $T, $T
  } do {
  ^bb0(%go: i1, %p: $T, %q: $T):
    scf.yield %go, %q, %p : i1, $T, $T
  }
  %c${n}_ = scf.if %fifth -> $T {
    %r = func.call @choose$n(%odd, %w$n#2, %w$n#1) : (i1, $T, $T) -> $T
    scf.yield %r : $T
  } else {
    scf.yield %w$n#1 : $T
  }
  %shared$n = memref.alloc() : memref<64x$T, #gpu.address_space<workgroup>>
  memref.store %c${n}_, %shared$n[%i] : memref<64x$T, #gpu.address_space<workgroup>>
  gpu.barrier
  %d$n = memref.load %shared$n[%next] : memref<64x$T, #gpu.address_space<workgroup>>
  %own$n = memref.get_global @own$n : memref<2x$T, #spirv.storage_class<Private>>
  memref.store %d$n, %own$n[%parity] : memref<2x$T, #spirv.storage_class<Private>>
  memref.store %b$n, %own$n[%other] : memref<2x$T, #spirv.storage_class<Private>>
  %stack$n = memref.alloca() : memref<2x$T>
  memref.copy %own$n, %stack$n : memref<2x$T, #spirv.storage_class<Private>> to memref<2x$T>
  %e$n = memref.load %stack$n[%parity] : memref<2x$T>
  %square$n = memref.expand_shape %out$n [[0, 1]] output_shape [32, 2]
      : memref<64x$T> into memref<32x2x$T>
  %row$n = memref.subview %square$n[%half, 0] [1, 2] [1, 1]
      : memref<32x2x$T> to memref<2x$T, strided<[1], offset: ?>>
  memref.store %e$n, %row$n[%parity] : memref<2x$T, strided<[1], offset: ?>>""")

START = """
  %false = arith.constant false
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c20 = arith.constant 20 : index
  %c63 = arith.constant 63 : index
  %mirror = arith.subi %c63, %i : index
  %parity = arith.andi %i, %c1 : index
  %other = arith.xori %parity, %c1 : index
  %half = arith.shrui %i, %c1 : index
  %odd = arith.cmpi eq, %parity, %c1 : index
  %turns = arith.remui %i, %c3 : index
  %low = arith.cmpi ult, %i, %c20 : index
  %fifths = arith.remui %i, %c5 : index
  %fifth = arith.cmpi eq, %fifths, %c0 : index
  %after = arith.addi %i, %c1 : index
  %next = arith.andi %after, %c63 : index"""


def expected_sources():
    """Returns which element of the input each element of the output is."""
    i = np.arange(COUNT)
    odd = i % 2 == 1
    swapped = ~odd ^ (i % 3 == 1) ^ (i < 20) ^ ((i % 5 == 0) & odd)
    return np.roll(np.where(swapped, 63 - i, i), -1)


class Body:
    """Builds ops that take records apart, and that store each scalar's low bits in %words."""

    def __init__(self):
        self.lines, self.names, self.scalars = [START], itertools.count(), []

    def add(self, op):
        name = f"%v{next(self.names)}"
        self.lines.append(f"{name} = {op}")
        return name

    def show(self, value, t):
        bits = "i32" if t == "index" else "i" + re.sub(r"\D", "", t)
        if t == "index":
            value = self.add(f"arith.index_cast {value} : index to i32")
        elif t != bits:
            value = self.add(f"arith.bitcast {value} : {t} to {bits}")
        if bits != "i32":
            cast = "trunci" if bits == "i64" else "extui"
            value = self.add(f"arith.{cast} {value} : {bits} to i32")
        row = self.add(f"arith.constant {len(self.scalars)} : index")
        self.lines.append(f"memref.store {value}, %words[{row}, %i] : memref<?x64xi32>")
        self.scalars.append(t)

    def remake(self, value, t):
        """Shows each scalar of `value`, and returns a value that is put together again."""
        if isinstance(t, Record):
            members = [
                self.remake(self.add(f"record.get {value} {{at = {n}}} : ({t}) -> {each}"), each)
                for n, each in enumerate(t.members)
            ]
            types = ", ".join(map(str, t.members))
            return self.add(f"record.make {', '.join(members)} : ({types}) -> {t}")
        if not t.startswith("vector"):
            self.show(value, t)
            return value
        *shape, scalar = t[len("vector<") : -1].split("x")
        for position in np.ndindex(*map(int, shape)):
            at = ", ".join(map(str, position))
            self.show(self.add(f"vector.extract {value}[{at}] : {scalar} from {t}"), scalar)
        return value


def check_moves(target, cases):
    body, arguments, helpers, buffers, words = Body(), [], [], [], []
    for n, (t, size, offsets) in enumerate(cases):
        arguments += [f"%in{n}: memref<64x{t}>", f"%out{n}: memref<64x{t}>"]
        helpers.append(HELPERS.substitute(n=n, T=t))
        first = len(body.scalars)
        made = body.remake(body.add(f"memref.load %in{n}[%i] : memref<64x{t}>"), t)
        body.lines.append(COURSE.substitute(n=n, T=t).replace(f"%made{n}", made))

        data = np.zeros((COUNT, size), np.uint8)
        for scalar, offset in zip(body.scalars[first:], offsets, strict=True):
            width = BYTES.get(scalar, 4)
            # A float without the top bit of its exponent is finite.
            bits = rng.integers(0, 2 if scalar == "i1" else 2 ** (8 * width), COUNT, f"u{width}")
            if "f" in scalar:
                bits &= ~np.array(1 << (8 * width - 2), bits.dtype)
            data[:, offset : offset + width] = bits.view(np.uint8).reshape(COUNT, width)
            words.append(bits.astype(np.uint32))
        buffers += [data, ~data]

    words = np.array(words)
    *after, shown = device.run(
        target,
        ", ".join([*arguments, "%words: memref<?x64xi32>"]),
        "\n".join(body.lines),
        [*buffers, ~words],
        COUNT,
        top="".join(helpers),
    )
    device.expect_equal(f"{target}: the members", shown, words)
    for (t, _, _), data, got in zip(cases, buffers[::2], after[1::2], strict=True):
        device.expect_equal(f"{target}: moving {t}", got, data[expected_sources()])


def check_patterns(target):
    """Patterns may compute with arith ops, make constants, and reach into nested members.

    The loads and stores here are those of another dialect.
    """
    pair, lanes = struct("f16", "f16"), Record("vector", "f16", "f16")
    deep = struct("i8", struct("f32", "f32"), lanes, pair)
    inside = f"(f16, {deep}) -> {deep}"
    body = f"""
      %c12 = arith.constant 12 : index
      %pairs = memref.view %bytes[%c12][] : memref<268xi8> to memref<64x{pair}>
      %p = access.load %pairs, %i : (memref<64x{pair}>, index) -> {pair}
      %x = record.get %p {{at = 0}} : ({pair}) -> f16
      %y = record.get %p {{at = 1}} : ({pair}) -> f16
      %wide = arith.extf %y : f16 to f32
      %zero = record.zero : () -> {pair}
      %d0 = ub.poison : {deep}
      %d1 = record.put %zero, %d0 {{path = array<i32: 3>}} : ({pair}, {deep}) -> {deep}
      %d2 = record.put %x, %d1 {{path = array<i32: 3, 1>}} : {inside}
      %d3 = record.put %x, %d2 {{path = array<i32: 2, 1>}} : {inside}
      %d4 = record.put %wide, %d3 {{path = array<i32: 1, 1>}} : (f32, {deep}) -> {deep}
      %lane = record.pick %d4 {{path = array<i32: 2, 1>}} : ({deep}) -> f16
      %float = record.pick %d4 {{path = array<i32: 1, 1>}} : ({deep}) -> f32
      %zero_x = record.pick %d4 {{path = array<i32: 3>}} : ({deep}) -> {pair}
      %narrow = arith.truncf %float : f32 to f16
      %y_x = record.make %narrow, %lane : (f16, f16) -> {pair}
      %sum = record.add %p, %y_x : ({pair}, {pair}) -> {pair}
      %total = record.add %sum, %zero_x : ({pair}, {pair}) -> {pair}
      access.store %pairs, %i, %total : (memref<64x{pair}>, index, {pair}) -> ()"""
    data = rng.uniform(1, 100, (3 + COUNT, 2)).astype(np.float16)
    [got] = device.run(target, "%bytes: memref<268xi8>", body, [data], COUNT)
    x, y = data[3:].T
    device.expect_equal(f"{target}: patterns", got[3:], np.stack([x + y, y + x + x], 1))


def check_signedness(target):
    """Members may be signed or unsigned, though no arith op takes those."""
    memory = f"memref<64x{struct('si16', 'ui8', 'ui64')}>"
    body = f"""
      %x = memref.load %in[%i] : {memory}
      memref.store %x, %out[%i] : {memory}"""
    data = rng.integers(0, 256, (COUNT, 16), np.uint8)
    _, got = device.run(target, f"%in: {memory}, %out: {memory}", body, [data, ~data], COUNT)
    want = data.copy()
    want[:, 3:8] = 0  # The padding.
    device.expect_equal(f"{target}: signedness", got, want)


device.load_plugins("RecordPlugin", "AccessPlugin")
for name in "minimal", "full":
    # Under the validation layer, one kernel with all cases can take a minute to compile.
    for first in range(0, len(CASES), 2):
        check_moves(name, CASES[first : first + 2])
    check_patterns(name)
    check_signedness(name)
device.finish()
