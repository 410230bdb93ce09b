"""`tospirv.sort` and `tospirv.top_k`, beside numpy's stable sort.

Keys have many ties, and their positions are sorted along with them, so that a lost, repeated or
unstable entry shows. TOSPIRV_ALL_SORTS=N adds more types and targets, and 40 * N random cases.
"""

import json
import os
import pathlib
import subprocess

import numpy as np

from runs import Bundle, describe, error_of

ROUNDS = int(os.environ.get("TOSPIRV_ALL_SORTS", "0"))
RANDOM = np.random.default_rng(ROUNDS)
OWN, GPU = describe("own.json"), describe("gpu.json", device_kind="gpu")
MINIMAL = "--target=vulkan-minimal"
TYPES = {"i1": np.bool_, "i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64}
TYPES |= {"f16": np.float16, "f32": np.float32, "f64": np.float64}


def tensor(shape, element):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def resized(shape, dimension, size):
    return [size if dim == dimension else other for dim, other in enumerate(shape)]


def compare(predicate, element="f32"):
    return f"%r = arith.cmp{element[0]} {predicate}, %a, %b : {element}"


NAN_LAST = """%less = arith.cmpf olt, %a, %b : f32
              %nan = arith.cmpf uno, %b, %b : f32
              %r = arith.ori %less, %nan : i1"""
# An answer that is a hash of both keys, and so contradicts itself in every way.
CHAOS = """%big = arith.constant 1664525 : i32
           %shift = arith.constant 13 : i32
           %scaled = arith.muli %a, %big : i32
           %mixed = arith.xori %scaled, %b : i32
           %hash = arith.muli %mixed, %big : i32
           %high = arith.shrui %hash, %shift : i32
           %r = arith.trunci %high : i32 to i1"""

SCALED = """%keys = arith.addf %x, %x : tensor<?x5000xf32>
            %sorted, %order = """
SLICES = """%zero = arith.minsi %n0, %c0 : index
    %v = tensor.extract_slice %sorted[0, %zero] [%n0, 4] [1, 1]
        : tensor<?x5000xf32> to tensor<?x4xf32>
    %i = tensor.extract_slice %order[0, %zero] [%n0, 4] [1, 1]
        : tensor<?x5000xi64> to tensor<?x4xi64>
    return %v, %i"""


def iota(shape, dimension, element, position):
    """Defines %iota, with the positions along `dimension` of %x."""
    source, result = tensor(shape, element), tensor(shape, position)
    dynamic = [dim for dim, size in enumerate(shape) if size == "?"]
    lines = [
        f"%c{dim} = arith.constant {dim} : index\n%n{dim} = tensor.dim %x, %c{dim} : {source}"
        for dim in dynamic
    ]
    cast = f"%p = arith.index_cast %i : index to {position}"
    return f"""{os.linesep.join(lines)}
      %empty = tensor.empty({", ".join(f"%n{dim}" for dim in dynamic)}) : {result}
      %iota = linalg.map outs(%empty : {result}) (%out: {position}) {{
        %i = linalg.index {dimension} : index
        {cast if position != "index" else "%p = arith.maxui %i, %i : index"}
        linalg.yield %p : {position}
      }}"""


def program(shape, dimension, body, element="f32", count=None, position="i64", strategy=""):
    """Sorts an argument with its positions. A `count` of "?" is a second argument."""
    taken = shape if count is None else resized(shape, dimension, count)
    inputs, results = (f"{tensor(s, element)}, {tensor(s, position)}" for s in (shape, taken))
    op, arrow, argument, define = "sort", "", "", ""
    if count is not None:
        op, arrow = "top_k %k of", f"-> {results}"
        argument = ", %k: index" if count == "?" else ""
        define = "" if count == "?" else f"%k = arith.constant {count} : index"
    attributes = strategy and f"{{tospirv.strategy = #tospirv.sorting<{strategy}>}}"
    return f"""func.func @main(%x: {tensor(shape, element)}{argument}) -> ({results}) {{
      {define}
      {iota(shape, dimension, element, position)}
      %sorted, %order = tospirv.{op} %x, %iota dimension = {dimension} {attributes}
          : {inputs} {arrow} {{
      ^bb0(%a: {element}, %a_at: {position}, %b: {element}, %b_at: {position}):
        {body}
        tospirv.yield %r : i1
      }}
      return %sorted, %order : {results}
    }}"""


def draw(shape, element="f32"):
    """Keys of which about three are equal, as far as their type allows."""
    spread = {"i1": 1, "i8": 100, "f16": 1000}.get(element, min(max(shape) // 6, 30000) + 1)
    keys = RANDOM.integers(-spread, spread, shape)
    return (keys << 30 if element == "i64" else keys).astype(TYPES[element])


def check(bundle, keys, dimension, count=None, descending=False, arguments=()):
    ranks = -keys.astype(np.float64) if descending else keys
    order = np.argsort(ranks, dimension, kind="stable")
    order = order if count is None else order.take(range(count), dimension)
    sorted_keys = np.take_along_axis(keys, order, dimension)
    bundle.check("main", [keys, *arguments], [sorted_keys, order], tolerance=0)


def run(target, shape, dimension, count=None, element="f32", predicate="olt", **options):
    body = compare(predicate, element)
    bundle = Bundle("b", program(shape, dimension, body, element, count, **options), target)
    check(bundle, draw(shape, element), dimension, count, descending="g" in predicate)
    return bundle


def results_of(bundle, inputs):
    subprocess.run(
        [*bundle.command("main", inputs), "--output=0.npy", "--output=1.npy"], check=True
    )
    return np.load("0.npy"), np.load("1.npy")


def test_one_kernel():
    """The positions are fused, and a comparator that is not strict is stable too."""
    for target, shape, dimension, count, predicate in [
        (OWN, [70, 13], 1, None, "ole"),
        (OWN, [3, 9, 5], 1, 4, "ogt"),
        (GPU, [37, 50], 1, None, "oge"),
        (GPU, [2, 75, 11], 1, 20, "olt"),
        (MINIMAL, [2, 1000], 1, None, "ole"),
        (MINIMAL, [1], 0, None, "olt"),
    ]:
        assert len(run(target, shape, dimension, count, predicate=predicate).kernels) == 1


def test_merges():
    run(OWN, [2, 4096], 1, predicate="oge")
    run(OWN, [301, 3], 0, position="i32")
    run(MINIMAL, [2, 5001], 1, predicate="ole")
    run(OWN, [3, 60], 1, count=33)


def test_ruling_out():
    run(OWN, [2, 1001], 1, count=5, predicate="ogt")
    run(GPU, [5011, 2], 0, count=3)


def test_dynamic_sizes():
    for target in [OWN, MINIMAL, GPU] if ROUNDS else [MINIMAL]:
        bundle = Bundle("b", program(["?", "?"], 1, compare("olt")), target)
        for shape in [0, 5], [3, 0], [33, 19], [2, 2049]:
            check(bundle, draw(shape), 1)
    bundle = Bundle("b", program([2, "?"], 1, compare("oge"), count="?"), OWN)
    for length, count in (0, 0), (9, 0), (2100, 7), (100, 100):
        check(bundle, draw([2, length]), 1, count, True, [np.int64(count)])
    for count in -1, 10:
        error = error_of(bundle.command("main", [draw([2, 9]), np.int64(count)]))
        assert "tospirv.top_k: the count is negative, or more than a row has" in error, error


def test_large_arrays():
    """A binding covers half of each array, so the kernels get a few rows at a time."""
    for kind in "cpu", "gpu":
        limits = {"storage_buffer_range": 1 << 17, "storage_buffers": 4}
        small = describe("small.json", limits, device_kind=kind)
        length = 100 if kind == "cpu" else 2100
        run(small, [66_000 // length, length], 1, position="i32")


def test_empty():
    run(MINIMAL, [3, 0], 1)
    run(OWN, [0, 100], 1)
    run(OWN, [2, 100], 1, count=0)


def test_special_floats():
    """The two zeros are tied, and keep their signs."""
    keys = RANDOM.choice(np.float32([np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1]), [2, 90])
    sorted_keys, order = results_of(Bundle("b", program([2, 90], 1, NAN_LAST), MINIMAL), [keys])
    np.testing.assert_array_equal(order, np.argsort(keys, kind="stable"))
    assert sorted_keys.tobytes() == np.take_along_axis(keys, order, 1).tobytes()


def check_permutes(target, shape, count=None, **options):
    keys = RANDOM.integers(0, 1 << 30, shape, np.int32)
    bundle = Bundle("b", program(shape, 1, CHAOS, "i32", count, **options), target)
    sorted_keys, order = results_of(bundle, [keys])
    assert order.min() >= 0 and np.diff(np.sort(order)).all()
    np.testing.assert_array_equal(sorted_keys, np.take_along_axis(keys, order, 1))


def test_contradictions():
    """Whatever the comparator says, no entry is lost or repeated."""
    check_permutes(OWN, [2, 3001], strategy="tile = 5, invocations = 16")
    check_permutes(GPU, [3, 1003], strategy="tile = 3, invocations = 16, staged = true")
    check_permutes(MINIMAL, [2, 3001], count=9)


def test_slices():
    """As torch-mlir writes a top-k. It gets no sort, and stores neither keys nor positions."""
    whole, taken = (f"tensor<?x{n}xf32>, tensor<?x{n}xi64>" for n in (5000, 4))
    text = program(["?", 5000], 1, compare("oge")).replace(f"({whole})", f"({taken})")
    text = text.replace("%sorted, %order = tospirv.sort %x", SCALED + "tospirv.sort %keys")
    text = text.replace(f"return %sorted, %order : {whole}", f"{SLICES} : {taken}")
    bundle = Bundle("b", text, MINIMAL)
    keys = draw([2, 5000])
    order = np.argsort(-keys, kind="stable")[:, :4]
    bundle.check("main", [keys], [2 * np.take_along_axis(keys, order, 1), order], tolerance=0)
    assert [kernel["name"][:-2] for kernel in bundle.kernels] == ["top_k"] * 3, bundle.kernels


def test_partial_slices():
    """Slices that leave out rows, or the first entries, or everything."""
    keys = draw([3, 40])
    for offset, size in (0, 0), (37, 2):
        taken = tensor([2, size], "f32")
        text = f"""func.func @main(%x: tensor<3x40xf32>) -> {taken} {{
          %sorted = tospirv.sort %x dimension = 1 : tensor<3x40xf32> {{
          ^bb0(%a: f32, %b: f32):
            {compare("olt")}
            tospirv.yield %r : i1
          }}
          %part = tensor.extract_slice %sorted[1, {offset}] [2, {size}] [1, 1]
              : tensor<3x40xf32> to {taken}
          return %part : {taken}
        }}"""
        wanted = np.sort(keys)[1:, offset : offset + size]
        Bundle("b", text, MINIMAL).check("main", [keys], [wanted], tolerance=0)


def test_refusals():
    for strategy, message in [
        ("tile = 4, invocations = 256", "the target allows 128 invocations"),
        ("tile = 65, invocations = 8", "a tile may have 64 entries"),
        ("tile = 32, invocations = 128, staged = true", "33792 bytes of workgroup memory"),
    ]:
        text = program([50], 0, compare("olt"), strategy=strategy)
        assert message in error_of(["tospirv-compile", "-", "-o", "b"], text)

    # A strategy from a tuning file comes after the sort has been split.
    text = program([50], 0, compare("olt"))
    (kernel,) = Bundle("b", text).kernels
    for strategy, message in [
        ("#tospirv.sorting<tile = 4, invocations = 8>", "it sorts runs of 4 entries"),
        ("3", "a sort needs a #tospirv.sorting"),
    ]:
        tuned = [{"key": kernel["key"], "strategy": strategy}]
        tuning = {"format_version": 1, "target": "vulkan-minimal", "kernels": tuned}
        pathlib.Path("tuning.json").write_text(json.dumps(tuning))
        command = ["tospirv-compile", "-", "-o", "b", "--tuning=tuning.json"]
        done = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
        assert message in done.stderr, done.stderr


def test_programs():
    text = (pathlib.Path(__file__).parent / "Inputs" / "sorts.mlir").read_text()
    for target in [OWN, MINIMAL, GPU] if ROUNDS else [GPU]:
        bundle = Bundle("b", text, target)
        major, minor = draw([300], "i8") // 30, draw([300], "f64")
        payload = (draw([300]) + 1j * draw([300])).astype(np.complex64)
        order = np.lexsort([-minor, major])
        bundle.check("two_keys", [major, minor, payload], [payload[order]], tolerance=0)

        rows = draw([3, 40])
        wanted = np.sort(rows)
        for _ in range(3):
            wanted = np.sort(np.abs(wanted - 2))
        bundle.check("in_a_loop", [np.sort(rows), np.int64(3)], [wanted], tolerance=0)

        table, ids = draw([7]), RANDOM.integers(0, 7, 60)
        bundle.check("by_table", [ids, table], [ids[np.argsort(table[ids], kind="stable")]])
        ids[31] = 7
        error = error_of(bundle.command("by_table", [ids, table]))
        assert "tensor.extract: the index is out of bounds" in error, error

        error = error_of(bundle.command("unchecked", [draw([4]), draw([5]), np.int64(2)]))
        assert "tospirv.top_k: the inputs differ in dimension 0" in error, error
        error = error_of(bundle.command("unchecked", [draw([4]), draw([4]), np.int64(3)]))
        assert "tospirv.top_k: the count differs from the size of the results" in error, error
        error = error_of(bundle.command("too_many", [np.int64((1 << 30) + 1)]))
        assert "tospirv.top_k: there are more than 2^30 entries" in error, error


def run_random_case():
    target = RANDOM.choice([OWN, GPU, MINIMAL, "--target=vulkan-portable"])
    element = RANDOM.choice(list(TYPES))
    shape = list(RANDOM.choice([1, 2, 3, 8], RANDOM.integers(1, 4)))
    dimension = RANDOM.integers(len(shape))
    length = shape[dimension] = int(2 ** RANDOM.uniform(0, 13.5))
    count = int(length ** RANDOM.random()) if RANDOM.random() < 0.5 else None
    written = [size if RANDOM.random() < 0.7 else "?" for size in shape]
    is_count_given = count is not None and RANDOM.random() < 0.3
    staged = RANDOM.choice(["true", "false"])
    strategy = f"tile = {RANDOM.integers(1, 9)}, invocations = {1 << RANDOM.integers(7)}"
    strategy = f"{strategy}, staged = {staged}" if RANDOM.random() < 0.4 else ""
    predicate = {"f": "o", "i": "u" if element == "i1" else "s"}[element[0]]
    predicate += RANDOM.choice(["lt", "le", "gt", "ge"])
    position = RANDOM.choice(["i32", "i64", "index"])
    flags = [target, f"--strategy-rank={RANDOM.choice([0, 0, 1, 2, 99])}"]
    print(flags, element, shape, written, dimension, count, strategy, position, flush=True)
    body, taken = compare(predicate, element), "?" if is_count_given else count
    text = program(written, dimension, body, element, taken, position, strategy)
    arguments = [np.int64(count)] if is_count_given else []
    bundle = Bundle("b", text, *flags)
    check(bundle, draw(shape, element), dimension, count, "g" in predicate, arguments)


def test_more():
    if not ROUNDS:
        return
    for target in OWN, GPU, MINIMAL:
        run(target, [2_000_003], 0)
        run(target, [2, 150_000], 1, count=50, predicate="ogt")
        check_permutes(target, [2, 70_001])
    for _ in range(40 * ROUNDS):
        run_random_case()


if __name__ == "__main__":
    for name, test in list(globals().items()):
        if name.startswith("test_"):
            test()
