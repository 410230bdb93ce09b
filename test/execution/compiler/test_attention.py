"""Attention, as `tospirv.attention` and as front ends write it, beside numpy.

The reference is the plain formula, so NaN must appear wherever that has one.
TOSPIRV_ALL_ATTENTION=N adds real head sizes, more targets, and 20 * N random cases.
"""

import dataclasses
import json
import os
import random
import subprocess

import numpy as np

from runs import Bundle, describe, error_of

ROUNDS = int(os.environ.get("TOSPIRV_ALL_ATTENTION", "0"))
RANDOM = np.random.default_rng(ROUNDS)
DEVICE = json.loads(subprocess.check_output(["tospirv-run", "--dump-target"]))
LOWEST = np.finfo(np.float32).min
# The dimensions of the query, the key and the value.
DIMS = ["aqd", "hkd", "hke"]

OWN, GPU = describe("own.json"), describe("gpu.json", device_kind="gpu", compute_units=4)
MINIMAL, PORTABLE = "--target=vulkan-minimal", "--target=vulkan-portable"


@dataclasses.dataclass
class Case:
    """`heads` keys serve `group` times as many queries. Q and K are dynamic unless given."""

    form: str  # "op", "softmax" for linalg.softmax, or "torch" for PyTorch's safe softmax
    mask: str = ""  # "causal", "window", "bool" or "add"
    queries: int | None = None
    keys: int | None = None
    heads: int = 2
    group: int = 1
    key_size: int = 8
    value_size: int = 8
    element: str = "f32"
    safe: bool = False
    strategy: str = ""
    # What keeps the program from being fused: "returned" or "rounded" weights.
    weights: str = ""
    # Whether keys and values are repeated by a gather, which also broadcasts a K of 1.
    gathers: bool = False


class Writer:
    """Writes generics on tensors whose dimensions are named by letters."""

    def __init__(self, case):
        self.sizes = {"h": case.heads, "g": case.group, "a": case.heads * case.group, "u": 1}
        self.sizes |= {"q": case.queries, "k": case.keys, "d": case.key_size, "e": case.value_size}
        self.lines, self.values, self.gathers = [], {}, case.gathers

    def declare(self, name, dims, element):
        self.values[name] = dims, element
        return name

    def type(self, name):
        dims, element = self.values[name]
        sizes = ["?" if self.sizes[dim] is None else self.sizes[dim] for dim in dims]
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{element}>"

    def typed(self, *names):
        return f"{', '.join(names)} : {', '.join(map(self.type, names))}"

    def add(self, dims, element, text):
        name = self.declare(f"%t{len(self.lines)}", dims, element)
        self.lines.append(f"{name} = {text}".replace("RESULT", self.type(name)))
        return name

    def empty(self, dims, element):
        dynamic = ", ".join(f"%{dim}" for dim in dims if self.sizes[dim] is None)
        return self.add(dims, element, f"tensor.empty({dynamic}) : RESULT")

    def generic(self, dims, element, inputs, body, initial=None):
        """`body` makes %r of %x0, %x1... and %acc. It reduces what `dims` lacks."""
        init = self.empty(dims, element)
        if initial:
            fill = f"linalg.fill ins({initial} : {element}) outs({self.typed(init)}) -> RESULT"
            init = self.add(dims, element, fill)
        indexed = [self.values[name][0] for name in [*inputs, init]]
        loops = list(dict.fromkeys(dims + "".join(indexed)))
        maps = ", ".join(f"affine_map<({','.join(loops)}) -> ({','.join(d)})>" for d in indexed)
        kinds = json.dumps(["parallel" if loop in dims else "reduction" for loop in loops])
        arguments = "".join(f"%x{n}: {self.values[name][1]}, " for n, name in enumerate(inputs))
        ins = f"ins({self.typed(*inputs)})" if inputs else ""
        text = f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = {kinds}}}
            {ins} outs({self.typed(init)}) {{
          ^bb0({arguments}%acc: {element}):
            {body}
            linalg.yield {"%r" if body else "%x0"} : {element}
          }} -> RESULT"""
        return self.add(dims, element, text)

    def cast(self, name, element):
        dims, source = self.values[name]
        if source == element:
            return name
        op = "extf" if element == "f32" else "truncf"
        return self.generic(dims, element, [name], f"%r = arith.{op} %x0 : {source} to {element}")

    def repeat(self, name):
        """Hugging Face's repeat_kv."""
        dims, element = self.values[name]
        gather = f"""%head = linalg.index 0 : index
            %line = linalg.index 2 : index
            %column = linalg.index 3 : index
            %lines = tensor.dim {name}, %c1 : {self.type(name)}
            %is_one = arith.cmpi eq, %lines, %c1 : index
            %at = arith.select %is_one, %c0, %line : index
            %r = tensor.extract {name}[%head, %at, %column] : {self.type(name)}"""
        inputs, body = ([], gather) if self.gathers else ([name], "")
        wide = self.generic("hg" + dims[1:], element, inputs, body)
        collapse = f"tensor.collapse_shape {wide} [[0, 1], [2], [3]] : {self.type(wide)}"
        return self.add("a" + dims[1:], element, f"{collapse} into RESULT")

    def product(self, dims, lhs, rhs):
        body = "%p = arith.mulf %x0, %x1 : f32\n%r = arith.addf %acc, %p : f32"
        factors = [self.cast(lhs, "f32"), self.cast(rhs, "f32")]
        return self.generic(dims, "f32", factors, body, "%zero")


# Makes %r of the positions %i and %j. A window has the keys from 5 to 40 before the query.
POSITIONS = {
    "causal": "%r = arith.cmpi sle, %j, %i : index",
    "window": """%lag = arith.subi %i, %j : index
                 %past = arith.subi %lag, %c5 : index
                 %r = arith.cmpi ule, %past, %c35 : index""",
}


def write_mask(ir, case):
    """Returns the mask, and the code that makes %r of the product %x0 and its element %x1."""
    scale = "%s = arith.mulf %x0, %scale : f32\n"
    if not case.mask:
        return [], scale.replace("%s =", "%r =")
    if case.mask == "bool":
        return ["%mask"], scale + "%r = arith.select %x1, %s, %hidden : f32"
    mask = "%mask"
    if case.mask in POSITIONS:
        indices = "%i = linalg.index 0 : index\n%j = linalg.index 1 : index\n"
        seen = ir.generic("qk", "i1", [], indices + POSITIONS[case.mask])
        mask = ir.generic("qk", "f32", [seen], "%r = arith.select %x0, %zero, %hidden : f32")
    return [mask], scale + "%r = arith.addf %s, %x1 : f32"


def write_op(ir, case, query, key, value):
    masks, body = write_mask(ir, case)
    masks = [ir.generic("uqk", ir.values[mask][1], [mask], "") for mask in masks]
    arguments = "".join(f", %x1: {ir.values[mask][1]}" for mask in masks)
    strategy = f"{{tospirv.strategy = #tospirv.attention<{case.strategy}>}}"
    text = f"""tospirv.attention {"safe" * case.safe} {query}, {key}, {value}
        {f"masks({ir.typed(*masks)})" if masks else ""} {strategy if case.strategy else ""}
        : {ir.type(query)}, {ir.type(key)}, {ir.type(value)} -> RESULT {{
      ^bb0(%x0: f32, %query_at: i32, %key_at: i32{arguments}):
        {body}
        tospirv.yield %r : f32
      }}"""
    return [ir.add("aqe", case.element, text)]


def write_safe_softmax(ir, scores):
    top = ir.generic("aq", "f32", [scores], "%r = arith.maximumf %x0, %acc : f32", "%hidden")
    shifted = ir.generic("aqk", "f32", [scores, top], "%r = arith.subf %x0, %x1 : f32")
    powers = ir.generic("aqk", "f32", [shifted], "%r = math.exp %x0 : f32")
    total = ir.generic("aq", "f32", [powers], "%r = arith.addf %x0, %acc : f32", "%zero")
    weights = ir.generic("aqk", "f32", [powers, total], "%r = arith.divf %x0, %x1 : f32")
    hidden = ir.generic("aqk", "i1", [scores], "%r = arith.cmpf oeq, %x0, %hidden : f32")
    blind = ir.generic("aq", "i1", [hidden], "%r = arith.andi %x0, %acc : i1", "%true")
    return ir.generic("aqk", "f32", [blind, weights], "%r = arith.select %x0, %zero, %x1 : f32")


def write_plain(ir, case, query, key, value):
    masks, body = write_mask(ir, case)
    products = ir.product("aqk", query, ir.generic("adk", case.element, [key], ""))
    scores = ir.generic("aqk", "f32", [products, *masks], body)
    if case.form == "torch":
        weights = write_safe_softmax(ir, scores)
    else:
        operands = f"ins({ir.typed(scores)}) outs({ir.typed(ir.empty('aqk', 'f32'))})"
        weights = ir.add("aqk", "f32", f"linalg.softmax dimension(2) {operands} -> RESULT")
    if case.weights == "rounded":
        weights = ir.cast(weights, "f16")
    result = ir.cast(ir.product("aqe", weights, value), case.element)
    return [result, weights] if case.weights == "returned" else [result]


def write(case):
    """Arguments and results are f32, since numpy has no bf16."""
    ir = Writer(case)
    arguments = [ir.declare(*each, "f32") for each in zip(["%query", "%key", "%value"], DIMS)]
    if case.mask in ("bool", "add"):
        arguments.append(ir.declare("%mask", "qk", "i1" if case.mask == "bool" else "f32"))
    query, key, value = [ir.cast(name, case.element) for name in arguments[:3]]
    writer = write_op if case.form == "op" else write_plain
    results = writer(ir, case, query, ir.repeat(key), ir.repeat(value))
    results = [ir.cast(result, "f32") for result in results]
    return f"""func.func @main({", ".join(f"{name}: {ir.type(name)}" for name in arguments)})
        -> ({", ".join(map(ir.type, results))}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c5 = arith.constant 5 : index
      %c35 = arith.constant 35 : index
      %true = arith.constant true
      %zero = arith.constant 0.0 : f32
      %scale = arith.constant 0.75 : f32
      %hidden = arith.constant 0xFF800000 : f32
      %q = tensor.dim %query, %c1 : {ir.type("%query")}
      %k = tensor.dim %key, %c1 : {ir.type("%key")}
      {os.linesep.join(ir.lines)}
      return {ir.typed(*results)}
    }}"""


def make_inputs(case, queries, keys):
    """Elements are multiples of 1/32, which all types hold. Masks hide some rows wholly."""
    sizes = Writer(case).sizes | {"q": queries, "k": keys}
    shapes = [[sizes[dim] for dim in dims] for dims in DIMS]
    inputs = [RANDOM.integers(-48, 49, shape).astype(np.float32) / 32 for shape in shapes]
    seen = (RANDOM.random((queries, keys)) < 0.7) & np.tri(queries, keys, 3, dtype=bool)
    seen[1::7] = False
    if case.mask == "bool":
        inputs.append(seen)
    if case.mask == "add":
        hidden = np.where(np.arange(queries)[:, None] % 2, -np.inf, LOWEST)
        inputs.append(np.where(seen, RANDOM.random(seen.shape), hidden).astype(np.float32))
    return inputs


def attend(case, query, key, value, mask=None):
    key, value = (np.repeat(x, case.group, 0).astype(np.float64) for x in (key, value))
    scores = np.einsum("aqd,akd->aqk", query, key).astype(np.float32) * np.float32(0.75)
    lag = np.subtract.outer(*map(np.arange, scores.shape[1:]))
    if case.mask == "bool":
        scores = np.where(mask, scores, -np.inf)
    elif case.mask == "add":
        scores = scores + mask
    elif case.mask:
        seen = lag >= 0 if case.mask == "causal" else (lag >= 5) & (lag <= 40)
        scores = scores + np.where(seen, 0, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-np.inf).astype(np.float64))
    weights /= weights.sum(-1, keepdims=True)
    if case.safe or case.form == "torch":
        weights[(scores == -np.inf).all(-1)] = 0
    if case.weights == "rounded":
        weights = weights.astype(np.float16)
    return np.einsum("aqk,ake->aqe", weights, value)


def compare(bundle, case, inputs):
    outputs = ["--output=out.npy"] + ["--output=weights.npy"] * (case.weights == "returned")
    subprocess.run([*bundle.command("main", inputs), *outputs], check=True)
    with np.errstate(all="ignore"):
        wanted = attend(case, *inputs)
    tolerance = {"f32": 2e-5, "f16": 1e-3, "bf16": 8e-3}["f16" if case.weights else case.element]
    got = np.load("out.npy")
    assert got.shape == wanted.shape, (case, got.shape)
    np.testing.assert_allclose(got, wanted, tolerance, tolerance, err_msg=f"{case} {got.shape}")


def spoil(inputs):
    """Yields inputs with a special value in the last key or value, which most masks hide."""
    for operand, special in [(2, np.inf), (2, np.nan), (1, np.nan), (1, np.inf), (0, np.nan)]:
        spoiled = [x.copy() for x in inputs]
        spoiled[operand][0, -1, 0] = special
        yield spoiled


def is_fused(bundle):
    return any(kernel["name"].startswith("attention") for kernel in bundle.kernels)


def check(case, target, *sizes, fused=True, special=False):
    """Runs `case` with each pair of Q and K in `sizes`, and the last with special values too."""
    bundle = Bundle("bundle", write(case), target, "--max-specializations=0")
    assert fused in (None, is_fused(bundle)), (case, bundle.kernels)
    for queries, keys in sizes or [(case.queries, case.keys)]:
        inputs = make_inputs(case, queries, keys)
        compare(bundle, case, inputs)
    for spoiled in spoil(inputs) if special else []:
        compare(bundle, case, spoiled)
    return bundle


def test_forms():
    """Each form that the host may choose: few rows or many, in parts, and skipping keys."""
    sizes = [(0, 3), (1, 0), (40, 0), (1, 1), (2, 21), (1, 1101), (37, 19), (131, 139)]
    check(Case("torch", "causal", group=3), OWN, *sizes, special=True)
    check(Case("softmax", "add", group=2, value_size=16), GPU, *sizes, special=True)
    check(Case("op", "bool", safe=True, key_size=4, value_size=3), MINIMAL, *sizes[1:5], (257, 260))
    check(Case("softmax", "window", 150, 141, heads=1, key_size=5), OWN, special=True)
    check(Case("op", "", 1, 1027, group=2, element="f16"), GPU, special=True)
    check(Case("torch", "causal", 256, 258, heads=1, element="bf16"), PORTABLE)


def test_large_values():
    """A sum of weights and values must not overflow before it is divided."""
    case = Case("softmax", "", 3, 50)
    query, key, value = make_inputs(case, 3, 50)
    value = (np.abs(value) + 1) * np.float32(1e38)
    compare(Bundle("bundle", write(case), OWN), case, [query / 64, key, value])


def test_what_is_not_fused():
    check(Case("softmax", "causal", 6, 6, weights="returned"), OWN, fused=False)
    check(Case("softmax", "", 6, 6, weights="rounded"), OWN, fused=False)
    check(Case("torch", "add", 6, 6), MINIMAL, fused=False, special=ROUNDS > 0)
    check(Case("op", "bool", 9, 5, key_size=300, group=2, safe=True), OWN, fused=False)


def test_strategies():
    width = DEVICE["subgroup_size"]
    for fields in [f"lanes = 2, row_teams = {width}", f"row_teams = {width}, shares_loads = true"]:
        strategy = f"rows = 3, keys = 3, {fields}"
        bundle = check(Case("op", "add", 23, 11, strategy=strategy), OWN, special=ROUNDS > 0)
        assert bundle.count_launches("main", make_inputs(Case("op", "add"), 23, 11)) == 1


def test_memory():
    """Over 4,096 positions, a call takes at most twice its arguments and result."""
    case = Case("torch", "causal", 4096, 4096, heads=1, group=2)
    inputs = make_inputs(case, 4096, 4096)
    command = Bundle("bundle", write(case), OWN).command("main", inputs)
    report = subprocess.check_output([*command, "--benchmark=1", "--output=out.npy"])
    needed = sum(x.nbytes for x in inputs) + np.load("out.npy").nbytes
    assert json.loads(report.splitlines()[-1])["peak_device_bytes"] <= 2 * needed, report
    # The last query sees all keys.
    late = [inputs[0][:, -1:], *inputs[1:]]
    wanted = attend(dataclasses.replace(case, mask=""), *late)
    np.testing.assert_allclose(np.load("out.npy")[:, -1:], wanted, atol=1e-5)


def test_dynamic_broadcast():
    case = Case("softmax", "", 2, group=2, gathers=True)
    bundle = check(case, OWN, (2, 5))
    query, key, value = make_inputs(case, 2, 5)
    assert bundle.count_launches("main", [query, key, value]) == 1
    bundle.check("main", [query, key, value[:, :1]], [np.tile(value[[0, 0, 1, 1], :1], (2, 1))])
    message = error_of(bundle.command("main", [query, key, value[:, :4]]))
    assert "tensor.extract: the index is out of bounds in dimension 1" in message, message


def test_loop_and_errors():
    """The op is in a loop of the host, and its region looks a bias up, which may be a fault."""
    text = """!lines = tensor<?x4xf32>
      func.func @main(%x: !lines, %v: !lines, %mask: tensor<1x?xi32>, %biases: tensor<3xf32>)
          -> !lines {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %last = scf.for %step = %c0 to %c2 step %c1 iter_args(%q = %x) -> !lines {
          %r = tospirv.attention %q, %x, %v masks(%mask : tensor<1x?xi32>)
              : !lines, !lines, !lines -> !lines {
          ^bb0(%product: f32, %query: i32, %key: i32, %id: i32):
            %at = arith.index_cast %id : i32 to index
            %bias = tensor.extract %biases[%at] : tensor<3xf32>
            %score = arith.addf %product, %bias : f32
            tospirv.yield %score : f32
          }
          scf.yield %r : !lines
        }
        return %last : !lines
      }"""
    bundle = Bundle("bundle", text, OWN)
    x, v = RANDOM.random((2, 5, 4), np.float32)
    ids, biases = np.int32([[0, 2, 1, 1, 0]]), np.float32([1, -2, 3])
    wanted = x
    for _ in range(2):
        weights = np.exp(wanted @ x.T + biases[ids])
        wanted = weights @ v / weights.sum(1, keepdims=True)
    bundle.check("main", [x, v, ids, biases], [wanted])
    for inputs, problem in [
        ([x, v, ids + 1], "tensor.extract: the index is out of bounds"),
        ([x, v[:4], ids], "the sizes of the value and the other operands differ in dimension 0"),
        ([x, v, ids[:, :4]], "the sizes of a mask and the other operands differ in dimension 1"),
    ]:
        assert problem in error_of(bundle.command("main", [*inputs, biases])), problem


def test_real_sizes():
    for key_size, value_size in [(32, 32), (64, 64), (80, 80), (128, 128), (192, 128)]:
        for target in [OWN, GPU, MINIMAL]:
            case = Case("torch", "causal", group=3, key_size=key_size, value_size=value_size)
            check(case, target, (1, 1500), (133, 261))
    # Beyond the iterations that lavapipe 22 allows.
    check(Case("softmax", "bool", heads=1), MINIMAL, (1, 300_000), (260, 70_000))


def test_random():
    choose = random.Random(ROUNDS).choice
    for _ in range(20 * ROUNDS):
        queries, keys = choose([1, 2, 7, 33, 129, 260]), choose([2, 9, 64, 270, 1030])
        form = choose(["op", "softmax", "torch"])
        case = Case(
            form,
            choose(["", "causal", "window", "bool", "add"]),
            choose([queries, None]),
            choose([keys, None]),
            heads=choose([1, 2, 3]),
            group=choose([1, 2, 5]),
            key_size=choose([2, 3, 8, 24]),
            value_size=choose([1, 8, 20]),
            element=choose(["f32", "f32", "f16", "bf16"]),
            safe=form == "op" and choose([False, True]),
        )
        target = choose([OWN, GPU, MINIMAL, PORTABLE])
        check(case, target, (queries, keys), fused=None, special=choose([False, False, True]))


if __name__ == "__main__":
    test_forms()
    test_large_values()
    test_what_is_not_fused()
    test_strategies()
    test_memory()
    test_dynamic_broadcast()
    test_loop_and_errors()
    if ROUNDS:
        test_real_sizes()
        test_random()
