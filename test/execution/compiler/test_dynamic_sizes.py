"""Each specialization of kernels with dynamic sizes, at the edges of what it assumes, beside numpy.

With TOSPIRV_ALL_KINDS set, this takes every kind of program, for the device and for a GPU.
"""

import itertools
import json
import math
import os
import pathlib
import re
import subprocess
import sys

import numpy as np

from runs import Bundle, error_of, input_flags, write_target

sys.path.append(str(pathlib.Path(__file__).resolve().parents[3] / "benchmarks"))
from dynamic_forms import get_template

DEVICE, GPU = f"--target={write_target('device.json')}", "--target=vulkan-minimal"
IS_LONG = "TOSPIRV_ALL_KINDS" in os.environ
# Each band's first and last size, and sizes that 4, 8 and 16 divide but that no larger tile does.
EDGES = [1, 2, 3, 4, 7, 8, 15, 16, 20, 24, 31, 32, 36, 40, 48, 127, 128, 129, 132, 136, 144, 1040]


def admits(part, size):
    """Whether `size` is in the set that a part of a specialization's name describes."""
    form = r"(?:from(\d+)|(\d+)(?:to(\d+))?)(?:by(\d+))?"
    start, least, most, divisor = re.fullmatch(form, part).groups()
    high = math.inf if start else int(most or least)
    return int(start or least) <= size <= high and size % int(divisor or 1) == 0


class Program:
    """A template with one kernel. `dynamic` has its dynamic sizes, in the order of its loops."""

    def __init__(self, name, dynamic, static, *flags, hints=None, change=lambda text: text):
        self.template, self.dynamic, self.static = get_template(name, static), dynamic, static
        self.text = change(self.template.write(static, hints))
        command = ["tospirv-compile", "-", "-o", "bundle", *flags]
        subprocess.run(command, input=self.text, text=True, check=True)
        manifest = json.loads(pathlib.Path("bundle/manifest.json").read_text())
        self.kernels = {kernel["name"]: kernel for kernel in manifest["variants"][0]["kernels"]}
        self.general = next(iter(self.kernels))
        self.special = [name for name in self.kernels if name.endswith("_only")]

    def choose(self, sizes):
        for name in self.special:
            parts = name.removeprefix(self.general).split("_")[1:-1]
            if all(admits(part, size) for part, size in zip(parts, sizes, strict=True)):
                return name
        return self.general

    def check(self, sizes, kernel=None):
        """Calls the program, and sees that only `kernel` runs: by default, the first that suits."""
        inputs = self.template.make_inputs(self.static | dict(zip(self.dynamic, sizes)))
        command = ["tospirv-run", "bundle", *input_flags(inputs), "--output=out.npy", "--profile"]
        done = subprocess.run(command, check=True, capture_output=True, text=True)
        where, want = f"{sizes} of\n{self.text}", self.template.expect(inputs)
        got = np.load("out.npy")
        assert got.shape == want.shape, where
        np.testing.assert_allclose(got, want, 1e-4, 1e-4 * np.abs(want).max(initial=0), True, where)
        ran = set(re.findall(r"\w+", done.stdout + done.stderr)) & set(self.kernels)
        assert want.size == 0 or ran == {kernel or self.choose(sizes)}, (ran, where)

    def check_each(self):
        """Runs each kernel with its least sizes, and with some that leave a ragged edge."""
        calls = {}
        for sizes in sorted(itertools.product(EDGES, repeat=len(self.dynamic)), key=math.prod):
            # A larger image of 16 channels would go to the fallback for large arrays.
            if math.prod(sizes) <= 2**21:
                calls.setdefault(self.choose(sizes), []).append(sizes)
        assert self.special, self.text
        for name, suited in calls.items():
            ragged = [s for s in suited if max(s) < 200 and all(n % 32 for n in s)]
            chosen = [*suited[: IS_LONG or not ragged], *ragged[-1:]]
            for sizes in dict.fromkeys(chosen):
                self.check(sizes, name)


def test_kinds():
    for target in [DEVICE, GPU]:
        cases = [("bias", "RC", {})] if target == GPU else [("matmul", "M", {"K": 64, "N": 256})]
        if IS_LONG:
            cases = [
                *((name, "RC", {}) for name in ("softmax", "row_sums", "column_sums", "bias")),
                ("transpose", "CR", {}),
                ("matmul", "MNK", {}),
                ("matmul_f16", "MK", {"N": 256}),
                ("linear", "BT", {"K": 64, "N": 96}),
                ("batch_matmul", "MN", {"B": 9, "K": 64}),
                ("convolution", "BHW", {}),
            ]
        for name, dynamic, static in cases:
            program = Program(name, dynamic, static, target)
            program.check_each()
            program.check([0] * len(dynamic))


def test_hints():
    # The static kernel is the only specialization, and other sizes are still right.
    program = Program("row_sums", "RC", {}, GPU, hints={"x": "[5, 40]"})
    assert program.special == ["reduction_0_5_40_only"], program.special
    for sizes in [(5, 40), (5, 41), (6, 40)]:
        program.check(sizes)

    def refuses(hint, message, static=None):
        text = program.template.write(static or {}, {"x": hint})
        error = error_of(["tospirv-compile", "-", "-o", "refused", "--generic-strategy"], text)
        assert re.search(rf":1:\d+: error: .*{message}", error), error

    for hint in ["[1]", "7"]:
        refuses(hint, "needs a list with an entry for each dimension of 'tensor<\\?x\\?xf32>'")
    for entry in ["-1", "[2, 1]", "[1]", '"any"', "false", "4294967296"]:
        refuses(f"[[], {entry}]", "is a size, a range such as")
    refuses("[5, [1, 8]]", "entry 1 of .* contradicts the static size", {"C": 40})
    scalar = "func.func @main(%n: index {tospirv.sizes = [8]}) { return }"
    error = error_of(["tospirv-compile", "-", "-o", "refused"], scalar)
    assert "to bound an integer, use a cf.assert" in error, error
    error = error_of(["tospirv-compile", "-", "-o", "refused"], scalar.replace("sizes", "size"))
    assert 'unknown attribute "tospirv.size"' in error, error


def test_short_reductions():
    """A loop that is known to be short becomes a branch for each bit of its size."""
    # With device addresses, one kernel serves sizes up to 15.
    target = json.loads(pathlib.Path("device.json").read_text())
    target["capabilities"] = [name for name in target["capabilities"] if "Address" not in name]
    pathlib.Path("bound.json").write_text(json.dumps(target))
    program = Program("matmul", "K", {"M": 512, "N": 512}, "--target=bound.json")
    assert re.search(r"_[124]to7_only", " ".join(program.special)), program.special
    for length in range(9):
        program.check([length])


def test_fallbacks():
    """Sizes that suit a specialization, but not the device, go to the general kernel's fallback."""
    small = f"--target={write_target('small.json', storage_buffer_range=4096)}"
    program = Program("add", "RC", {}, small, hints={"x": "[40, 64]"})
    assert list(program.kernels) == [
        program.general,
        f"{program.general}_windows",
        *program.special,
    ]
    program.check((40, 64), f"{program.general}_windows")


def test_reciprocals():
    """A division by a size is a multiplication, which must be exact for any operands."""
    text = """func.func @main(%x: tensor<?xi32>, %empty: tensor<0x?xi32>)
        -> (tensor<?xi32>, tensor<?xi32>) {
      %c1 = arith.constant 1 : index
      %size = tensor.dim %empty, %c1 : tensor<0x?xi32>
      %divisor = arith.maxui %size, %c1 : index
      %mask = arith.constant 0x7FFFFFFF : i32
      %results:2 = linalg.generic {iterator_types = ["parallel"],
          indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>]}
          outs(%x, %x : tensor<?xi32>, tensor<?xi32>) {
      ^bb0(%element: i32, %unused: i32):
        %positive = arith.andi %element, %mask : i32
        %dividend = arith.index_cast %positive : i32 to index
        %quotient = arith.divui %dividend, %divisor : index
        %remainder = arith.remui %dividend, %divisor : index
        %q = arith.index_cast %quotient : index to i32
        %r = arith.index_cast %remainder : index to i32
        linalg.yield %q, %r : i32, i32
      } -> (tensor<?xi32>, tensor<?xi32>)
      return %results#0, %results#1 : tensor<?xi32>, tensor<?xi32>
    }"""
    bundle = Bundle("division", text, "--max-specializations=0")
    assert bundle.kernels[0]["push_constants"][-1] == "i32", "the kernel takes no reciprocal"
    most = 2**31 - 1
    for divisor in [1, 3, 2**16, 2**16 + 1, 2**30 + 1, most]:
        multiples = np.linspace(0, most // divisor, 100, dtype=np.int64) * divisor
        x = np.clip([*multiples - 1, *multiples, most], 0, most).astype(np.int32)
        bundle.check("main", [x, np.zeros((0, divisor), np.int32)], np.divmod(x, divisor))


def test_tuning():
    def tune(keys):
        simplest = "#tospirv.strategy<tile = [1, 1] axes = [<loops = [0], invocations = 2>]>"
        kernels = [{"key": key, "strategy": simplest} for key in keys]
        tuning = {"format_version": 1, "target": "vulkan-minimal", "kernels": kernels}
        pathlib.Path("tuning.json").write_text(json.dumps(tuning))
        program = Program("row_sums", "RC", {}, GPU, "--tuning=tuning.json", hints=hints)
        return {name: k.get("strategy") == simplest for name, k in program.kernels.items()}

    hints = {"x": "[5, 40]"}
    (whole,) = (
        kernel["key"]
        for kernel in Program("row_sums", "RC", {}, GPU, "--max-specializations=0").kernels.values()
        if "key" in kernel
    )
    # An entry for the kernel at all sizes leaves it without specializations.
    tuned = tune([whole])
    assert tuned["reduction_0"] and "reduction_0_5_40_only" not in tuned, tuned
    tuned = tune([f"{whole}-5_40"])
    assert tuned["reduction_0_5_40_only"] and not tuned["reduction_0"], tuned
    tuned = tune([f"{whole}-rest"])
    assert tuned["reduction_0"] and not tuned["reduction_0_5_40_only"], tuned


test_kinds()
test_hints()
test_short_reductions()
test_fallbacks()
test_reciprocals()
test_tuning()
