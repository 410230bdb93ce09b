#!/usr/bin/python3
"""Times programs with dynamic sizes beside the same programs with those sizes static.

Each program is compiled once with dynamic sizes. One of those at a time is then given each value,
while the others keep their usual ones. Every result is checked. The exit status is 1 if one is
wrong, or if a ratio is above the limit. See docs/dynamic-sizes.md.
"""

import argparse
import dataclasses
import json
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import numpy as np

from dynamic_forms import Array, get_template

ROOT = pathlib.Path(__file__).resolve().parent.parent
# A form's turn in a round lasts about this long, within the bounds on calls.
TURN_MS = 100
MIN_CALLS, MAX_CALLS = 2, 100
# Noise only adds time, often to a whole turn. So forms that differ by more than CLOSE, in either
# direction, get this many times more rounds.
CLOSE, MORE_ROUNDS = 1.25, 4
# Of the largest expected value. The reference sums in f64.
TOLERANCE = 1e-4


@dataclasses.dataclass
class Case:
    template: str
    usual: dict[str, int]
    dynamic: str

    @property
    def name(self) -> str:
        return f"{self.template}/{self.dynamic}"

    def write(self, static: dict[str, int]) -> str:
        return get_template(self.template, static).write(static)

    def write_dynamic(self) -> str:
        return self.write({dim: n for dim, n in self.usual.items() if dim not in self.dynamic})

    def vary(self, values: list[int]) -> Iterator[dict[str, int]]:
        """Gives each set of sizes once."""
        all_ = ((*(self.usual | {dim: n}).items(),) for dim in self.dynamic for n in values)
        return map(dict, dict.fromkeys(all_))


SQUARE = {"M": 512, "K": 512, "N": 512}
ROWS = {"R": 512, "C": 512}
CASES = [
    *(Case("matmul", SQUARE, dynamic) for dynamic in ("M", "K", "N", "MKN")),
    Case("matmul_f16", SQUARE, "M"),
    Case("linear", {"B": 1, "T": 16, "K": 128, "N": 256}, "BT"),
    # One query against a long cache.
    Case("batch_matmul", {"B": 9, "M": 1, "K": 64, "N": 1900}, "MN"),
    Case("batch_matmul", {"B": 8, "M": 64, "K": 64, "N": 64}, "BMKN"),
    Case("attention", {"H": 4, "T": 512}, "T"),
    *(Case("softmax", ROWS, dynamic) for dynamic in ("R", "C", "RC")),
    *(Case(name, ROWS, "RC") for name in ("row_sums", "column_sums", "add", "bias", "transpose")),
    Case("convolution", {"B": 1, "H": 14, "W": 14}, "B"),
    Case("convolution", {"B": 1, "H": 56, "W": 56}, "BHW"),
]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", type=re.compile, default="", metavar="REGEX", help="keep the names that match")
    add("--sizes", type=int, nargs="+", default=[1, 7, 512], help="(default: 1 7 512)")
    add("--rounds", type=int, default=3, help="interleaved rounds (default: 3)")
    add("--limit", type=float, default=1.5, help="the highest ratio that passes (default: 1.5)")
    add("--device", type=int, default=0, help="a number from tospirv-run --list-devices")
    add("--bin", type=pathlib.Path, default=ROOT / "build/bin", help="the folder of the tools")
    options = parser.parse_args()
    if options.rounds < 1 or min(options.sizes) < 1:
        parser.error("--rounds and --sizes must be at least 1")
    if not any(options.only.search(case.name) for case in CASES):
        parser.error("nothing is selected")
    return options


class Tools:
    def __init__(self, options: argparse.Namespace, work: pathlib.Path) -> None:
        self.work = work
        self.compiler = options.bin / "tospirv-compile"
        self.runner = [options.bin / "tospirv-run", f"--device={options.device}"]
        self.target = work / "target.json"
        self.target.write_bytes(subprocess.check_output([*self.runner, "--dump-target"]))
        self.inputs: list[str] = []

    def compile(self, name: str, text: str) -> pathlib.Path:
        command = [self.compiler, "-", "-o", self.work / name, f"--target={self.target}"]
        subprocess.run(list(map(str, command)), input=text, text=True, check=True)
        return self.work / name

    def set_inputs(self, inputs: list[Array]) -> None:
        self.inputs = []
        for n, array in enumerate(inputs):
            np.save(self.work / f"input{n}.npy", array)
            self.inputs.append(f"--input={self.work}/input{n}.npy")

    def time(self, bundle: pathlib.Path, calls: int, expected: Array) -> float:
        """The least time of `calls` calls, in milliseconds, after one that is checked."""
        output = self.work / "output.npy"
        flags = [*self.inputs, f"--output={output}", f"--benchmark={calls}"]
        lines = subprocess.check_output([*self.runner, bundle, *flags]).splitlines()
        np.testing.assert_allclose(
            np.load(output), expected, rtol=0, atol=TOLERANCE * np.abs(expected).max()
        )
        return float(json.loads(lines[-1])["min_ms"])


def measure(case: Case, tools: Tools, options: argparse.Namespace) -> Iterator[float]:
    """Prints a line for each set of sizes, and gives its ratio."""
    dynamic = tools.compile("dynamic", case.write_dynamic())
    for sizes in case.vary(options.sizes):
        static = tools.compile("static", case.write(sizes))
        template = get_template(case.template, sizes)
        inputs = template.make_inputs(sizes)
        expected = template.expect(inputs)
        tools.set_inputs(inputs)
        best = {bundle: tools.time(bundle, MIN_CALLS, expected) for bundle in (static, dynamic)}
        calls = min(max(round(TURN_MS / max(best.values())), MIN_CALLS), MAX_CALLS)
        for rounds in options.rounds, options.rounds * MORE_ROUNDS:
            for bundle in [static, dynamic] * rounds:
                best[bundle] = min(best[bundle], tools.time(bundle, calls, expected))
            ratio = best[dynamic] / best[static]
            if 1 / CLOSE <= ratio <= CLOSE:
                break
        shown = " ".join(f"{dim}={n}" for dim, n in sizes.items())
        times = f"{best[static]:9.3f} {best[dynamic]:10.3f} {ratio:6.2f}"
        print(f"{case.name:18} {shown:26} {times}", flush=True)
        yield ratio


def main() -> int:
    options = parse_options()
    with tempfile.TemporaryDirectory() as folder:
        tools = Tools(options, pathlib.Path(folder))
        print("Device:", json.loads(tools.target.read_text())["name"])
        print(f"{'program/dynamic':18} {'sizes':26} static ms dynamic ms  ratio")
        chosen = (case for case in CASES if options.only.search(case.name))
        ratios = [ratio for case in chosen for ratio in measure(case, tools, options)]
    above = sum(ratio > options.limit for ratio in ratios)
    print(
        f"Geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f};",
        f"{above} of {len(ratios)} are above {options.limit}",
    )
    return int(above > 0)


if __name__ == "__main__":
    sys.exit(main())
