"""Random programs that insert and scatter into tensors, kept in loops, memrefs and globals.

Their point is aliasing: old versions of a tensor stay in use at random, so a copy that is wrongly
elided changes a result. Each op is built both as text and as a step, a function that runs it on a
dictionary of numpy values.
"""

import contextlib
import random

import numpy as np

ROWS, COLUMNS = 5, 4
ROW = f"tensor<{COLUMNS}xi32>"


class Program:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.is_dynamic = rng.random() < 0.3
        shape = f"{'?' if self.is_dynamic else ROWS}x{COLUMNS}xi32"
        self.tensor, self.memref = f"tensor<{shape}>", f"memref<{shape}>"
        self.x_is_writable = rng.random() < 0.5
        self.lines, self.steps, self.count, self.depth = [], [], 0, 0
        self.tensors, self.indices = ["%x", "%y"], ["%c0", "%c1", "%i", "%j"]
        self.memrefs = ["%m", "%n", "%own"]
        self.globals = [] if self.is_dynamic else ["@state", "@zeros"]
        self.add_ops(rng.randint(2, 8))
        self.results = [self.pick() for _ in range(rng.randint(1, 2))]
        self.results += [self.load(each) for each in [*self.globals, "%own"] if rng.random() < 0.7]

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def emit(self, text, function=None):
        name = self.name()
        self.lines.append(f"{name} = {text}")
        if function:
            self.steps.append(lambda values: values.update({name: function(values)}))
        return name

    def pick(self):
        """Returns a tensor, most often the latest, which then may have no other use."""
        return self.tensors[-1] if self.rng.random() < 0.7 else self.rng.choice(self.tensors)

    def row(self):
        source, at = self.rng.choice(["%x", self.pick()]), self.rng.choice(self.indices)
        place = f"{source}[{at}, 0] [1, {COLUMNS}] [1, 1] : {self.tensor} to {ROW}"
        row = self.emit(f"tensor.extract_slice {place}", lambda v: v[source][v[at]])
        return self.emit(f"arith.addi {row}, %ones : {ROW}", lambda v: v[row] + 1)

    def insert(self, row=None, target=None, at=None):
        if not row:
            row, target, at = self.row(), self.pick(), self.rng.choice(self.indices)

        def function(values):
            result = values[target].copy()
            result[values[at]] = values[row]
            return result

        place = f"{target}[{at}, 0] [1, {COLUMNS}] [1, 1] : {ROW} into {self.tensor}"
        self.tensors.append(self.emit(f"tensor.insert_slice {row} into {place}", function))

    def scatter(self):
        """Adds two rows, whose places may be the same."""
        rows, target = [self.row(), self.row()], self.pick()
        places, pair = self.rng.choices(self.indices, k=2), f"tensor<2x{COLUMNS}xi32>"
        flat = f"tensor<{2 * COLUMNS}xi32>"
        joined = self.emit(f"tensor.concat dim(0) {', '.join(rows)} : ({ROW}, {ROW}) -> {flat}")
        sizes = f"output_shape [2, {COLUMNS}] : {flat} into {pair}"
        updates = self.emit(f"tensor.expand_shape {joined} [[0, 1]] {sizes}")
        indices = self.emit(f"tensor.from_elements {', '.join(places)} : tensor<2xindex>")

        def function(values):
            result = values[target].copy()
            for row, at in zip(rows, places):
                result[values[at]] += values[row]
            return result

        method = self.rng.choice(["serial", "serial", "atomic", "bins"])
        text = f"""tospirv.scatter {updates} into {target}[{indices}] dims = [0]
            {{tospirv.strategy = "{method}"}} : {pair} into {self.tensor}[tensor<2xindex>] {{
          ^bb0(%old: i32, %update: i32):
            %sum = arith.addi %old, %update : i32
            tospirv.yield %sum : i32 }}"""
        self.tensors.append(self.emit(text, function))

    def insert_twice(self):
        """Inserts a row of faults, and later overwrites it."""
        target, at, faults = self.pick(), self.rng.choice(self.indices), self.row()
        zeros = self.emit(f"arith.andi {faults}, %zeros : {ROW}")
        row = self.emit(f"arith.divui %ones, {zeros} : {ROW}", lambda v: v[faults])
        before = [*self.tensors]
        self.insert(row, target, at)
        hidden, self.tensors = self.tensors[-1], before
        for place in [self.rng.choice(self.indices)] * self.rng.randint(0, 1) + [at]:
            self.insert(self.row(), hidden, place)
            hidden = self.tensors.pop()
        self.tensors.append(hidden)

    def insert_many(self):
        for _ in range(self.rng.choice([2, 9])):
            self.insert()

    def add(self):
        a, b = self.pick(), self.rng.choice(self.tensors)
        self.tensors.append(
            self.emit(f"arith.addi {a}, {b} : {self.tensor}", lambda v: v[a] + v[b])
        )

    def select(self):
        a, b, flag = self.pick(), self.rng.choice(self.tensors), self.condition()
        text = f"arith.select {flag}, {a}, {b} : {self.tensor}"
        self.tensors.append(self.emit(text, lambda v: v[a] if v[flag] else v[b]))

    def load(self, place=None):
        place = place or self.rng.choice(self.memrefs + self.globals)
        if place in self.globals:
            text = f"ml_program.global_load {place} : {self.tensor}"
        else:
            view = self.emit(f"bufferization.to_tensor {place} : {self.memref} to {self.tensor}")
            text = f"bufferization.alloc_tensor() copy({view}) : {self.tensor}"
        self.tensors.append(self.emit(text, lambda v: v[place].copy()))
        return self.tensors[-1]

    def store(self, place=None):
        place, tensor = place or self.rng.choice(self.memrefs + self.globals), self.pick()
        if place in self.globals:
            self.lines.append(f"ml_program.global_store {place} = {tensor} : {self.tensor}")
        else:
            self.materialize(tensor, place, self.tensor, self.memref)
        self.steps.append(lambda v: np.copyto(v[place], v[tensor]))

    def allocate(self):
        """Adds a memref that starts as a copy of a tensor."""
        sizes = "%rows" * self.is_dynamic
        text = f"memref.alloc({sizes}) : {self.memref}"
        self.memrefs.append(self.emit(text, lambda v: np.empty_like(v["%x"])))
        self.store(self.memrefs[-1])

    def select_memref(self):
        """Adds a second name for one of two memrefs."""
        a, b, flag = self.memrefs[-1], self.rng.choice(self.memrefs), self.condition()
        text = f"arith.select {flag}, {a}, {b} : {self.memref}"
        self.memrefs.append(self.emit(text, lambda v: v[a] if v[flag] else v[b]))

    def materialize(self, tensor, memref, *types):
        op = f"bufferization.materialize_in_destination {tensor} in writable {memref}"
        self.lines.append(f"{op} : ({', '.join(types)}) -> ()")

    def store_row(self):
        row, place, at = self.row(), self.rng.choice(self.memrefs), self.rng.choice(self.indices)
        type_ = f"memref<{COLUMNS}xi32, strided<[1], offset: ?>>"
        text = f"memref.subview {place}[{at}, 0] [1, {COLUMNS}] [1, 1] : {self.memref} to {type_}"
        self.materialize(row, self.emit(text), ROW, type_)
        self.steps.append(lambda v: v[place].__setitem__(v[at], v[row]))

    def update(self):
        """Loads, inserts, and stores back, perhaps with something else in between."""
        place = self.rng.choice(self.memrefs + self.globals)
        self.load(place)
        self.insert()
        self.add_ops(self.rng.choice([0, 0, 1]))
        self.store(place)

    def update_in_loop(self):
        place = self.rng.choice(self.memrefs + self.globals)
        self.load(place)
        self.loop()
        self.add_ops(self.rng.choice([0, 0, 1]))
        self.store(place)

    def condition(self):
        a, b = self.rng.sample(self.indices, 2)
        return self.emit(f"arith.cmpi ult, {a}, {b} : index", lambda v: v[a] < v[b])

    @contextlib.contextmanager
    def region(self, tensors=(), indices=()):
        """Gives the list of the region's steps."""
        outer = self.steps, self.tensors, self.indices, self.memrefs
        self.steps, self.memrefs, self.depth = [], [*self.memrefs], self.depth + 1
        self.tensors, self.indices = [*self.tensors, *tensors], [*self.indices, *indices]
        yield self.steps
        (self.steps, self.tensors, self.indices, self.memrefs), self.depth = outer, self.depth - 1

    def branch(self):
        flag, arms = self.condition(), []
        result = self.emit(f"scf.if {flag} -> {self.tensor} {{")
        for end in "} else {", "}":
            with self.region() as steps:
                self.add_ops(self.rng.randint(0, 2))
                arms.append((steps, self.pick()))
                self.lines += [f"scf.yield {arms[-1][1]} : {self.tensor}", end]

        def step(values):
            steps, yielded = arms[not values[flag]]
            values[result] = run(steps, values)[yielded]

        self.steps.append(step)
        self.tensors.append(result)

    def loop(self):
        count, end = self.rng.choice([1, 1, 2]), self.rng.choice(["%i", "%j"])
        initial = [self.pick() for _ in range(count)]
        counter, carried, results = self.name(), *([self.name() for _ in initial] for _ in "ab")
        pairs = ", ".join(f"{name} = {value}" for name, value in zip(carried, initial))
        types, names = ", ".join([self.tensor] * count), ", ".join(results)
        is_while = self.rng.random() < 0.3
        if is_while:
            self.lines += [
                f"{names}, {self.name()} = scf.while ({pairs}, {counter} = %c0)",
                f"    : ({types}, index) -> ({types}, index) {{",
            ]
            goes_on = self.emit(f"arith.cmpi ult, {counter}, {end} : index")
            arguments = "".join(f"{name}: {self.tensor}, " for name in carried)
            self.lines += [
                f"scf.condition({goes_on}) {', '.join(carried)}, {counter} : {types}, index",
                f"}} do {{ ^bb0({arguments}{counter}: index):",
            ]
        else:
            header = f"scf.for {counter} = %c0 to {end} step %c1 iter_args({pairs})"
            self.lines.append(f"{names} = {header} -> ({types}) {{")
        with self.region(carried, [counter]) as steps:
            self.add_ops(self.rng.randint(1, 3))
            yielded = [self.rng.choice(self.tensors[-4:]) for _ in initial[1:]] + [self.pick()]
            self.rng.shuffle(yielded)
            if is_while:
                following = self.emit(f"arith.addi {counter}, %c1 : index")
                self.lines.append(
                    f"scf.yield {', '.join(yielded)}, {following} : {types}, index }}"
                )
            else:
                self.lines.append(f"scf.yield {', '.join(yielded)} : {types} }}")

        def step(values):
            current = [values[name] for name in initial]
            for number in range(values[end]):
                values.update({counter: number, **dict(zip(carried, current))})
                current = list(map(run(steps, values).get, yielded))
            values.update(zip(results, current))

        self.steps.append(step)
        self.tensors += results

    def add_ops(self, count):
        kinds = [self.insert] * 6 + [self.load] * 2 + [self.store, self.store_row, self.update]
        kinds += [self.insert_many, self.add, self.select, self.allocate, self.select_memref]
        kinds += [self.scatter] * 2 + [self.insert_twice]
        if self.depth < 2:
            kinds += [self.loop] * 3 + [self.branch] + [self.update_in_loop] * 2
        for _ in range(count):
            self.rng.choice(kinds)()

    def spell(self):
        tensor, memref = self.tensor, self.memref
        types = ", ".join([tensor] * len(self.results))
        writable = f"bufferization.writable = {str(self.x_is_writable).lower()}"
        lines = [
            f"ml_program.global private mutable {name}(dense<{value}> : {tensor}) : {tensor}"
            for name, value in zip(self.globals, [7, 0])
        ]
        lines += [
            f"func.func @main(%x: {tensor} {{{writable}}}, %y: {tensor},",
            f"    %m: {memref}, %n: {memref},",
            f"    %i: index, %j: index) -> ({types}) {{",
            "%c0 = arith.constant 0 : index",
            "%c1 = arith.constant 1 : index",
            f"%ones = arith.constant dense<1> : {ROW}",
            f"%zeros = arith.constant dense<0> : {ROW}",
            f"%rows = tensor.dim %x, %c0 : {tensor}",
            f"%own = memref.alloc({'%rows' * self.is_dynamic}) : {memref}",
            "bufferization.materialize_in_destination %y in writable %own",
            f"    : ({tensor}, {memref}) -> ()",
        ]
        return "\n".join([*lines, *self.lines, f"return {', '.join(self.results)} : {types}", "}"])

    def expect(self, x, y, m, n, i, j):
        """Returns the results, and then the final contents of the memref arguments."""
        values = {"%x": x, "%y": y, "%m": m.copy(), "%n": n.copy(), "%own": y.copy()}
        values |= {"%c0": 0, "%c1": 1, "%i": i, "%j": j}
        values |= {"@state": np.full_like(x, 7), "@zeros": np.zeros_like(x)}
        return list(map(run(self.steps, values).get, [*self.results, "%m", "%n"]))


def run(steps, values):
    for step in steps:
        step(values)
    return values
