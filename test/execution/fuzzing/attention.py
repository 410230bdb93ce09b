"""Adds attention: as `tospirv.attention`, as `tm_tensor.attention`, or in plain Linalg.

Letters name the dimensions: `a` and `b` those of the batch, `q` the queries, `k` the keys, `d` the
columns of a query and `e` those of a value. A `0` is a dimension of size 1 that is broadcast.
"""

import dataclasses
import math

import numpy as np

from block import indent, listed, types
from casts import clamp, convert
from cells import forget, is_inexact, make_cells
from elements import FLOATS, literal
from regions import add_results, converted, each_element, empty
from tensors import Tensor, operands

# No element of a query, a key or a value is larger, so that no weight underflows.
LARGEST = 2
# A bound on the relative error of a weight, from those of its score, its exponential and the sums.
WEIGHT_ERROR = 2.0**-13
HEAD_SIZES = [4, 8, 1, 2, 3, 12, 16, 20, 32, 64]
# The last are around where masked keys are skipped, and where the keys are cut into parts.
LENGTHS = [2, 1, 1, 3, 4, 7, 8, 9, 16, 17, 33, 64, 67, 0, 130, 257, 600, 2051]
MAX_SCORES = 80_000
MINUS_INFINITY = literal(-np.inf, "f32")


@dataclasses.dataclass
class Operand:
    tensor: Tensor
    letters: str


class Attention:
    def __init__(self, graph, a):
        self.graph, self.choices = graph, graph.choices
        self.form = self.choices.pick(["op", "op", "tm", "linalg", "linalg"])
        self.element = self.choices.pick(["f32", "f32", "f32", "f16", "bf16"])
        self.pick_operands(a)
        self.scale = float(np.float32(1 / math.sqrt(self.sizes["d"])))
        self.is_safe = self.form == "tm" or self.choices.one_in(2)
        # With an offset, the first queries see no key, or all see more.
        self.offset = self.choices.pick([None, 0, 0, -2, self.sizes["k"] - self.sizes["q"]])
        self.offset = None if self.form == "tm" else self.offset
        self.masks = [
            self.new_mask() for _ in self.choices.repeat(1, 1 if self.form == "tm" else 2)
        ]
        # Plain Linalg can also be nearly attention, which must not be taken for it.
        self.flaw = None
        if self.form == "linalg" and self.choices.one_in(4):
            self.flaw = self.choices.pick(
                ["softmax of the queries", "sum from 1", "weights returned"]
            )

    def pick_operands(self, a):
        """`a` becomes the query, the key or the value, if its shape allows that."""
        pick, role = self.choices.pick, None
        if 2 <= len(a.shape) <= 4 and 0 < a.shape[-1] <= 67 and 0 < math.prod(a.shape[:-2]) <= 16:
            role = pick(["qd", "kd", "ke"])
        self.batch = "ab"[: len(a.shape) - 2 if role else pick([0, 1, 2, 2])]
        self.sizes = dict(zip(self.batch + role, a.shape)) if role else {}
        for letter in self.batch + "de":
            self.sizes.setdefault(letter, pick(HEAD_SIZES if letter in "de" else [2, 1, 3, 4]))
        for letter in self.choices.shuffled("qk"):
            room = MAX_SCORES // max(
                math.prod(self.sizes.get(each, 1) for each in self.batch + "qk"), 1
            )
            self.sizes.setdefault(letter, pick([n for n in LENGTHS if n <= max(room, 1)]))
        self.is_dynamic = {
            each: self.graph.hide() and (each not in "de" or self.choices.one_in(4))
            for each in self.batch + "qkde"
        }
        shared = self.broadcast(self.batch)
        self.query, self.key, self.value = (
            Operand(self.tame(a), self.batch + last)
            if role == last
            else self.new_operand((self.batch if last == "qd" else shared) + last)
            for last in ("qd", "kd", "ke")
        )

    def broadcast(self, letters):
        return "".join("0" if self.choices.one_in(3) else each for each in letters)

    def tame(self, a):
        def build(body, x):
            return convert(
                body, clamp(body, convert(body, x, "f32"), -LARGEST, LARGEST), self.element
            )

        return each_element(self.graph, a, build)

    def new_argument(self, letters, element, draw):
        shape = [self.sizes.get(each, 1) for each in letters]
        tensor = self.graph.argument(shape, element)
        tensor.array = make_cells(element, draw(shape))
        tensor.dynamic = [self.is_dynamic.get(each, False) for each in letters]
        return tensor

    def new_operand(self, letters):
        def draw(shape):
            values = self.choices.data.integers(-32 * LARGEST, 32 * LARGEST, shape) / 32
            # A NaN in a value spoils a result even if its key is masked.
            if values.size and self.choices.one_in(10):
                values.flat[self.choices.data.integers(values.size)] = np.nan
            return values

        tensor = self.new_argument(letters, "f16" if self.element == "f16" else "f32", draw)
        return Operand(converted(self.graph, tensor, self.element), letters)

    def new_mask(self):
        letters, element = self.broadcast(self.batch + "qk"), self.choices.pick(["i1", "f32"])
        data, share = self.choices.data, self.choices.pick([0.8, 0.5, 0.05])

        def draw(shape):
            is_seen = data.random(shape) < share
            if self.choices.one_in(2):
                is_seen = np.sort(is_seen)[..., :: self.choices.pick([-1, 1])]
            return (
                is_seen
                if element == "i1"
                else np.where(is_seen, data.integers(-3, 4, shape), -np.inf)
            )

        return Operand(self.new_argument(letters, element, draw), letters)

    def compute_weights(self):
        query, key = (each.tensor.array["value"] for each in (self.query, self.key))
        scores = query @ key.swapaxes(-1, -2) * self.scale
        for mask in self.masks:
            values = mask.tensor.array["value"]
            scores = scores + (
                np.where(values, 0, -np.inf) if mask.tensor.element == "i1" else values
            )
        if self.offset is not None:
            scores = np.where(np.tri(*scores.shape[-2:], self.offset), scores, -np.inf)
        axis = -2 if self.flaw == "softmax of the queries" else -1
        terms = np.exp(scores - scores.max(axis, keepdims=True, initial=-np.inf))
        weights = terms / (terms.sum(axis, keepdims=True) + (self.flaw == "sum from 1"))
        return np.where(self.is_safe & (scores == -np.inf).all(axis, keepdims=True), 0, weights)

    def cells(self, element, values, magnitudes):
        form = FLOATS[element]
        slack = (WEIGHT_ERROR + form.epsilon) * magnitudes + form.smallest
        is_unknown = any(
            is_inexact(each.tensor.array).any() for each in (self.query, self.key, self.value)
        )
        return forget(make_cells(element, values, np.where(np.isnan(values), 0, slack)), is_unknown)

    def spell_score(self):
        """Returns lines that make %new of %x0, the product, %query, %key and the masks."""
        lines = [
            f"%scale = arith.constant {literal(self.scale, 'f32')} : f32",
            "%score0 = arith.mulf %x0, %scale : f32",
        ]
        lines += [
            f"%hidden = arith.constant {MINUS_INFINITY} : f32",
            "%zero = arith.constant 0.0 : f32",
        ]
        for n, mask in enumerate(self.masks, 1):
            is_boolean = mask.tensor.element == "i1"
            lines += [f"%bias{n} = arith.select %x{n}, %zero, %hidden : f32"] * is_boolean
            lines.append(
                f"%score{n} = arith.addf %score{n - 1}, %{'bias' if is_boolean else 'x'}{n} : f32"
            )
        lines += [
            f"%offset = arith.constant {self.offset or 0} : i32",
            "%last = arith.addi %query, %offset : i32",
        ]
        lines.append(
            "%is_seen = "
            + (
                "arith.constant true"
                if self.offset is None
                else "arith.cmpi sle, %key, %last : i32"
            )
        )
        return [*lines, f"%new = arith.select %is_seen, %score{len(self.masks)}, %hidden : f32"]

    def spell_size(self, letter):
        operand = next(
            each for each in (self.query, self.key, self.value) if letter in each.letters
        )
        return self.graph.dim(operand.tensor, operand.letters.index(letter))

    def blank(self, letters, element):
        return empty(self.graph, element, [self.spell_size(each) for each in letters])

    def generic(self, inputs, letters, body, start=None, element="f32"):
        """The body takes %x0, %x1... and %old, and makes %new. Loop n has the nth letter."""
        graph, init = self.graph, self.blank(letters, element)
        if start is not None:
            value = graph.define(f"arith.constant {start} : {element}")
            init.name = graph.define(
                f"linalg.fill ins({value} : {element}) outs({operands([init])}) -> {init.type}"
            )
        used = [*(each.letters for each in inputs), letters]
        loops = [*dict.fromkeys((letters + "".join(used)).replace("0", ""))]
        maps = listed(f"affine_map<({listed(loops)}) -> ({listed(each)})>" for each in used)
        kinds = listed('"parallel"' if loop in letters else '"reduction"' for loop in loops)
        tensors = [each.tensor for each in inputs]
        declared = listed(f"%x{n}: {each.element}" for n, each in enumerate(tensors))
        result = dataclasses.replace(init, name=graph.context.name())
        graph.lines += [
            f"{result} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}",
            f"    ins({operands(tensors)}) outs({operands([init])}) {{",
            f"^bb0({declared}, %old: {element}):",
            *indent([*body, f"linalg.yield %new : {element}"]),
            f"}} -> {result.type}",
        ]
        return Operand(result, letters)

    def product(self, factors, letters):
        factors = [
            Operand(converted(self.graph, each.tensor, "f32"), each.letters)
            if each.tensor.element != "f32"
            else each
            for each in factors
        ]
        body = ["%term = arith.mulf %x0, %x1 : f32", "%new = arith.addf %old, %term : f32"]
        return self.generic(self.choices.shuffled(factors), letters, body, "0.0")

    def softmax(self, scores):
        letters = scores.letters
        along = "q" if self.flaw == "softmax of the queries" else "k"
        rows = letters.replace(along, "")
        if self.flaw != "sum from 1" and self.choices.one_in(3):
            init = self.blank(letters, "f32")
            text = f"linalg.softmax dimension({letters.index(along)})"
            text += f" ins({operands([scores.tensor])}) outs({operands([init])}) -> {init.type}"
            weights = Operand(dataclasses.replace(init, name=self.graph.define(text)), letters)
        else:
            top = self.generic(
                [scores], rows, ["%new = arith.maximumf %old, %x0 : f32"], MINUS_INFINITY
            )
            terms = self.generic(
                [scores, top],
                letters,
                ["%less = arith.subf %x0, %x1 : f32", "%new = math.exp %less : f32"],
            )
            total = self.generic(
                [terms],
                rows,
                ["%new = arith.addf %x0, %old : f32"],
                "1.0" if self.flaw == "sum from 1" else "0.0",
            )
            weights = self.generic([terms, total], letters, ["%new = arith.divf %x0, %x1 : f32"])
        if not self.is_safe:
            return weights
        body = [
            f"%hidden = arith.constant {MINUS_INFINITY} : f32",
            "%is_hidden = arith.cmpf oeq, %x0, %hidden : f32",
        ]
        is_blind = self.generic(
            [scores], rows, [*body, "%new = arith.andi %is_hidden, %old : i1"], 1, "i1"
        )
        body = ["%zero = arith.constant 0.0 : f32", "%new = arith.select %x0, %zero, %x1 : f32"]
        return self.generic([is_blind, weights], letters, body)

    def in_linalg(self, weights):
        letters = self.batch + self.choices.pick(["qk", "qk", "kq"])
        body = []
        for name in ("query", "key"):
            body.append(f"%{name}_index = linalg.index {letters.index(name[0])} : index")
            body.append(f"%{name} = arith.index_cast %{name}_index : index to i32")
        products = self.product([self.query, self.key], letters)
        made = self.softmax(
            self.generic([products, *self.masks], letters, body + self.spell_score())
        )
        if self.flaw == "weights returned":
            weights = weights if letters.endswith("qk") else weights.swapaxes(-1, -2)
            self.graph.returned.append(
                dataclasses.replace(made.tensor, array=self.cells("f32", weights, weights))
            )
        return self.product([made, self.value], self.batch + "qe").tensor

    def as_op(self):
        result = self.blank(self.batch + "qe", self.element)
        inputs = [each.tensor for each in (self.query, self.key, self.value)]
        masks = [each.tensor for each in self.masks]
        if self.form == "tm":
            text = f"tm_tensor.attention ins({operands(inputs + masks)}) outs({operands([result])})"
            return dataclasses.replace(result, name=self.graph.define(f"{text} -> {result.type}"))
        result.name = self.graph.context.name()
        head = (
            f"tospirv.attention {'safe ' * self.is_safe}{listed(inputs)}"
            + f" masks({operands(masks)})" * bool(masks)
        )
        declared = "".join(f", %x{n}: {each.element}" for n, each in enumerate(masks, 1))
        self.graph.lines += [
            f"{result} = {head} : {types(inputs)} -> {result.type} {{",
            f"^bb0(%x0: f32, %query: i32, %key: i32{declared}):",
            *indent([*self.spell_score(), "tospirv.yield %new : f32"]),
            "}",
        ]
        return result


def attention(graph, a):
    how = Attention(graph, a)
    weights, values = how.compute_weights(), how.value.tensor.array["value"]
    result = how.in_linalg(weights) if how.form == "linalg" else how.as_op()
    result.array = how.cells(result.element, weights @ values, weights @ np.abs(values))
    result = add_results(graph, [result])
    if graph.choices.one_in(3):
        return result
    # What is computed from a result with slack is not checked, so the graph goes on from `a`.
    graph.returned.append(result)
    return a
