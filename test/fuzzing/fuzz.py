#!/usr/bin/python3
"""Compiles random programs for random targets, runs them, and compares with numpy.

A program depends only on its number and the device. One that fails is shrunk, and saved as a
test. The exit status is 1 after a wrong result, a crash or a hang, or if 1% are refused.
"""

import argparse
import collections
import concurrent.futures
import functools
import json
import multiprocessing
import os
import pathlib
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile

import numpy as np

import graphs
import kernels
from choices import Choices, shrink
from device import CallFailed, Device
from scalars import FLOATS, INTEGERS

# Programs with consecutive numbers share a target, and a run of the compiler and the driver.
BATCH = 20
TIMEOUT_SECONDS = 120
OPTIONAL = [
    "Int8|8Bit",
    "Int16",
    "Int64",
    "Float16",
    "Float64",
    "8BitAccess",
    "16BitAccess",
    "GroupNonUniform.",
    "DotProduct",
    "SignedZero",
]


def make_target(batch, device):
    """Returns a target that the device can run, and flags for the compiler."""
    rng, target = random.Random(batch), json.loads(device)
    share = rng.choice([0, 0.3, 0.3, 1])
    for pattern in OPTIONAL:
        if rng.random() < share:
            target["capabilities"] = [
                c for c in target["capabilities"] if not re.search(pattern, c)
            ]
    target["device_kind"] = rng.choice(["cpu", "gpu"])
    target["spirv_version"] = min(target["spirv_version"], rng.choice(["1.3", "1.4", "1.5", "1.6"]))
    target["quirks"]["fast_uniform_loads"] = rng.random() < 0.5
    for field, value in [("limits", {}), ("subgroup_size", 0)]:
        if rng.random() < 0.3:
            target[field] = value
    if rng.random() < 0.3:
        target["quirks"]["max_loop_iterations"] = 65535
    target.pop("matrices", None)
    return target, [f"--strategy-rank={rng.choice([0, 0, 0, 1, 2, 3, 5, 1000])}"]


def make_program(number, target, replay=None):
    elements = [
        e for e in [*INTEGERS, *FLOATS] if e != "f64" or "Float64" in target["capabilities"]
    ]
    with np.errstate(all="ignore"):
        return (kernels, graphs)[number % 2].generate(Choices(number, replay), elements)


def call_all(library, bundle, programs, pipe):
    device = Device(library)
    loaded = device.load(bundle)
    for number, program in enumerate(programs):
        in_place = "memref" in program.text.partition("\n")[0]
        try:
            count = 0 if in_place else len(program.expected)
            outputs = device.call(loaded, f"f{number}", program.inputs, count)[in_place]
            fault = program.find_fault(outputs)
            pipe.send(("wrong", fault) if fault else ("right", ""))
        except CallFailed as error:
            pipe.send(("refused", str(error)))


def run_bundle(options, bundle, programs):
    """In a process of its own, which the driver or the validation layer may end."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.Process(
        target=call_all, args=(options.library, bundle, programs, sender)
    )
    child.start()
    child.join(TIMEOUT_SECONDS)
    status = child.exitcode
    child.kill()
    if status == 0:
        return [receiver.recv() for _ in programs]
    return [
        ("hang", "at run time") if status is None else ("crash", f"status {status} at run time")
    ]


def judge(options, target, flags, programs):
    """Returns an outcome and a reason for each program."""
    source = "".join(p.text.replace("@main", f"@f{n}") for n, p in enumerate(programs))
    with tempfile.TemporaryDirectory() as scratch:
        bundle, file = pathlib.Path(scratch, "bundle"), pathlib.Path(scratch, "target.json")
        file.write_text(json.dumps(target))
        command = [*options.compiler, "-", "-o", bundle, f"--target={file}", *flags]
        try:
            done = subprocess.run(
                command, input=source, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
            )
            reason = done.stderr.partition("\n")[0].partition("error: ")[2][:300]
            if done.returncode == 0:
                verdicts = run_bundle(options, bundle, programs)
            elif done.returncode != 1:
                verdicts = [("crash", f"status {done.returncode} from the compiler")]
            else:
                # An error in the words of a verifier is about the compiler's own IR.
                is_invalid = re.search(r"module is invalid|^'[\w.]+' op ", reason)
                verdicts = [("invalid" if is_invalid else "refused", reason)]
        except subprocess.TimeoutExpired:
            verdicts = [("hang", "in the compiler")]
    if len(verdicts) == len(programs):
        return verdicts
    halves = programs[: len(programs) // 2], programs[len(programs) // 2 :]
    parts = [verdict for half in halves for verdict in judge(options, target, flags, half)]
    # A fault that only the company of others shows must not get lost.
    return verdicts + parts[1:] if all(outcome == "right" for outcome, _ in parts) else parts


def run_batch(options, batch):
    target, flags = make_target(batch, options.device)
    numbers = [n for n in range(batch * BATCH, (batch + 1) * BATCH) if n in options.numbers]
    programs = [make_program(number, target) for number in numbers]
    return list(zip(numbers, judge(options, target, flags, programs)))


def save_shrunk(options, number, outcome):
    target, flags = make_target(number // BATCH, options.device)
    program = shrink(
        make_program(number, target),
        functools.partial(make_program, number, target),
        lambda other: judge(options, target, flags, [other])[0][0] == outcome,
        options.shrink,
    )
    path = options.out / f"{number}.mlir"
    options.out.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".json").write_text(json.dumps(target))
    heading = [": ".join(judge(options, target, flags, [program])[0])]
    heading.append(f"Compile with --target={path.stem}.json {' '.join(flags)}")
    path.write_text(program.as_test(heading))
    print(f"{path}: {program.size[0]} lines", flush=True)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--first", type=int, default=0, help="the number of the first program (default 0)")
    add("--count", type=int, default=100, help="how many to try (default 100)")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--out", type=pathlib.Path, default=pathlib.Path("build/fuzzing"), help="for failures")
    add("--keep", type=int, default=3, help="how many failures to save (default 3)")
    add("--shrink", type=int, default=300, help="the most attempts for each (default 300)")
    add("--compiler", type=shlex.split, default=["tospirv-compile"], help="a command")
    options = parser.parse_args()
    if not (runner := shutil.which("tospirv-run")) or options.count < 1:
        parser.error("tospirv-run must be on the PATH, and the count positive")
    options.library = str(pathlib.Path(runner).parents[1] / "lib/libConvertToSPIRVRuntime.so")
    options.device = subprocess.check_output([runner, "--dump-target"], text=True)
    options.numbers = range(options.first, options.first + options.count)
    return options


def main():
    options = parse_options()
    # No kernel comes twice, and each runs once.
    os.environ.update(MESA_SHADER_CACHE_DISABLE="true")
    counts, failures = collections.Counter(), []
    batches = range(options.numbers[0] // BATCH, options.numbers[-1] // BATCH + 1)
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        for verdicts in pool.map(functools.partial(run_batch, options), batches):
            for number, (outcome, reason) in verdicts:
                counts[outcome] += 1
                if outcome != "right":
                    print(f"{outcome:8}{number}  {reason}", flush=True)
                    failures.append((outcome == "refused", number, outcome))
                if counts.total() % 1000 == 0:
                    print(f"{counts.total()} so far", flush=True)
    for _, number, outcome in sorted(failures)[: options.keep]:
        save_shrunk(options, number, outcome)
    print(", ".join(f"{counts[o]} {o}" for o in ("refused", "hang", "crash", "invalid", "wrong")))
    print(f"{counts['right']} right of {options.count}")
    is_good = counts["right"] + counts["refused"] == options.count
    return 0 if is_good and counts["refused"] * 100 < options.count else 1


if __name__ == "__main__":
    sys.exit(main())
