"""Usage: run_packed.py [OPTION OF tospirv-run]...

Checks and times the bundles that benchmarks/pack has put beside this file. It needs only numpy
and a Vulkan driver. The exit status is 1 if a run fails or a result is wrong.
"""

import json
import pathlib
import re
import subprocess
import sys
import tempfile

import numpy as np

import spec
from compare import difference

HERE = pathlib.Path(__file__).resolve().parent
CALLS = 20


def run_case(program: spec.Program, case: pathlib.Path) -> tuple[bool, str]:
    def numbered(prefix: str) -> list[str]:
        return [f"{prefix}{i}.npy" for i in range(len(list(case.glob(f"{prefix}*.npy"))))]

    with tempfile.TemporaryDirectory() as scratch:
        command = [str(HERE / "tospirv-run"), str(case.parent / "bundle"), *sys.argv[1:]]
        command += [f"--function={program.function}", f"--benchmark={CALLS}"]
        command += [f"--input={case / name}" for name in numbered("input")]
        command += [f"--output={scratch}/{name}" for name in numbered("expected")]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            return False, done.stderr.strip()
        for name in numbered("expected"):
            got, want = np.load(f"{scratch}/{name}"), np.load(case / name)
            if fault := difference(got, want, program.tolerance):
                return False, f"wrong: {fault}"
    ms = json.loads(done.stdout.splitlines()[-1])["median_ms"]
    units = {"FLOPS": "GFLOP/s", "BYTES": "GB/s"}
    amounts = re.findall(r"^// (FLOPS|BYTES): *(\d+)", program.text, re.M)
    rates = "".join(f"{int(amount) / ms / 1e6:10.1f} {units[kind]}" for kind, amount in amounts)
    return True, f"{ms:10.3f} ms{rates}"


def main() -> int:
    outcomes = []
    for source in sorted(HERE.glob("*/program.mlir")):
        program = spec.load(source)
        for case in program.cases:
            is_right, text = run_case(program, source.parent / case.name)
            print(f"{source.parent.name + '/' + case.name:44}{text}", flush=True)
            outcomes.append(is_right)
    print(f"{sum(outcomes)} right of {len(outcomes)}")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
