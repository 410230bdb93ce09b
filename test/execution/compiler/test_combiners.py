"""Reductions with several accumulators beside numpy, however their rows are divided."""

import collections

import numpy as np

from runs import Bundle, describe, dump_target, error_of

DEVICE, MINIMAL = describe("device.json"), "--target=vulkan-minimal"
random = np.random.default_rng(0)
np.seterr(all="ignore")

# A reduction of each row. In `body`, %x is an element, %i its column, and %s0, %s1 and so on are
# the accumulators, which start as `inits`. `data` makes an input and `expect` the results.
Reduction = collections.namedtuple("Reduction", "element inits body data expect")
NEGATIVE_INFINITY = "0xFF800000 : f32"


def reals(rows, columns):
    return random.normal(3, 1, (rows, columns)).astype(np.float32)


def ties(rows, columns):
    """The largest value is in a row several times, and in the last two rows it is infinite."""
    x = random.integers(-columns // 4, 0, (rows, columns)).astype(np.float32)
    x[-2] = -np.inf
    x[-1, [columns // 2, -1]] = np.inf
    return x


def with_nans(rows, columns):
    x = ties(rows, columns)
    x[0, [0, columns // 3]] = np.nan
    return x


def poisoned(rows, columns):
    x = reals(rows, columns)
    x[-1, columns // 2] = np.nan
    return x


def masked(rows, columns):
    x = poisoned(rows, columns)
    x[0, : columns // 2] = -np.inf
    return x


def words(rows, columns):
    return random.integers(-(2**31), 2**31, (rows, columns), np.int32) | 1


def argmax_body(then):
    """A NaN beats any number, and the lower index wins a tie, so the order does not matter."""
    return f"""
    %r:2 = tospirv.combine (%s0, %s1), (%x, %i) : f32, i32
        identity [{NEGATIVE_INFINITY}, 2147483647 : i32] {{
    ^bb0(%a: f32, %a_at: i32, %b: f32, %b_at: i32):
      %max = arith.maximumf %a, %b : f32
      %a_nan = arith.cmpf uno, %a, %a : f32
      %b_nan = arith.cmpf uno, %b, %b : f32
      %a_max = arith.cmpf oeq, %a, %max : f32
      %b_max = arith.cmpf oeq, %b, %max : f32
      %a_wins = arith.ori %a_nan, %a_max : i1
      %b_wins = arith.ori %b_nan, %b_max : i1
      %first = arith.minsi %a_at, %b_at : i32
      %a_or_first = arith.select %b_wins, %first, %a_at : i32
      %at = arith.select %a_wins, %a_or_first, %b_at : i32
      tospirv.yield %max, %at : f32, i32
    }}
    {then}"""


WELFORD = """
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32
    %r:3 = tospirv.combine (%s0, %s1, %s2), (%one, %x, %zero) : f32, f32, f32
        identity [0.0 : f32, 0.0 : f32, 0.0 : f32] {
    ^bb0(%a_count: f32, %a_mean: f32, %a_squares: f32,
         %b_count: f32, %b_mean: f32, %b_squares: f32):
      %least = arith.constant 1.0 : f32
      %count = arith.addf %a_count, %b_count : f32
      %divisor = arith.maximumf %count, %least : f32
      %share = arith.divf %b_count, %divisor : f32
      %delta = arith.subf %b_mean, %a_mean : f32
      %step = arith.mulf %delta, %share : f32
      %mean = arith.addf %a_mean, %step : f32
      %weighted = arith.mulf %delta, %a_count : f32
      %between = arith.mulf %weighted, %step : f32
      %within = arith.addf %a_squares, %b_squares : f32
      %squares = arith.addf %within, %between : f32
      tospirv.yield %count, %mean, %squares : f32, f32, f32
    }
    linalg.yield %r#0, %r#1, %r#2 : f32, f32, f32"""

# The maximum starts as the lowest finite float, because the difference of two infinities is NaN.
LOWEST = "0xFF7FFFFF : f32"
SOFTMAX = f"""
    %one = arith.constant 1.0 : f32
    %r:2 = tospirv.combine (%s0, %s1), (%x, %one) : f32, f32 identity [{LOWEST}, 0.0 : f32] {{
    ^bb0(%a: f32, %a_sum: f32, %b: f32, %b_sum: f32):
      %max = arith.maximumf %a, %b : f32
      %a_drop = arith.subf %a, %max : f32
      %b_drop = arith.subf %b, %max : f32
      %a_scale = math.exp %a_drop : f32
      %b_scale = math.exp %b_drop : f32
      %a_part = arith.mulf %a_sum, %a_scale : f32
      %b_part = arith.mulf %b_sum, %b_scale : f32
      %sum = arith.addf %a_part, %b_part : f32
      tospirv.yield %max, %sum : f32, f32
    }}
    linalg.yield %r#0, %r#1 : f32, f32"""

# Composes the functions h -> h * x + i. With odd factors, any change of order shows.
COMPOSE = """
    %r:2 = tospirv.combine ordered (%s0, %s1), (%x, %i) : i32, i32 identity [1 : i32, 0 : i32] {
    ^bb0(%a: i32, %a_term: i32, %b: i32, %b_term: i32):
      %factor = arith.muli %a, %b : i32
      %scaled = arith.muli %a_term, %b : i32
      %term = arith.addi %scaled, %b_term : i32
      tospirv.yield %factor, %term : i32, i32
    }
    linalg.yield %r#0, %r#1 : i32, i32"""


def compose(x):
    factor, term = np.full(len(x), 3, np.int32), np.full(len(x), 5, np.int32)
    for i, column in enumerate(x.T):
        factor, term = factor * column, term * column + np.int32(i)
    return [factor, term]


def moments(x):
    return [np.full(len(x), x.shape[1]), x.mean(1, float), x.var(1, float) * x.shape[1]]


def softmax_state(x):
    return [x.max(1), np.exp(x - x.max(1, keepdims=True)).sum(1, float)]


ARGMAX_INITS = [NEGATIVE_INFINITY, "2147483647 : i32"]
COMBINATIONS = {
    "argmax": Reduction(
        "f32",
        ARGMAX_INITS,
        argmax_body("linalg.yield %r#0, %r#1 : f32, i32"),
        with_nans,
        lambda x: [x.max(1), x.argmax(1)],
    ),
    "with_sum": Reduction(
        "f32",
        [*ARGMAX_INITS, "7.0 : f32"],
        argmax_body("""%sum = arith.addf %x, %s2 : f32
    linalg.yield %r#0, %r#1, %sum : f32, i32, f32"""),
        reals,
        lambda x: [x.max(1), x.argmax(1), 7 + x.sum(1, float)],
    ),
    "welford": Reduction("f32", ["0.0 : f32"] * 3, WELFORD, poisoned, moments),
    "softmax": Reduction("f32", [LOWEST, "0.0 : f32"], SOFTMAX, masked, softmax_state),
}
ORDERED = {"compose": Reduction("i32", ["3 : i32", "5 : i32"], COMPOSE, words, compose)}


def search(element, init, start, test, update, data, wins, keep):
    """A search as torch-mlir writes it. `start`, `wins` and `keep` restate its IR for numpy."""
    body = f"""
    %wins = arith.{test}, %x, %s0 : {element}
    %best = arith.{update} : {element}
    %wide = arith.extsi %i : i32 to i64
    %at = arith.select %wins, %wide, %s1 : i64
    linalg.yield %best, %at : {element}, i64"""

    def expect(x):
        keys = x.view(type(start))
        best, at = np.full(len(x), start), np.full(len(x), -7)
        for i, column in enumerate(keys.T):
            best, at = keep(column, best), np.where(wins(column, best), i, at)
        return [best.view(x.dtype), at]

    return Reduction(element, [f"{init} : {element}", "-7 : i64"], body, data, expect)


def late_nans(rows, columns):
    """After a NaN, `maximumf` lets nothing win. So the larger value behind it must not."""
    x = ties(rows, columns)
    x[0, [columns // 3, -2]] = np.nan, 5
    return x


def small_words(rows, columns):
    """Signed and unsigned comparisons disagree, and one row has only the worst unsigned key."""
    x = random.integers(-100, 100, (rows, columns), np.int32)
    x[-1] = 0
    return x


def pick(wins):
    return lambda x, best: np.where(wins(x, best), x, best)


def float_search(init, start, update, keep):
    return search("f32", init, np.float32(start), "cmpf ogt", update, late_nans, np.greater, keep)


def unsigned_search(start, test, update, wins):
    return search("i32", start, np.uint32(start), test, update, small_words, wins, pick(wins))


def nan_wins(rows, columns):
    """TOSA's argmax, in which the first NaN is the greatest value."""
    x = ties(rows, columns)
    x[0, [columns // 3, -2]] = np.nan
    return x


TOSA_ARGMAX = """
    %greater = arith.cmpf ugt, %x, %s0 : f32
    %is_number = arith.cmpf ord, %s0, %s0 : f32
    %wins = arith.andi %greater, %is_number : i1
    %best = arith.select %wins, %x, %s0 : f32
    %at = arith.select %wins, %i, %s1 : i32
    linalg.yield %best, %at : f32, i32"""

SEARCHES = {
    "tosa": Reduction(
        "f32",
        [NEGATIVE_INFINITY, "0 : i32"],
        TOSA_ARGMAX,
        nan_wins,
        lambda x: [x.max(1), x.argmax(1)],
    ),
    "maximum": float_search("0xFF800000", -np.inf, "maximumf %x, %s0", np.maximum),
    "select": float_search("0xFF800000", -np.inf, "select %wins, %x, %s0", pick(np.greater)),
    "head_start": float_search("-1.0", -1, "maximumf %x, %s0", np.maximum),
    "nan_start": float_search("0x7FC00000", np.nan, "maximumf %x, %s0", np.maximum),
    "unsigned_max": unsigned_search(0, "cmpi ugt", "maxui %x, %s0", np.greater),
    "unsigned_min": unsigned_search(2**32 - 1, "cmpi ult", "minui %s0, %x", np.less),
}


def reduce_rows(reduction, rows, columns, attributes=""):
    """Returns the ops that reduce %input to %state, and the types of that."""
    elements = [init.split(" : ")[1] for init in reduction.inits]
    types = ", ".join(f"tensor<{rows}x{element}>" for element in elements)
    numbers = range(len(elements))
    inits = "".join(
        f"%c{n} = arith.constant {reduction.inits[n]}\n"
        f"%init{n} = tensor.splat %c{n} : tensor<{rows}x{elements[n]}>\n"
        for n in numbers
    )
    maps = ", ".join(
        ["affine_map<(r, c) -> (r, c)>"] + ["affine_map<(r, c) -> (r)>"] * len(numbers)
    )
    ops = f"""{inits}
  %state:{len(numbers)} = linalg.generic {{indexing_maps = [{maps}],
      iterator_types = ["parallel", "reduction"]}}
      ins(%input : tensor<{rows}x{columns}x{reduction.element}>)
      outs({", ".join(f"%init{n}" for n in numbers)} : {types}) {attributes} {{
  ^bb0(%x: {reduction.element}, {", ".join(f"%s{n}: {elements[n]}" for n in numbers)}):
    %column = linalg.index 1 : index
    %i = arith.index_cast %column : index to i32
    {reduction.body}
  }} -> ({types})"""
    return ops, types


def program(reductions, rows, columns, attributes=""):
    text = ""
    for name, reduction in reductions.items():
        ops, types = reduce_rows(reduction, rows, columns, attributes)
        results = ", ".join(f"%state#{n}" for n in range(len(reduction.inits)))
        text += f"""
func.func @{name}(%input: tensor<{rows}x{columns}x{reduction.element}>) -> ({types}) {{
  {ops}
  return {results} : {types}
}}"""
    return text


def check_all(bundle, reductions, rows, columns):
    for name, reduction in reductions.items():
        x = reduction.data(rows, columns)
        bundle.check(name, [x], reduction.expect(x), tolerance=1e-4)


# Long rows are split in two kernels, whether or not the parts divide them.
EVERY = COMBINATIONS | ORDERED | SEARCHES
for target, columns, lengths in (DEVICE, 9001, [9001]), (MINIMAL, "?", [6, 3001]):
    for name, reduction in EVERY.items():
        bundle = Bundle("split", program({name: reduction}, 4, columns), target)
        # With only four bindings, initial values may need kernels of their own.
        names = [kernel["name"] for kernel in bundle.kernels]
        assert sum(each.startswith("reduction") for each in names) == 2, (name, names)
        assert target == MINIMAL or len(names) == 2, (name, names)
        for length in lengths:
            check_all(bundle, {name: reduction}, 4, length)

# An empty row leaves the initial state, not the identity.
empty = np.zeros((4, 0), np.int32)
Bundle("empty", program(ORDERED, 4, "?")).check("compose", [empty], compose(empty))

# Invocations share a row. Eight of them fit in a subgroup of lavapipe, and so need only shuffles.
for target, reducers, columns in (DEVICE, 8, 77), (DEVICE, 64, "?"), (MINIMAL, 32, 21):
    strategy = f"#tospirv.strategy<tile = [1, 2] reducers = {reducers}>"
    attributes = f"attrs = {{tospirv.strategy = {strategy}}}"
    bundle = Bundle("shared", program(COMBINATIONS, 5, columns, attributes), target)
    needs_memory = target == MINIMAL or reducers > dump_target()["subgroup_size"]
    memory = [k["workgroup_memory"] > 0 for k in bundle.kernels if "reduction" in k["name"]]
    assert memory == [needs_memory] * len(COMBINATIONS), bundle.kernels
    check_all(bundle, COMBINATIONS, 5, 333 if columns == "?" else columns)

# They would take the terms out of order.
error = error_of(["tospirv-compile", "-", "-o", "none"], program(ORDERED, 5, 77, attributes))
assert "invalid strategy" in error, error
check_all(
    Bundle("whole", program(ORDERED | SEARCHES, 4, 1000), DEVICE), ORDERED | SEARCHES, 4, 1000
)
# On a GPU, a search keeps the winner's position, so that its reducers need no order.
gpu = describe("gpu.json", device_kind="gpu")
bundle = Bundle("whole", program(ORDERED | SEARCHES, 4, 1001), gpu)
for kernel in bundle.kernels[len(ORDERED) :]:
    assert "GroupNonUniformShuffle" in kernel["capabilities"], kernel
check_all(bundle, ORDERED | SEARCHES, 4, 1001)


def softmax(rows, columns):
    ops, _ = reduce_rows(COMBINATIONS["softmax"], rows, columns)
    matrix, vector = f"tensor<{rows}x{columns}xf32>", f"tensor<{rows}xf32>"
    return f"""
func.func @softmax(%input: {matrix}) -> {matrix} {{
  {ops}
  %result = linalg.generic {{iterator_types = ["parallel", "parallel"], indexing_maps = [
      affine_map<(r, c) -> (r)>, affine_map<(r, c) -> (r)>, affine_map<(r, c) -> (r, c)>]}}
      ins(%state#0, %state#1 : {vector}, {vector}) outs(%input : {matrix}) {{
  ^bb0(%max: f32, %sum: f32, %x: f32):
    %drop = arith.subf %x, %max : f32
    %power = math.exp %drop : f32
    %share = arith.divf %power, %sum : f32
    linalg.yield %share : f32
  }} -> {matrix}
  return %result : {matrix}
}}"""


def variance(rows, columns):
    ops, _ = reduce_rows(COMBINATIONS["welford"], rows, columns)
    return f"""
func.func @variance(%input: tensor<{rows}x{columns}xf32>) -> tensor<{rows}xf32> {{
  {ops}
  %result = arith.divf %state#2, %state#0 : tensor<{rows}xf32>
  return %result : tensor<{rows}xf32>
}}"""


# A consumer joins the kernel that finishes the state.
for target in DEVICE, MINIMAL:
    for rows, columns, kernels in (37, 501, 1), (2, 70001, 2):
        x = masked(rows, columns)
        bundle = Bundle("fused", softmax(rows, columns), target)
        assert kernels > 1 or len(bundle.kernels) == 1, bundle.kernels
        powers = np.exp(x - x.max(1, keepdims=True))
        bundle.check("softmax", [x], [powers / powers.sum(1, float, keepdims=True)], 1e-4)
        x = poisoned(rows, columns)
        bundle = Bundle("fused", variance(rows, columns), target)
        assert len(bundle.kernels) == kernels, bundle.kernels
        bundle.check("variance", [x], [x.var(1, float)], 1e-4)
