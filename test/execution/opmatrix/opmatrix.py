#!/usr/bin/env python3
"""Measures a conversion to SPIR-V on a matrix of ops, types and targets."""

import argparse
import collections
import json
import queue
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True


import cases_codegen  # noqa: E402,F401  (importing a cases module registers its kernels)
import cases_combined  # noqa: E402,F401
import cases_control  # noqa: E402,F401
import cases_elementwise  # noqa: E402,F401
import cases_long  # noqa: E402,F401
import cases_memory  # noqa: E402,F401
import cases_vector  # noqa: E402,F401
import cases_wide  # noqa: E402,F401
import op_coverage  # noqa: E402
import support  # noqa: E402
from kernel import KERNELS, TARGETS  # noqa: E402
from stages import HarnessError, Lane, Tools, must, run_on_cpu  # noqa: E402

OUTCOMES = ["right", "wrong-result", "invalid-spirv", "refused", "crash", "timeout", "not-run"]
ORACLE_BATCH = 48


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--opt", default="tospirv-opt", help="the converter; gets the MLIR on standard input")
    add(
        "--pass",
        dest="passes",
        default="--convert-to-spirv=convert-gpu-modules=true --finish-spirv",
        help="the converter's arguments",
    )
    add(
        "--target",
        action="append",
        choices=TARGETS,
        help="the cases of this target; may be repeated (default: full and minimal)",
    )
    add("--only", metavar="REGEX", help="cases whose name matches")
    add("--sample", type=int, metavar="N", help="a random subset of N cases")
    add("--seed", type=int, default=0, help="picks the sample and the input values")
    add("--support-table", action="store_true", help="print docs/support.md")
    add("--json", metavar="FILE", help="write every case's outcome")
    add("--list", action="store_true", help="print the case names")
    add("--dump", metavar="CASE", help="print one case's MLIR")
    add("--quiet", "-q", action="store_true", help="do not print each unexpected outcome")
    add(
        "--run-invalid",
        action="store_true",
        help="also run modules that fail validation; noted, but not scored",
    )
    add(
        "--deduced-version",
        action="store_true",
        help="keep the SPIR-V version that spirv-update-vce picks (see the README)",
    )
    add(
        "--self-check",
        action="store_true",
        help="no converter: verify the cases, the oracles and the op coverage",
    )
    add("--jobs", "-j", type=int, default=2)
    add("--timeout", type=float, default=30, help="seconds for one stage of one case")
    words = sys.argv[1:]
    if "--pass" in words[:-1]:  # its value starts with a dash, which argparse would reject
        at = words.index("--pass")
        words[at : at + 2] = ["--pass=" + words[at + 1]]
    return parser.parse_args(words)


def cpu_functions(tools, kernels, pool):
    every = [k for k in KERNELS.values() if k.cpu and k in kernels]
    batches = [every[n : n + ORACLE_BATCH] for n in range(0, len(every), ORACLE_BATCH)]
    functions = {}
    for found in pool.map(tools.compile_for_cpu, batches):
        functions.update(found)
    return functions


def self_check(tools, kernels, functions, seed):
    problems = op_coverage.problems(Path(tools.opt).resolve().parent.parent / "include")
    try:
        must(
            [tools.opt, "--split-input-file"],
            "// -----\n".join(k.device_text("full") for k in kernels),
        )
    except HarnessError as error:
        problems.append(f"a case is not valid MLIR: {error}")
    crossed = 0
    for k in sorted(kernels, key=lambda k: k.name):
        values, data = k.inputs(seed)
        try:
            after = run_on_cpu(functions[k.name], k, data) if k.cpu else k.modelled(values, data)
        except HarnessError as error:
            problems.append(str(error))
            continue
        if [len(d) for d in after] != [len(d) for d in data] or any(len(d) % 4 for d in data):
            problems.append(f"{k.name}: bad buffer size")
        elif not k.difference(values, data, after):
            problems.append(f"{k.name}: a kernel that does nothing would pass")
        elif k.cpu and k.model:
            crossed += 1
            difference = k.difference(values, after, k.modelled(values, data))
            if difference:
                problems.append(f"{k.name}: CPU and model disagree: {difference}")
    print(
        *problems,
        f"{len(kernels)} kernels, {crossed} with two oracles, {len(problems)} problems",
        sep="\n",
    )
    return 1 if problems else 0


def print_table(results):
    counts = collections.defaultdict(collections.Counter)
    for name, result in results.items():
        dialect, target = name.split(".")[0], name.split("/")[-1]
        for row in ((dialect, target), ("all", target), ("all", "all")):
            counts[row][result["outcome"]] += 1
    print(f"{'dialect':9}{'target':15}{'cases':>6}", *(f" {o}" for o in OUTCOMES))
    for row in sorted(counts, key=lambda r: (r[0] == "all", r[0], r[1] == "all", r[1])):
        print(
            f"{row[0]:9}{row[1]:15}{sum(counts[row].values()):6}",
            *(f"{counts[row][o]:{len(o) + 1}}" for o in OUTCOMES),
        )


def main():
    args = arguments()
    cases = {f"{k.name}/{t}": (k, t) for k in KERNELS.values() for t in TARGETS if t in k.targets}
    if args.support_table:
        print(support.table(cases), end="")
        return 0
    if args.dump:
        if args.dump not in cases:
            raise HarnessError(f"no case {args.dump}; --list prints the names")
        kernel, target = cases[args.dump]
        print(kernel.device_text(target), end="")
        return 0
    targets = args.target or ["full", "minimal"]
    names = sorted(n for n in cases if cases[n][1] in targets and re.search(args.only or "", n))
    if args.sample is not None:
        names = sorted(random.Random(args.seed).sample(names, max(0, min(args.sample, len(names)))))
    if not names:
        raise HarnessError("no case is selected")
    if args.list:
        print(*names, sep="\n")
        return 0

    started = time.monotonic()
    tools = Tools(args.opt, args.passes, args.timeout, args.deduced_version)
    kernels = {cases[n][0] for n in names}
    pool = ThreadPoolExecutor(args.jobs)
    functions = cpu_functions(tools, kernels, pool)
    if args.self_check:
        return self_check(tools, kernels, functions, args.seed)
    for name, function in functions.items():
        if isinstance(function, HarnessError):
            raise HarnessError(f"no CPU oracle for {name}: {function}")

    lanes = [Lane(tools, targets) for _ in range(args.jobs)]
    idle = queue.SimpleQueue()
    for lane in lanes:
        idle.put(lane)

    def judge(name):
        kernel, target = cases[name]

        def reference():
            values, data = kernel.inputs(args.seed)
            if kernel.cpu:
                return values, data, run_on_cpu(functions[kernel.name], kernel, data)
            return values, data, kernel.modelled(values, data)

        lane = idle.get()
        try:
            return lane.judge(
                kernel, target, None if name in support.NOT_RUN else reference, args.run_invalid
            )
        finally:
            idle.put(lane)

    results = {}
    try:
        for name, result in zip(names, pool.map(judge, names)):
            results[name] = result
            if not args.quiet and not support.is_expected(name, result):
                print(
                    f"{name}: " + " ".join(result.values()),
                    flush=True,
                )
    finally:
        pool.shutdown(cancel_futures=True)
        for lane in lanes:
            lane.close()

    right = sum(r["outcome"] == "right" for r in results.values())
    about = {
        "converter": f"{args.opt} {args.passes}",
        "mlir": tools.version,
        "validator": must([tools.val, "--version"]).split("\n")[0],
        "device": lanes[0].device,
        "seed": args.seed,
        "seconds": round(time.monotonic() - started),
    }
    if args.json:
        Path(args.json).write_text(
            json.dumps(about | {"right": right, "total": len(results), "cases": results}, indent=1)
            + "\n"
        )
    for key, value in about.items():
        print(f"{key}: {value}")
    print_table(results)
    expected = sum(support.is_expected(name, result) for name, result in results.items())
    print(f"{expected} as expected ({right} right) of {len(results)}")
    return 0 if expected == len(results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (HarnessError, re.error) as error:
        print(f"opmatrix: {error}", file=sys.stderr)
        sys.exit(2)
