#!/usr/bin/python3
"""Runs MLIR programs with tospirv-run and compares with a CPU reference."""

import argparse
import collections
import concurrent.futures
import os
import pathlib
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import zlib

import numpy as np

import spec
import vulkan_env
from compare import difference
from references import make_reference
from spec import BrokenProgram

OUTCOMES = ["right", "refused", "timeout", "crash", "invalid", "wrong", "broken"]  # Best to worst.
CRASH_MARKS = re.compile(r"Stack dump:|LLVM ERROR|Assertion .* failed|AddressSanitizer")
LAYER_MESSAGE = re.compile(r"Validation (Error|Warning).*(\n.*)?")


def reject_trivial(program, inputs, references):
    """An all-zero or all-NaN reference would let a runner that does nothing pass."""
    if program.allow_trivial or any(array.size == 0 for array in inputs):
        return
    if not references:
        raise BrokenProgram("no outputs")
    for i, array in enumerate(references):
        if array.size and not np.any(np.isfinite(array) & (array != 0)):
            raise BrokenProgram(f"reference output {i} has no finite non-zero element")


def save(directory, prefix, arrays):
    directory.mkdir(parents=True, exist_ok=True)
    paths = [directory / f"{prefix}{i}.npy" for i in range(len(arrays))]
    for path, array in zip(paths, arrays):
        np.save(path, array)
    return paths


def execute(command, env, timeout):
    """Returns (exit status, output); the status is None after a timeout."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
        )
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        log.seek(0)
        return status, log.read()


def run_case(program, inputs, references, options):
    with tempfile.TemporaryDirectory() as name:
        work = pathlib.Path(name)
        outputs = [work / f"output{i}.npy" for i in range(len(references))]
        command = [
            options.runner,
            str(program.path),
            f"--function={program.function}",
            *options.runner_arg,
            *(f"--input={path}" for path in save(work, "input", inputs)),
            *(f"--output={path}" for path in outputs),
        ]
        env = vulkan_env.environment(validate=not options.no_validation)
        status, log = execute(command, env, options.timeout)
        if message := LAYER_MESSAGE.search(log):
            return "invalid", " ".join(message[0].split())[:600]
        if status is None:
            return "timeout", f"no result after {options.timeout:g} s"
        if status:
            lines = log.strip().splitlines() or ["no message"]
            message = next((line for line in lines if "error" in line.lower()), lines[0])
            crashed = status < 0 or 128 < status < 160 or CRASH_MARKS.search(log)
            return "crash" if crashed else "refused", f"exit {status}: {message[:300]}"
        for i, (path, want) in enumerate(zip(outputs, references)):
            try:
                problem = difference(np.load(path), want, program.tolerance)
            except (OSError, ValueError, EOFError) as error:
                problem = f"missing or unreadable ({type(error).__name__})"
            if problem:
                return "wrong", f"output {i}: {problem}"
    return "right", ""


def check_program(path, options):
    """Returns the worst outcome among the program's cases, with a reason."""
    program = spec.load(path)
    oracle = make_reference(program)
    verdicts = []
    for case in program.cases:
        inputs = spec.make_inputs(program, case, options.seed)
        references = oracle(inputs)
        reject_trivial(program, inputs, references)
        if options.write_inputs:
            directory = options.write_inputs / path.stem / case.name
            save(directory, "input", inputs)
            save(directory, "expected", references)
        elif options.oracle_only:
            for first, second in zip(references, oracle(inputs, heap_fill=0xB9)):
                if difference(first, second, spec.Tolerance(exact=True)):
                    raise BrokenProgram("an output depends on uninitialized memory")
        else:
            outcome, reason = run_case(program, inputs, references, options)
            prefix = f"case {case.name}: " if reason and len(program.cases) > 1 else ""
            verdicts.append((outcome, prefix + reason))
    return max(verdicts, key=lambda v: OUTCOMES.index(v[0]), default=("right", ""))


def parse_share(text):
    match = re.fullmatch(r"(\d+)/([1-9]\d*)", text)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not K/N")
    return int(match[1]), int(match[2])


def take_share(files, number, count):
    """By a hash of the name, so that a new program moves no other to another share."""
    return [file for file in files if zlib.crc32(file.stem.encode()) % count == number % count]


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="+", type=pathlib.Path, metavar="FILE_OR_DIR")
    add("--runner", default="tospirv-run", help="the program under test")
    add(
        "--runner-arg",
        action="append",
        default=[],
        metavar="X",
        help="an extra argument for the runner; may be repeated",
    )
    add("--only", default="", metavar="REGEX", help="keep the paths that match")
    add(
        "--share",
        type=parse_share,
        default=(0, 1),
        metavar="K/N",
        help="deal the programs of each folder into N shares, and keep number K modulo N",
    )
    add("-j", "--jobs", type=int, default=2, help="programs to run at a time (default 2)")
    add("--no-validation", action="store_true", help="run without the validation layer")
    add("--seed", type=int, default=0)
    add(
        "--min-share",
        type=float,
        default=1.0,
        metavar="F",
        help="exit 0 if at least this share of the programs is right (default 1)",
    )
    add("--timeout", type=float, default=120, help="seconds for each run (default 120)")
    add(
        "--write-inputs",
        type=pathlib.Path,
        metavar="DIR",
        help="save inputs and references as .npy; the runner is not used",
    )
    add(
        "--oracle-only",
        action="store_true",
        help="check the programs themselves; the runner is not used",
    )
    words = sys.argv[1:]
    # argparse would take the value in `--runner-arg --flag` for an option.
    while "--runner-arg" in words[:-1]:
        i = words.index("--runner-arg")
        words[i : i + 2] = [f"--runner-arg={words[i + 1]}"]
    options = parser.parse_args(words)

    options.files = []
    for path in options.paths:
        if not path.exists():
            parser.error(f"{path} does not exist")
        found = (
            take_share(sorted(path.rglob("*.mlir")), *options.share) if path.is_dir() else [path]
        )
        options.files += [file for file in found if re.search(options.only, str(file))]
    if not options.files:
        parser.error("no programs selected")
    if not (options.write_inputs or options.oracle_only or shutil.which(options.runner)):
        parser.error(f"cannot find the runner '{options.runner}'")
    return options


def judge(path, options):
    try:
        return check_program(path, options)
    except BrokenProgram as error:
        return "broken", " ".join(str(error).split())


def main():
    options = parse_options()
    counts = collections.Counter()
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        verdicts = pool.map(lambda path: judge(path, options), options.files)
        for path, (outcome, reason) in zip(options.files, verdicts):
            counts[outcome] += 1
            print(f"{outcome:8}{path}" + (f"  {reason}" if reason else ""), flush=True)
    print(", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES[1:]))
    if options.write_inputs or options.oracle_only:
        print("(CPU reference only: the runner was not used)")
    print(f"{counts['right']} right of {len(options.files)}")
    if counts["broken"]:
        return 2
    return 0 if counts["right"] / len(options.files) >= options.min_share else 1


if __name__ == "__main__":
    sys.exit(main())
