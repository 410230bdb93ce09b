#!/usr/bin/python3
"""Shows what a GPU would run for the cases of benchmarks/dynamic.py, beside their static forms.

For each form it prints the workgroups of each launch, the bytes that all invocations access, and
the instructions of each kernel's longest loop, or of all of it if it has none. It fails if the
dynamic form spills or accesses over 1.5 times the bytes, or if it leaves compute units idle and the
static form has over 1.5 times the workgroups. See docs/dynamic-sizes.md.
"""

import argparse
import pathlib
import re
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[3]
sys.path += [str(ROOT / "benchmarks"), str(ROOT / "test/harness")]

from dynamic import CASES  # noqa: E402
from dynamic_forms import get_template  # noqa: E402
from kernels import CHIPS, Compiler, fetch_driver  # noqa: E402

LIMIT = 1.5
# A call that accesses less than this for each compute unit takes as long as its launch.
LEAST_BYTES_PER_UNIT = 16 << 10


def count_bytes(kernels):
    return sum(kernel.subgroups * kernel.bytes_per_subgroup for kernel in kernels)


def describe(kernels):
    workgroups = "+".join(str(kernel.workgroups) for kernel in kernels)
    loops = (kernel.code.loops or [kernel.code.total] for kernel in kernels)
    lengths = "+".join(str(max(loop.total() for loop in each)) for each in loops)
    return f"{workgroups:>14} {count_bytes(kernels) / 1024:9.0f} {lengths:>14}"


def is_close(static, dynamic, units):
    if any(kernel.statistics["Spilled VGPRs"] for kernel in dynamic):
        return False
    if count_bytes(dynamic) < LEAST_BYTES_PER_UNIT * units:
        return True
    wanted, busy = (min(units, max(k.workgroups for k in form)) for form in (static, dynamic))
    return count_bytes(dynamic) <= LIMIT * count_bytes(static) and wanted <= LIMIT * busy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--chip", choices=CHIPS, default="navi21")
    add("--only", type=re.compile, default="", metavar="REGEX", help="keep the names that match")
    add("--sizes", type=int, nargs="+", default=[1, 7, 512], help="(default: 1 7 512)")
    add("--bin", type=pathlib.Path, default=ROOT / "build/bin", help="the folder of the tools")
    options = parser.parse_args()
    chip, outcomes = CHIPS[options.chip], []
    print(f"{'static, then dynamic':45}", *[f"{'workgroups':>14} {'KiB':>9} {'loop':>14}"] * 2)
    with tempfile.TemporaryDirectory() as name:
        path = pathlib.Path(name, "program.mlir")
        compiler = Compiler(options.bin, fetch_driver(), chip, path.parent)
        for case in (case for case in CASES if options.only.search(case.name)):
            for sizes in case.vary(options.sizes):
                notes = "".join(
                    f"// INPUT: {'x'.join(map(str, x.shape))}xf{x.itemsize * 8} uniform -1 1\n"
                    for x in get_template(case.template, sizes).make_inputs(sizes)
                )
                forms = []
                for text in case.write(sizes), case.write_dynamic():
                    path.write_text(notes + text)
                    forms.append(compiler.measure(path))
                outcomes.append(is_close(*forms, chip.compute_units))
                shown = " ".join(f"{dim}={n}" for dim, n in sizes.items())
                verdict = "" if outcomes[-1] else "FAR"
                print(f"{case.name:18} {shown:26}", *map(describe, forms), verdict, flush=True)
    print(sum(outcomes), "close of", len(outcomes))
    return int(not outcomes or not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
