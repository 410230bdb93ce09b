#!/usr/bin/python3
"""Runs random networks of layers at the sizes of real models, and compares with numpy.

The compiler chooses each strategy itself, for a random target that the device can run; most are
described as GPUs. A network and its target depend only on their number, on --constants and on the
device. The exit status is 1 unless all are right. The tools are those on the PATH. See
docs/testing.md.
"""

import argparse
import collections
import concurrent.futures
import functools
import json
import os
import pathlib
import random
import re
import shutil
import subprocess
import sys
import tempfile

import numpy as np

from layers import make_network
from network import CALLS, DTYPES

OPTIONAL = ["Int8|8Bit", "Float16|16BitAccess", "GroupNonUniform(Arithmetic|Clustered)"]
OPTIONAL += ["GroupNonUniform.", "DotProduct"]


class Failure(Exception):
    pass


def make_target(number, device, has_constants):
    rng, target = random.Random(f"target {number}"), json.loads(device)
    # Only a CPU's target has its weights laid out anew.
    if rng.random() < (0.75 if has_constants else 0.15):
        return target
    if rng.random() < 0.15:
        return {}
    for pattern in OPTIONAL:
        if rng.random() < 0.15:
            kept = [each for each in target["capabilities"] if not re.search(pattern, each)]
            target["capabilities"] = kept
            target.pop("matrices", None)
    # With no cost for compiling, a small problem gets the long kernels of a large one.
    costs = rng.choice([{}, {"compilation": 0}])
    units = rng.choice([0, 1, 4, 36, 96])
    return target | {"device_kind": "gpu", "compute_units": units, "costs": costs}


def run_tool(options, folder, *command):
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, timeout=options.timeout
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{command[0]} ran out of time") from None
    if done.returncode:
        reason = (done.stderr + done.stdout).partition("\n")[0][:300]
        raise Failure(f"{command[0]} ended with status {done.returncode}: {reason}")


def check_call(options, folder, net, results, call):
    command = ["tospirv-run", "bundle"]
    for n, tensor in enumerate(net.arguments):
        np.save(folder / f"input{n}.npy", tensor.arrays[call].astype(DTYPES[tensor.element]))
        command.append(f"--input=input{n}.npy")
    run_tool(options, folder, *command, *(f"--output=output{n}.npy" for n in range(len(results))))
    for n, (tensor, tolerance) in enumerate(results):
        actual, expected = np.load(folder / f"output{n}.npy"), tensor.arrays[call]
        np.save(folder / f"expected{n}.npy", expected)
        if actual.shape != expected.shape:
            raise Failure(f"result {n} has the shape {actual.shape}, not {expected.shape}")
        if wrong := np.count_nonzero(~np.isclose(actual, expected, rtol=tolerance, atol=0)):
            raise Failure(f"{wrong} of {expected.size} elements of result {n} are wrong")


def judge(options, device, number):
    """Returns why the network failed, or None, and the fields of its kernels' strategies."""
    net, results = make_network(number, options.constants)
    is_dynamic = any(size.is_dynamic for tensor in net.arguments for size in tensor.sizes)
    failure, fields = None, set()
    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(scratch)
        (folder / "program.mlir").write_text(net.spell_function([x for x, _ in results]))
        (folder / "target.json").write_text(
            json.dumps(make_target(number, device, options.constants))
        )
        try:
            arguments = ["program.mlir", "--target=target.json", "-o", "bundle"]
            run_tool(options, folder, "tospirv-compile", *arguments)
            manifest = (folder / "bundle/manifest.json").read_text()
            fields = set(re.findall(r"tospirv\.(?:flat|transpose)|\w+(?= = )|addressed", manifest))
            for call in range(CALLS if is_dynamic else 1):
                check_call(options, folder, net, results, call)
        except Failure as error:
            failure = f"{number}: {error}"
        if failure or options.keep:
            shutil.copytree(folder, options.out / str(number), dirs_exist_ok=True)
    return failure, fields


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("numbers", type=int, nargs="*", help="the networks to try, in place of a range")
    add("--first", type=int, default=0, help="the number of the first network (default 0)")
    add("--count", type=int, default=100, help="how many to try (default 100)")
    add(
        "--constants",
        action="store_true",
        help="make weights constants, mostly for the device itself",
    )
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--timeout", type=float, default=120, help="seconds for each tool (default 120)")
    add("--out", type=pathlib.Path, default="build/networks", help="for the files of failures")
    add("--keep", action="store_true", help="keep the files of those that are right too")
    add("--verbose", action="store_true", help="count the networks with each field of a strategy")
    options = parser.parse_args()
    if not shutil.which("tospirv-run") or options.count < 1:
        parser.error("tospirv-run must be on the PATH, and the count positive")
    options.numbers = options.numbers or range(options.first, options.first + options.count)
    return options


def main():
    options = parse_options()
    # Each kernel runs once, so most of the time would be the driver's optimizer's.
    os.environ.update(MESA_SHADER_CACHE_DISABLE="true", GALLIVM_PERF="nopt")
    device = subprocess.check_output(["tospirv-run", "--dump-target"], text=True)
    right, total, counts = 0, len(options.numbers), collections.Counter()
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        for failure, fields in pool.map(functools.partial(judge, options, device), options.numbers):
            if failure:
                print(failure, flush=True)
            right += not failure
            counts.update(fields)
    if options.verbose:
        print("".join(f"{count:5} {field}\n" for field, count in sorted(counts.items())), end="")
    if right < total:
        print(f"the files of those that failed are in {options.out}")
    print(f"{right} right of {total}")
    return int(right < total)


if __name__ == "__main__":
    sys.exit(main())
