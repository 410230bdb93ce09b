#!/usr/bin/python3
"""Applies random transform-dialect schedules with stock MLIR, runs them, and compares with numpy.

A schedule depends only on its number and on --matrices. It is right if it gives numpy's result
through tospirv-run, and through outlining and the two passes alone. The exit status is 1 unless
all are. The tools are those on the PATH. See docs/testing.md.
"""

import argparse
import collections
import concurrent.futures
import functools
import itertools
import os
import pathlib
import shutil
import sys
import tempfile

sys.path.append(str(pathlib.Path(__file__).resolve().parents[2] / "harness"))

import vkrun
from paths import Failure, Trial
from schedules import make_schedule

# Consecutive numbers share a Vulkan device for the path through the passes.
BATCH = 10
# More draws than this for one number mean that the generator is broken.
MOST_DRAWS = 5


def draw(options, number, folder):
    """Returns a schedule that stock MLIR can apply, and how many before it could not be.

    For a few, stock MLIR crashes, or makes IR that is invalid, racy or beyond host.py.
    None of our code has run by then.
    """
    for attempt in itertools.count():
        trial = Trial(make_schedule(number, attempt, options.matrices), folder, options.timeout)
        try:
            trial.apply()
            return trial, attempt
        except Failure as failure:
            if attempt == MOST_DRAWS:
                sys.exit(f"error: stock MLIR cannot apply schedule {number}: {failure.reason}")
            if options.verbose:
                print(f"{number}: drawn again, since with stock MLIR: {failure.reason}")


def judge(options, number, runner):
    with tempfile.TemporaryDirectory() as scratch:
        trial, redraws = draw(options, number, folder := pathlib.Path(scratch))
        paths = {
            "compiler": functools.partial(trial.through_compiler, "launch"),
            "passes": functools.partial(trial.through_passes, runner),
        }
        if (folder / "early.mlir").exists():
            paths["early"] = functools.partial(trial.through_compiler, "early")
        failures = []
        for name in filter(options.paths.__contains__, paths):
            try:
                paths[name]()
            except Failure as failure:
                failures.append(f"{failure.outcome:8}{number}, {name}: {failure.reason}")
        if failures or options.keep:
            shutil.copytree(folder, options.out / str(number), dirs_exist_ok=True)
    return failures, trial.schedule.traits, redraws


def judge_batch(options, numbers):
    flags = ["--no-robustness", "--timeout", str(options.timeout)]
    flags += ["--matrices"] * options.matrices
    with vkrun.Runner(*flags) as runner:
        return [judge(options, number, runner) for number in numbers]


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("numbers", type=int, nargs="*", help="the schedules to try, in place of a range")
    add("--first", type=int, default=0, help="the number of the first schedule (default 0)")
    add("--count", type=int, default=100, help="how many to try (default 100)")
    add(
        "--matrices", action="store_true", help="the device and the build have cooperative matrices"
    )
    paths = ["compiler", "early", "passes"]
    add("--path", dest="paths", action="append", choices=paths, help="take only this path")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--timeout", type=float, default=120, help="seconds for each tool (default 120)")
    add("--out", type=pathlib.Path, default="build/schedules", help="for the files of failures")
    add("--keep", action="store_true", help="keep the files of those that are right too")
    add("--verbose", action="store_true", help="count the schedules that use each technique")
    options = parser.parse_args()
    if not shutil.which("tospirv-run") or options.count < 1:
        parser.error("tospirv-run must be on the PATH, and the count positive")
    options.numbers = options.numbers or range(options.first, options.first + options.count)
    options.paths = options.paths or paths
    return options


def main():
    options = parse_options()
    # No kernel comes twice, and each runs once, so nearly all the time is the driver's compiler's.
    os.environ.update(MESA_SHADER_CACHE_DISABLE="true", GALLIVM_PERF="nopt")
    vkrun.build()
    numbers, traits, right, redrawn = options.numbers, collections.Counter(), 0, 0
    size = min(BATCH, -(-len(numbers) // options.jobs))
    batches = [numbers[n : n + size] for n in range(0, len(numbers), size)]
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        verdicts = pool.map(functools.partial(judge_batch, options), batches)
        for failures, used, redraws in itertools.chain.from_iterable(verdicts):
            for line in failures:
                print(line, flush=True)
            right += not failures
            redrawn += redraws
            traits.update(used)
    if options.verbose:
        print("".join(f"{count:5} {trait}\n" for trait, count in sorted(traits.items())), end="")
    if right < len(numbers):
        print(f"the files of those that failed are in {options.out}")
    print(f"{redrawn} drawn again, for what stock MLIR made of them")
    print(f"{right} right of {len(numbers)}")
    return int(right < len(numbers))


if __name__ == "__main__":
    sys.exit(main())
