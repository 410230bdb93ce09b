#!/usr/bin/python3
"""Compiles random programs for random targets, runs them, and compares with numpy.

A program depends only on its number and on --own-ops. One that fails is shrunk, and saved as a
test. The exit status is 1 after a wrong result, a false error, a crash or a hang, or if 1% are
refused or are too much for the driver's own compiler.
"""

import argparse
import collections
import concurrent.futures
import functools
import json
import os
import pathlib
import shlex
import shutil
import sys

from choices import shrink
from trials import BATCH, GOOD, UNRUN, Tools, judge, make_program, make_target


def run_batch(options, batch):
    target, flags = make_target(batch, options.tools.device, options.own_target)
    numbers = [n for n in range(batch * BATCH, (batch + 1) * BATCH) if n in options.numbers]
    programs = [options.make_program(number) for number in numbers]
    verdicts = judge(options.tools, target, flags, programs)
    return [
        (number, *verdict, sorted(trait.value for trait in program.traits), program.exact_share)
        for number, verdict, program in zip(numbers, verdicts, programs)
    ]


def save_shrunk(options, number, outcome):
    target, flags = make_target(number // BATCH, options.tools.device, options.own_target)

    def verdict(program):
        return judge(options.tools, target, flags, [program])[0]

    def fails_alike(other):
        """With a new trait, it might fail for another reason."""
        return other.traits <= original.traits and verdict(other)[0] == outcome

    original = options.make_program(number)
    # Each attempt that still fails would last until the timeout.
    attempts = 0 if outcome in ("hang", "stuck") else options.shrink
    program = shrink(
        original, functools.partial(options.make_program, number), fails_alike, attempts
    )
    path = options.out / f"{number}.mlir"
    options.out.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".json").write_text(json.dumps(target))
    heading = [": ".join(verdict(program))]
    heading.append(f"Compile with --target={path.stem}.json {' '.join(flags)}")
    path.write_text(program.as_test(heading))
    print(f"{path}: {program.size[0]} lines", flush=True)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--first", type=int, default=0, help="the number of the first program (default 0)")
    add("--count", type=int, default=100, help="how many to try (default 100)")
    add("--own-ops", action="store_true", help="make scans, sorts, scatters, attention and updates")
    add(
        "--own-target",
        type=float,
        default=0.25,
        metavar="SHARE",
        help="the share of programs for the device's own target (default 0.25)",
    )
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--out", type=pathlib.Path, default=pathlib.Path("build/fuzzing"), help="for failures")
    add("--keep", type=int, default=3, help="how many failures to save (default 3)")
    add("--shrink", type=int, default=300, help="the most attempts for each (default 300)")
    add("--timeout", type=float, default=120, help=f"seconds for {BATCH} programs (default 120)")
    add("--bin", type=pathlib.Path, help="the bin folder of a build (default: the one on PATH)")
    add("--compiler", type=shlex.split, help="a command to use in place of tospirv-compile")
    options = parser.parse_args()
    if not (runner := shutil.which("tospirv-run", path=options.bin)) or options.count < 1:
        parser.error("tospirv-run must be in --bin or on the PATH, and the count positive")
    options.tools = Tools.find(pathlib.Path(runner).parent, options.timeout, options.compiler)
    options.numbers = range(options.first, options.first + options.count)
    options.make_program = functools.partial(make_program, has_own_ops=options.own_ops)
    return options


def main():
    options = parse_options()
    counts, failures, exact = collections.Counter(), [], 0
    batches = range(options.numbers[0] // BATCH, options.numbers[-1] // BATCH + 1)
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        for verdicts in pool.map(functools.partial(run_batch, options), batches):
            for number, outcome, reason, traits, exact_share in verdicts:
                counts[outcome] += 1
                exact += exact_share
                if outcome not in GOOD:
                    print(f"{outcome:8}{number}  {reason}  [{', '.join(traits)}]", flush=True)
                    failures.append((outcome in UNRUN, number, outcome))
                if counts.total() % 1000 == 0:
                    print(f"{counts.total()} so far", flush=True)
    unrun = sum(counts[outcome] for outcome in UNRUN)
    are_few = unrun * 100 < options.count
    # Those that are tolerated are not shrunk: a huge array can then take all memory.
    for is_unrun, number, outcome in sorted(failures)[: options.keep]:
        if not (is_unrun and are_few):
            save_shrunk(options, number, outcome)
    right = sum(counts[outcome] for outcome in GOOD)
    print(f"{exact / options.count:.0%} of a program's output, on average, has no tolerance")
    print(f"{counts['stopped']} rightly ended with an error at a fault of their own")
    print(", ".join(f"{counts[o]} {o}" for o in (*UNRUN, "hang", "crash", "invalid", "wrong")))
    print(f"{right} right of {options.count}")
    return 0 if right + unrun == options.count and are_few else 1


if __name__ == "__main__":
    sys.exit(main())
