"""Programs with one tospirv.scatter, and what a loop in numpy gives for them."""

import dataclasses

import numpy as np

DTYPES = {"i1": np.bool_, "i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64}
DTYPES |= {"f16": np.float16, "f32": np.float32, "f64": np.float64, "index": np.int64}
INTEGERS, FLOATS = ["i8", "i16", "i32", "i64"], ["f16", "f32", "f64"]


@dataclasses.dataclass(frozen=True)
class Region:
    """`text` computes %new from %old and %update, whose type it calls T."""

    text: str
    function: object
    types: list
    commutes: bool = True


def binary(op, function, types, commutes=True):
    return Region(f"%new = arith.{op} %old, %update : T", function, types, commutes)


REGIONS = {
    "overwrite": Region("", lambda old, update: update, [*DTYPES], commutes=False),
    "addi": binary("addi", np.add, INTEGERS),
    "xori": binary("xori", np.bitwise_xor, ["i1", *INTEGERS]),
    "ori": binary("ori", np.bitwise_or, ["i1", "i32"]),
    "andi": binary("andi", np.bitwise_and, ["i8", "i32"]),
    "maxsi": binary("maxsi", np.maximum, INTEGERS),
    "minsi": binary("minsi", np.minimum, INTEGERS),
    "addf": binary("addf", np.add, ["f32", "f64"]),
    "maximumf": binary("maximumf", np.maximum, FLOATS),
    # The order decides how a sum of f16 is rounded.
    "addf16": binary("addf", np.add, ["f16"], commutes=False),
    # As in a bincount.
    "count": Region(
        "%one = arith.constant 1 : T\n%new = arith.addi %old, %one : T",
        lambda old, update: old + old.dtype.type(1),
        INTEGERS,
    ),
    # Any other order of a key's updates gives another result.
    "hash": Region(
        """%factor = arith.constant 31 : T
        %scaled = arith.muli %old, %factor : T
        %new = arith.addi %scaled, %update : T""",
        lambda old, update: old * old.dtype.type(31) + update,
        INTEGERS,
        commutes=False,
    ),
}


@dataclasses.dataclass
class Case:
    region: str
    type: str
    shape: tuple
    batch: tuple
    dims: tuple = (0,)
    method: str = None
    index: str = "i64"
    is_dynamic: bool = False
    is_unique: bool = False
    # The share of the updates that all go to one place.
    crowding: float = 0.5

    def get_methods(self):
        """Those that suit the case."""
        region = REGIONS[self.region]
        suits = {"serial": True, "sorted": True, "direct": self.is_unique}
        suits |= {"bins": region.commutes, "last": self.region == "overwrite"}
        suits |= {"atomic": region.commutes and self.type == "i32"}
        return [method for method in suits if suits[method]]

    def get_slice(self):
        return tuple(size for dim, size in enumerate(self.shape) if dim not in self.dims)

    def tensor(self, shape, element):
        sizes = ["?" if self.is_dynamic else str(size) for size in shape]
        return f"tensor<{'x'.join([*sizes, element])}>"

    def spell(self):
        dest, indices = self.tensor(self.shape, self.type), self.tensor(self.batch, self.index)
        updates = self.tensor(self.batch + self.get_slice(), self.type)
        names, text = [f"%i{dim}" for dim in self.dims], REGIONS[self.region].text
        strategy = f'{{tospirv.strategy = "{self.method}"}}' if self.method else ""
        return f"""func.func @main(%dest: {dest}, %updates: {updates},
            {", ".join(f"{name}: {indices}" for name in names)}) -> {dest} {{
          %r = tospirv.scatter {"unique" * self.is_unique} %updates into %dest[{", ".join(names)}]
              dims = {list(self.dims)} {strategy}
              : {updates} into {dest}[{", ".join([indices] * len(names))}] {{
          ^bb0(%old: {self.type}, %update: {self.type}):
            {text.replace(": T", f": {self.type}")}
            tospirv.yield {"%new" if text else "%update"} : {self.type}
          }}
          return %r : {dest}
        }}"""

    def draw(self, rng, shape):
        """Sums of f32 and f64 are of whole numbers, and so are exact in any order."""
        values = rng.integers(*((0, 2) if self.type == "i1" else (-100, 100)), shape)
        values = np.asarray(values / 7 if self.type == "f16" else values, DTYPES[self.type])
        if self.type in FLOATS:
            special = rng.choice([np.nan, np.inf, -np.inf, -0.0], shape).astype(values.dtype)
            values = np.where(rng.random(shape) < 1 / max(values.size, 50), special, values)
        return values

    def make_inputs(self, rng):
        sizes = [self.shape[dim] for dim in self.dims]
        count, total = int(np.prod(self.batch)), int(np.prod(sizes))
        keys = rng.choice(max(total, 1), count, replace=not self.is_unique)
        if count and not self.is_unique:
            keys[rng.random(count) < self.crowding] = keys[0]
        indices = np.unravel_index(keys, sizes) if count else [keys] * len(sizes)
        indices = [each.reshape(self.batch).astype(DTYPES[self.index]) for each in indices]
        return [self.draw(rng, self.shape), self.draw(rng, self.batch + self.get_slice()), *indices]

    def expect(self, dest, updates, *indices):
        result, function = dest.copy(), REGIONS[self.region].function
        slices = np.moveaxis(result, self.dims, range(len(self.dims)))
        with np.errstate(all="ignore"):
            if isinstance(function, np.ufunc):
                function.at(slices, indices, updates)
                return result
            for n in np.ndindex(self.batch):
                at = tuple(each[n] for each in indices)
                slices[at] = function(slices[at], updates[n])
        return result


def draw_case(rng):
    """`rng` is a random.Random."""
    region = rng.choice([*REGIONS, "overwrite", "hash", "addf"])
    shape = tuple(rng.choice([1, 2, 3, 4, 8, 13, 40]) for _ in range(rng.randint(1, 3)))
    dims = tuple(sorted(rng.sample(range(len(shape)), rng.randint(1, len(shape)))))
    batch = rng.choice([(), (0,), (1,), (7,), (64,), (65,), (3, 50), (333,), (4200,)])
    case = Case(region, rng.choice(REGIONS[region].types), shape, batch, dims)
    case.index, case.is_dynamic = rng.choice([*INTEGERS, "index"]), rng.random() < 0.4
    case.is_unique = np.prod(batch) <= np.prod([shape[dim] for dim in dims]) and rng.random() < 0.5
    case.method = rng.choice([None, *case.get_methods()])
    return case
