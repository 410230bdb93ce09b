"""Usage: packages.py SOURCE_DIR TOOLS_DIR"""

import json
import pathlib
import re
import subprocess
import sys

import numpy as np

from packed import arrays, summary

source, tools = map(pathlib.Path, sys.argv[1:])

# Goals and formulas find their benchmarks by name.
names = {path.stem for path in source.glob("benchmarks/programs/*/*.mlir")}
formulas = re.findall(r'"(\w+)"', (source / "benchmarks/packed/formulas.py").read_text())
assert {*summary.GOALS} <= {*formulas} <= names, {*formulas} - names


# A digest shows a fault in any element, sampled or not.
def wrap(values):
    return arrays.Array(values.dtype.str, list(values.shape), values.tobytes())


tolerance = {"atol": 0, "rtol": {"f": 5e-5}}
right = np.random.default_rng(0).uniform(1, 2, 20001).astype(np.float32)
right[77] = -np.inf
digest = json.loads(json.dumps(arrays.make_digest(wrap(right), 1024)))
assert not arrays.find_fault(wrap(right * np.float32(1.00001)), digest, tolerance)
assert arrays.find_fault(wrap(right[::-1]), digest, tolerance)
for position in 77, *range(128, 20001, 1657), 20000:
    for value in 0, np.nan:
        wrong = right.copy()
        wrong[position] = value
        assert arrays.find_fault(wrap(wrong), digest, tolerance), (position, value)

PROGRAM = """// FUNCTION: {name}
// INPUT: 100x100xf32 uniform 1 2
{notes}
func.func @{name}(%x: tensor<100x100xf32>) -> tensor<100x100xf32> {{
  %0 = arith.mulf %x, %x : tensor<100x100xf32>
  return %0 : tensor<100x100xf32>
}}
"""
NOTES = {
    **dict.fromkeys(["a_crash", "b_hang", "c_lie", "d_fine"], ""),
    "add_4096": "// FLOPS: 10000\n// BYTES: 80000",
    "heavy": "// FLOPS: 1000000000\n// BYTES: 80000",
}
pathlib.Path("programs").mkdir()
for name, notes in NOTES.items():
    pathlib.Path(f"programs/{name}.mlir").write_text(PROGRAM.format(name=name, notes=notes))
subprocess.run([source / "benchmarks/pack", "--no-tools", "made.pyz", "programs"], check=True)
pathlib.Path("made.pyz").rename("moved.pyz")

# Tools that go wrong on three of the programs.
pathlib.Path("bin").mkdir()
pathlib.Path("bin/tospirv-compile").symlink_to(tools / "tospirv-compile")
runner = pathlib.Path("bin/tospirv-run")
runner.write_text(f"""#!/bin/sh
case "$*" in
*=a_crash*) kill -KILL $$ ;;
*=b_hang*) sleep 1000 ;;
*=c_lie*) cp "${{4#--input=}}" "${{5#--output=}}" ;;
*) exec "{tools}/tospirv-run" "$@" ;;
esac
""")
runner.chmod(0o755)


def run(status, *flags):
    """Without `site`, Python finds neither numpy nor PyTorch."""
    command = [sys.executable, "-IS", "moved.pyz", "--bin=bin", "--rounds=1", "--no-torch", *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def read_results():
    stages = json.loads(pathlib.Path("report.json").read_text())["stages"]
    return {name: result for stage in stages.values() for name, result in stage.items()}


def read_outcomes():
    return [result["outcome"] for result in read_results().values()]


# The end of the budget is no fault of the program that it interrupts.
run(1, "--only=hang|fine", "--jobs=1", "--budget=2")
assert read_outcomes() == ["not reached"] * 2, read_results()
run(0, "--only=fine", "--resume")
assert read_outcomes() == ["not reached", "right"], read_results()

printed = run(1, "--stages", "suites", "--timeout=8")
assert read_outcomes() == ["crash", "timeout", "wrong", "right"], read_results()
assert "**wrong** c_lie: case default, output 0: got" in printed, printed

printed = run(0, "--stages", "goals", "benchmarks")
results = read_results()
assert [each["reference"] for each in results.values()] == ["CPU", "generic"], results
assert results["heavy"]["kernels"][0]["flops"] == 10000, results
assert re.search(r"\| add_4096 \|.*\d% \|.*85% of copy: (met|missed)", printed), printed

assert "no program is selected" in run(1, "--only=nothing")
assert "found no Vulkan device" in run(1, "--bin=missing")
assert "this package has no tools" in run(1, "--unpack=unpacked")
