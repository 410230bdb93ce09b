"""`tospirv.scan` beside numpy, under the strategies of a CPU and of GPUs.

Most cases compose affine maps of integers. That merge is exact, has two operands, and is not
commutative, so any state that is lost, repeated or out of order shows. TOSPIRV_ALL_SCANS=1 adds
more element types, and random cases.
"""

import dataclasses
import os
import pathlib
import random
from collections.abc import Callable

import numpy as np

from runs import Bundle, describe, error_of, write_target

ALL = bool(os.environ.get("TOSPIRV_ALL_SCANS"))
RNG = np.random.default_rng(0)
ELEMENTS = {"i1": np.bool_, "complex<f32>": np.complex64}
ELEMENTS |= {f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)}
ELEMENTS |= {f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)}

OWN, GPU = describe("own.json"), describe("gpu.json", device_kind="gpu", compute_units=8)
MINIMAL, PORTABLE = "--target=vulkan-minimal", "--target=vulkan-portable"


@dataclasses.dataclass
class Merge:
    """`body` makes `%r0`... of the states `%a0`... and `%b0`..., as `function` does."""

    types: list[str]
    body: str
    function: Callable
    make: Callable


def compose(type_="i32"):
    def make(shape):
        # Odd factors never wrap around to 0.
        return [2 * RNG.integers(-9, 9, shape) + 1, RNG.integers(-99, 99, shape)]

    body = f"""%r0 = arith.muli %a0, %b0 : {type_}
        %scaled = arith.muli %a1, %b0 : {type_}
        %r1 = arith.addi %scaled, %b1 : {type_}"""
    return Merge([type_] * 2, body, lambda a, b: [a[0] * b[0], a[1] * b[0] + b[1]], make)


def single(op, type_, function, values):
    def make(shape):
        return [RNG.choice(values, shape)]

    return Merge([type_], f"%r0 = {op} %a0, %b0 : {type_}", lambda a, b: [function(*a, *b)], make)


def running_maximum():
    """Also gives where it is. As in PyTorch's cummax, NaN is greatest and the later of two wins."""

    def function(a, b):
        wins = (b[0] >= a[0]) | np.isnan(b[0])
        return [np.where(wins, later, earlier) for earlier, later in zip(a, b)]

    def make(shape):
        values = np.where(RNG.random(shape) < 1e-3, np.nan, RNG.integers(-500, 500, shape))
        return [values, np.arange(values.size).reshape(shape) << 20]

    body = """%greater = arith.cmpf oge, %b0, %a0 : f32
        %nan = arith.cmpf uno, %b0, %b0 : f32
        %wins = arith.ori %greater, %nan : i1
        %r0 = arith.select %wins, %b0, %a0 : f32
        %r1 = arith.select %wins, %b1, %a1 : i64"""
    return Merge(["f32", "i64"], body, function, make)


@dataclasses.dataclass
class Case:
    shape: tuple[int, ...]
    dim: int = -1
    flags: str = ""  # Those of the op, and "from"
    dynamic: tuple[int, ...] = ()
    strategy: str = ""
    merge: Merge = dataclasses.field(default_factory=compose)

    def __post_init__(self):
        self.dim %= len(self.shape)
        self.has_inits = "from" in self.flags or "exclusive" in self.flags

    def types(self, without=None):
        sizes = ["?" if dim in self.dynamic else size for dim, size in enumerate(self.shape)]
        text = "".join(f"{size}x" for dim, size in enumerate(sizes) if dim != without)
        return [f"tensor<{text}{type_}>" for type_ in self.merge.types]

    def text(self):
        def list_(prefix, types=None):
            return ", ".join(
                f"%{prefix}{n}" + (f": {types[n]}" if types else "") for n in range(len(elements))
            )

        elements, types, rows = self.merge.types, self.types(), self.types(without=self.dim)
        arguments = list_("x", types) + (", " + list_("z", rows) if self.has_inits else "")
        inits = f"from({list_('z')} : {', '.join(rows)})" if self.has_inits else ""
        strategy = f"{{tospirv.strategy = #tospirv.scanning<{self.strategy}>}}"
        return f"""func.func @main({arguments}) -> ({", ".join(types)}) {{
          {list_("y")} = tospirv.scan {self.flags.replace("from", "")} {list_("x")} {inits}
              dimension = {self.dim} {strategy if self.strategy else ""} : {", ".join(types)} {{
          ^bb0({list_("a", elements)}, {list_("b", elements)}):
            {self.merge.body}
            tospirv.yield {list_("r")} : {", ".join(elements)}
          }}
          return {list_("y")} : {", ".join(types)}
        }}"""

    def make(self, shape):
        pairs = zip(self.merge.make(shape), self.merge.types)
        return [np.asarray(array).astype(ELEMENTS[type_]) for array, type_ in pairs]

    def expect(self, inputs, inits):
        step = -1 if "reverse" in self.flags else 1
        rows = [np.moveaxis(x, self.dim, 0)[::step].copy() for x in inputs]
        if inits:
            rows = [np.concatenate([z[None], x]) for z, x in zip(inits, rows)]

        def update(earlier, later):
            merged = self.merge.function([x[earlier] for x in rows], [x[later] for x in rows])
            for x, new in zip(rows, merged):
                x[later] = new

        length = len(rows[0])
        if "sequential" in self.flags:
            for n in range(1, length):
                update(slice(n - 1, n), slice(n, n + 1))
        else:
            for power in range(length.bit_length()):
                update(slice(None, -(2**power)), slice(2**power, None))
        if inits:
            rows = [x[:-1] if "exclusive" in self.flags else x[1:] for x in rows]
        return [np.moveaxis(x[::step], 0, self.dim) for x in rows]

    def run(self, *flags, shapes=()):
        """Checks the case, also at other `shapes`. Returns the launches of the first call."""
        print(self.shape, self.dim, self.flags, self.dynamic, self.strategy, flags, flush=True)
        bundle = Bundle("bundle", self.text(), *flags)
        for shape in [*shapes, self.shape]:
            inputs = self.make(shape)
            inits = self.make(shape[: self.dim] + shape[self.dim + 1 :]) if self.has_inits else []
            with np.errstate(all="ignore"):
                wanted = self.expect(inputs, inits)
            bundle.check("main", inputs + inits, wanted, tolerance=0)
            if self.merge.types[0][0] == "f":
                signs = np.signbit(np.load("out0.npy")) == np.signbit(wanted[0])
                assert np.all(signs | np.isnan(wanted[0])), "a zero has the wrong sign"
        return bundle, inputs + inits


def test_chosen_strategies():
    for target in [OWN, GPU] if ALL else [GPU]:
        bundle, inputs = Case((1_000_003 if ALL else 100_003,), flags="reverse").run(target)
        assert bundle.count_launches("main", inputs) == 3
    shapes = [(0, 5), (3, 0), (1, 1), (700, 3), (2, 8193)]
    Case((1, 70001), flags="exclusive", dynamic=(0, 1)).run(MINIMAL, shapes=shapes)
    Case((2, 1100, 12), 1, "from").run(OWN)
    Case((37, 12), merge=running_maximum()).run(PORTABLE)
    Case((4, 0, 3), 1).run(GPU)


def test_forced_strategies():
    # Several steps, of which the last is ragged, and a last workgroup that is not full.
    team = "invocations = 128, team = 64, tile = 4, rounds = 2"
    Case((3, 1300), flags="reverse from", strategy=team).run(GPU)
    Case((1001,), strategy="invocations = 128, team = 128, tile = 3").run(MINIMAL)
    across = "invocations = 32, team = 8, width = 2, stride = 2"
    Case((3, 21, 6), 1, "exclusive", (1,), across).run(GPU)


def test_order():
    """A sequential scan rounds as the program does, and may be any fold."""
    halves = single("arith.addf", "f16", np.add, [0.3, 1.0, 7.1])
    Case((2, 3001), flags="sequential", merge=halves).run(GPU)
    # No identity is merged in: +0 would change the sign of the sum.
    Case((2, 9000), merge=single("arith.addf", "f32", np.add, [-0.0])).run(GPU)


FUSED = """
func.func private @sums(%x: tensor<?xi32>, %modulus: i32) -> tensor<?xi32> {
  %squares = arith.muli %x, %x : tensor<?xi32>
  %sums = tospirv.scan %squares dimension = 0 : tensor<?xi32> {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    %r = arith.OP %sum, %modulus : i32
    tospirv.yield %r : i32
  }
  %result = arith.xori %sums, %x : tensor<?xi32>
  return %result : tensor<?xi32>
}
func.func @main(%x: tensor<?xi32>, %modulus: i32, %count: index) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %count step %c1 iter_args(%t = %x) -> tensor<?xi32> {
    %next = func.call @sums(%t, %modulus) : (tensor<?xi32>, i32) -> tensor<?xi32>
    scf.yield %next : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}"""


def test_fusion_and_faults():
    """In a loop of the host, with a producer, a consumer and a value from outside."""
    x = RNG.integers(0, 99, 20000, np.int32)
    for op, operand, modulus, launches in ("andi", 255, 256, 3), ("remui", 251, 251, 1):
        wanted = x
        for _ in range(2):
            sums = np.cumsum(wanted * wanted) % modulus
            sums[0] = wanted[0] ** 2
            wanted = sums.astype(np.int32) ^ wanted
        bundle = Bundle("fused", FUSED.replace("OP", op), OWN)
        bundle.check("main", [x, np.int32(operand), np.int64(2)], [wanted])
        assert len(bundle.kernels) == launches, bundle.kernels
    inputs = [x, np.int32(0), np.int64(1)]
    assert "arith.remui: division by zero" in error_of(bundle.command("main", inputs))
    # A row of one element merges nothing.
    bundle.check("main", [x[:1], *inputs[1:]], [x[:1] ** 2 ^ x[:1]])


def test_sizes_that_differ():
    case = Case((2, 3), flags="from", dynamic=(0, 1))
    bundle, x, z = Bundle("sizes", case.text()), case.make((2, 3)), case.make((2,))
    message = error_of(bundle.command("main", [x[0], x[1][:, :2], *z]))
    assert "tospirv.scan: the inputs differ in dimension 1" in message, message
    message = error_of(bundle.command("main", [*x, z[0], z[1][:1]]))
    assert "the inputs and their initial states differ in dimension 0" in message, message


def test_loops():
    """Loops that insert single elements are a kernel each, whatever their length."""
    path = pathlib.Path(__file__).parents[1] / "programs/correctness/tensor_element_loops.mlir"
    bundle = Bundle("loops", path.read_text())
    inputs = [np.ones((6, 50), np.float32), np.ones(200, np.int32)]
    assert bundle.count_launches("main", inputs) <= 5
    inputs[1][77] = 16
    assert "the index is out of bounds in dimension 0" in error_of(bundle.command("main", inputs))


def test_elements():
    specials = [-np.inf, np.inf, -0.0, 0.0, 1.0, np.nan, *range(-500, 0)]
    merges = [
        *map(compose, ["i8", "i16", "i64"]),
        running_maximum(),
        single("arith.xori", "i1", np.logical_xor, [0, 1]),
        single("arith.maxnumf", "f16", np.fmax, [np.nan, -np.inf, *range(1, 2000)]),
        single("arith.addf", "f32", np.add, specials),
        single("arith.addf", "f64", np.add, [2.0**-20, 3, -(2.0**12)]),
        single("complex.add", "complex<f32>", np.add, [1 + 2j, -3 + 1j]),
    ]
    for merge in merges:
        for target in OWN, GPU, MINIMAL:
            Case((2, 9008), merge=merge).run(target)
        Case((50, 16), 0, "exclusive", merge=merge).run(GPU)


def test_limits():
    """Arrays beyond a binding, and rows beyond a driver's limit on loops."""
    Case((90000, 3), 0).run(GPU)
    # Debian's lavapipe has 32 bindings, and its validation layer needs two for its bounds checks.
    limits = {"storage_buffer_range": 1 << 20, "storage_buffers": 30}
    small = f"--target={write_target('small.json', **limits)}"
    Case((700_000,)).run(small)
    Case((700, 1000), dynamic=(0, 1)).run(small)
    for flags in [MINIMAL], [MINIMAL, "--generic-strategy"]:
        Case((1500, 64), 0).run(*flags)
        Case((3_000_000,), dynamic=(0,)).run(*flags)


def test_random():
    draw = random.Random(0)
    for _ in range(int(os.environ["TOSPIRV_ALL_SCANS"]) * 40):
        shape = [draw.choice([1, 2, 3, 4, 8, 17, 40]) for _ in range(draw.randint(1, 3))]
        dim = draw.randrange(len(shape))
        shape[dim] = draw.choice([1, 2, 7, 64, 100, 513, 1024, 9001, 16384])
        flags = " ".join(f for f in ["exclusive", "reverse", "from"] if draw.random() < 0.3)
        dynamic = tuple(n for n in range(len(shape)) if draw.random() < 0.25)
        case = Case(tuple(shape), dim, flags, dynamic)
        if draw.random() < 0.4:
            team = 2 ** draw.randint(0, 6)
            stride, rounds = draw.choice([1, 2]), draw.randint(1, 3)
            case.strategy = f"invocations = 128, team = {team}, stride = {stride}, "
            case.strategy += f"tile = {draw.choice([1, 3, 4])}, rounds = {rounds}"
        case.run(draw.choice([OWN, GPU, GPU, MINIMAL]), f"--strategy-rank={draw.choice([0, 0, 3])}")


if __name__ == "__main__":
    test_chosen_strategies()
    test_forced_strategies()
    test_order()
    test_fusion_and_faults()
    test_sizes_that_differ()
    test_loops()
    if ALL:
        test_elements()
        test_limits()
        test_random()
