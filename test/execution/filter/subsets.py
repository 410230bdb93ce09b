#!/usr/bin/python3
"""Converts kernels a subset of their dialects at a time, with `filter-dialects`.

After each subset the IR must verify. Converting the rest must then give one valid module, which
computes what numpy does. The subsets take turns with the places of the output and the ways to
state a target. With --all, each subset of the first eight dialects meets each place.
"""

import argparse
import dataclasses
import itertools
import pathlib
import random
import re
import subprocess
import sys

import numpy as np

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "opmatrix"))

import kernel
import stages

INPUTS = pathlib.Path(__file__).with_name("Inputs")
DIALECTS = ["gpu", "func", "arith", "memref", "scf", "vector", "math", "index"]
DIALECTS += ["cf", "affine", "ub"]
TARGET = kernel.TARGETS["minimal"]
# A target that must lose to the nearer one: its modules would declare what TARGET lacks.
DECOY = kernel.TARGETS["full"].attribute()
# How a target is stated: on the gpu.module, in its list, or on one of two modules around it.
STATEMENTS = [
    {"own": TARGET.attribute(), "listed": DECOY, "outer": DECOY},
    {"listed": f"#nvvm.target, {TARGET.attribute()}, {DECOY}"},
    {"outer": TARGET.attribute()},
    {"inner": TARGET.attribute(), "outer": DECOY},
    {"listed": TARGET.attribute(), "outer": DECOY},
]
COPY, NEST = "convert-gpu-modules=true", "convert-gpu-modules=true nest-in-gpu-module=true"
# The options of the runs with a filter, those of the last run, and whether the kernel is launched.
PLACES = [("", "", False), (COPY, COPY, True), (NEST, NEST, True), ("", COPY, True)]
PLACES += [(COPY, "", False), (NEST, "", False)]
SEPARATOR = "\n// -----\n"
rng = np.random.default_rng(0)


def mixed():
    """Returns the buffers of Inputs/mixed.mlir, before and after. All floats are whole numbers."""
    rows = rng.integers(-9, 10, (64, 12)).astype(np.float32)
    halves = rng.integers(-5, 6, (64, 4)).astype(np.float16)
    longs = rng.integers(0, 2**64, 64, np.uint64)
    counts, sums = np.array([0, 1, 250, 3], np.uint8), np.zeros(64, np.float32)
    lane = np.arange(64) % 4
    by = np.abs(halves[np.arange(64), lane])[::-1].astype(float)
    powers = [pow(int(long), 2 ** int(n), 2**64) for long, n in zip(longs, lane, strict=True)]
    total = np.where(lane == 0, rows[:, 0], (halves.astype(float) ** 2).sum(1)) + 26
    after = [np.abs(rows * (by**lane)[:, None]), halves, powers, counts + 16, total]
    return [rows, halves, longs, counts, sums], after


def plain():
    """The same for Inputs/plain.mlir."""
    rows = rng.integers(-99, 100, (64, 8)).astype(np.float32)
    lane = np.arange(64) % 4
    own = rows[np.arange(64), lane]
    halved = np.where((lane < 3)[:, None], rows / 2, rows)
    sums = own[::-1] ** 2 + np.where(lane < 3, np.abs(halved[:, 7]), 1)
    sums += 2 * np.array([2, 3, 5, 7])[lane]
    return [rows, np.zeros(64, np.float32)], [halved, sums]


BUFFERS = {"mixed": mixed(), "plain": plain()}


@dataclasses.dataclass
class Case:
    name: str
    filters: list
    number: int

    def __post_init__(self):
        self.options, self.last, launched = PLACES[self.number % len(PLACES)]
        stated = STATEMENTS[self.number % len(STATEMENTS)]
        contents = (INPUTS / f"{self.name}.mlir").read_text()

        def attributes(where, *others):
            names = [*others, *([f"spirv.target_env = {stated[where]}"] if where in stated else [])]
            return f"attributes {{{', '.join(names)}}}"

        listed = f"[{stated['listed']}]" if "listed" in stated else ""
        self.text = f"""module {attributes("outer")} {{
            module {attributes("inner", "gpu.container_module")} {{
            gpu.module @kernels {listed} {attributes("own")} {{\n{contents}}}
            {host_code(contents) if launched else ""} }} }}"""

    def __str__(self):
        filters = " then ".join(",".join(each) for each in self.filters)
        return f"{self.name} {self.number}: {filters} ({self.options}), then the rest ({self.last})"


def host_code(contents):
    arguments = re.search(r"gpu.func @main\((.*?)\)\s", contents, re.S)[1]
    return f"""func.func @host({arguments}, %n: index) {{
        gpu.launch_func @kernels::@main blocks in (%n, %n, %n) threads in (%n, %n, %n)
            args({arguments})
        return
    }}"""


def convert(cases, passes):
    """Runs `passes(case)` on the text of each case, all in one process. Returns those that pass."""
    if not cases:
        return []
    inputs = [
        f'{case.text}\n{{-# external_resources: {{ mlir_reproducer: {{ pipeline: "builtin.module('
        f'{passes(case)})", verify_each: true, disable_threading: true }} }} #-}}'
        for case in cases
    ]
    command = ["tospirv-opt", "--split-input-file", "--run-reproducer"]
    done = subprocess.run(command, input=SEPARATOR.join(inputs), capture_output=True, text=True)
    if done.returncode == 0:
        for case, text in zip(cases, done.stdout.split(SEPARATOR), strict=True):
            case.text = text.split("{-#")[0]
        return cases
    if len(cases) == 1:
        print(f"{cases[0]}: {passes(cases[0])}: {done.stderr[:400]}")
        return []
    return convert(cases[: len(cases) // 2], passes) + convert(cases[len(cases) // 2 :], passes)


def convert_in_steps(cases):
    """Returns the cases that reach a module, which is then their text."""
    for step in range(max(len(case.filters) for case in cases)):

        def with_filter(case, step=step):
            names = ",".join(case.filters[step])
            return f"convert-to-spirv{{{case.options} filter-dialects={names} verify-phases=true}}"

        waiting = [case for case in cases if step >= len(case.filters)]
        cases = waiting + convert([case for case in cases if step < len(case.filters)], with_filter)
    return convert(cases, lambda case: f"convert-to-spirv{{{case.last}}},finish-spirv")


def execute(lane, name, module):
    serialize = [lane.tools.translate, "--no-implicit-module", "--serialize-spirv"]
    binary = lane.step("serialize", serialize, module.encode(), "invalid", "invalid")
    # finish-spirv has validated the module.
    if extra := stages.outside_target(binary, TARGET):
        return f"not in the target: {extra}"
    before, after = BUFFERS[name]
    (lane.folder / "module.spv").write_bytes(binary)
    for n, buffer in enumerate(before):
        buffer.tofile(lane.folder / f"in{n}")
    files = " ".join(f"in{n}:out{n}" for n in range(len(before)))
    status, detail = lane.ask(f"module.spv main 1 1 1 {files}")
    if status != "ok":
        return f"{status} {detail}"
    for n, (buffer, want) in enumerate(zip(before, after, strict=True)):
        got = np.fromfile(lane.folder / f"out{n}", buffer.dtype)
        if not np.array_equal(got, np.array(want, buffer.dtype).ravel()):
            return f"buffer {n} is wrong"
    return None


def list_cases(sample):
    def subsets(names):
        return [[*itertools.compress(names, bits)] for bits in np.ndindex(*[2] * len(names))]

    # Consecutive numbers give the eight extensions of a subset each place.
    first, others = DIALECTS[:8], DIALECTS[8:]
    filters = [("mixed", [a + b]) for a in subsets(first) for b in subsets(others)][1:]
    filters += [("plain", [[*each, "affine"]]) for each in subsets(first)]
    # Several runs with a filter, in random orders.
    shuffler = random.Random(0)
    chains = []
    for name in ["mixed", "plain"] * 50:
        order = shuffler.sample([*DIALECTS, "linalg", "tensor"], len(DIALECTS) + 2)
        chains.append((name, [order[:4], order[4:8], order[8:]]))
    cases = list(enumerate(filters + chains))
    if sample is not None:
        # The first kind far outnumbers the others, and gets only half of the sample.
        count = 2 ** len(DIALECTS) - 1
        chosen = shuffler.sample(cases[:count], sample // 2)
        cases = chosen + shuffler.sample(cases[count:], sample - len(chosen))
    return [Case(name, each, number) for number, (name, each) in cases]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="try all subsets")
    parser.add_argument("--sample", type=int, default=48, help="or else so many (default 48)")
    options = parser.parse_args()
    cases = list_cases(None if options.all else options.sample)
    lane = stages.Lane(stages.Tools("tospirv-opt", "", 60, False))
    faults, right = {}, 0
    for start in range(0, len(cases), 64):
        for case in convert_in_steps(cases[start : start + 64]):
            try:
                module = stages.spirv_module(case.text)
                module = re.sub(r"^ +", "", module, flags=re.M)
                if module not in faults:
                    faults[module] = execute(lane, case.name, module)
                fault = faults[module]
            except stages.Failed as failure:
                fault = failure.result
            if fault:
                print(f"{case}: {fault}")
            right += not fault
    lane.close()
    print(f"{right} right, in {len(faults)} different modules, of {len(cases)}")
    return 0 if right == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
