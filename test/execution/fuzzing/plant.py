#!/usr/bin/python3
"""Plants faults in the compiler's source, one at a time, and sees whether a generator finds them.

The source tree and the build are left as they are. The exit status is 1 if a fault is missed.
"""

import argparse
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[3]
FUZZ = pathlib.Path(__file__).resolve().with_name("fuzz.py")
NETWORKS = FUZZ.parents[1] / "networks/check_networks.py"
# How many programs, and how many networks, are tried before the first failure is looked for.
ROUND, NETWORKS_ROUND = 200, 20

# For each fault: the file, a text that occurs once in it, and what takes its place.
FAULTS_IN_CORE = {
    "i64 addition drops the carry": (
        "dialect-extensions/Arith/EmulateWide.cpp",
        " + (sum < low).resize(32)",
        "",
    ),
    "i64 comparison takes low words as signed": (
        "dialect-extensions/Arith/EmulateWide.cpp",
        "select(low < other.low,",
        "select(low.compare(CmpIPredicate::slt, other.low),",
    ),
    "a narrow integer is extended with zeros": (
        "dialect-extensions/Arith/EmulateNarrow.cpp",
        "isSigned && cast.isFromEmulated()",
        "false",
    ),
    "a remainder takes the divisor's sign": (
        "dialect-extensions/Arith/ArithToSPIRV.cpp",
        "x[0] - x[0].apply<spirv::SDivOp>(x[1]) * x[1]",
        "x[0].apply<spirv::SModOp>(x[1])",
    ),
    "a narrow store keeps the old bits": (
        "dialect-extensions/MemRef/Emulate.cpp",
        "place->getNeighbors() | units.front()",
        "units.front().like(-1)",
    ),
    "a split search loses the winner's place": (
        "lib/Compiler/Kernels/Searches.cpp",
        ": arith::SelectOp::create(builder, loc, wins, offered, kept",
        ": arith::SelectOp::create(builder, loc, wins, kept, kept",
    ),
    "a reduction takes a consumer of other rows": (
        "lib/Compiler/Models/RowConsumers.cpp",
        "sizes != rowSizes || reusesInputs(root)",
        "false",
    ),
    "the last tile runs past its loop": (
        "lib/Compiler/Emit/Skeletons/Distribution.cpp",
        "if (run == loop.tile)",
        "if (true)",
    ),
    "invocations past the edge store too": (
        "lib/Compiler/Emit/Skeletons/Distribution.cpp",
        "{{{}, {}, hasWork}}",
        "{{{}, {}, Value()}}",
    ),
    "a shared row loses its last elements": (
        "lib/Compiler/Emit/Skeletons/LoopNest.cpp",
        "int64_t last = *left % reducers",
        "int64_t last = 0",
    ),
    "a barrier is missing": (
        "lib/Compiler/Emit/Merger.cpp",
        "gpu::BarrierOp::create(builder, loc);\n\n  FinalMerge how",
        "FinalMerge how",
    ),
    "the second staging buffer is never read": (
        "lib/Compiler/Emit/Skeletons/Staging.cpp",
        "consume({slab * depth, depth, buffer,",
        "consume({slab * depth, depth, 0,",
    ),
}
# The same, for faults that need `fuzz.py --own-ops`.
FAULTS_IN_OWN_OPS = {
    "a team merges a scan's states in reverse": (
        "lib/Compiler/Emit/Skeletons/Scan.cpp",
        "sum = merge(sum, element.states[row]);",
        "sum = merge(element.states[row], sum);",
    ),
    "a split scan takes its totals forwards": (
        "lib/Compiler/Kernels/SplitScans.cpp",
        "op.getReverse(),\n      /*carries=*/ValueRange()",
        "false,\n      /*carries=*/ValueRange()",
    ),
    "a sort is not stable": (
        "lib/Compiler/Emit/Skeletons/Ordering.cpp",
        "precedes(higher, lower, isBelow(higher.back(), lower.back()))",
        "precedes(higher, lower)",
    ),
    "the first update of an element wins": (
        "lib/Compiler/Kernels/ScatterMethods.cpp",
        "setAtomic(arith::AtomicRMWKind::maxs)",
        "setAtomic(arith::AtomicRMWKind::mins)",
    ),
    "attention does not rescale its sums": (
        "lib/Compiler/Emit/Skeletons/Attention.cpp",
        "sum = sum * decay;",
        "",
    ),
    "a softmax whose sum starts at 1 is attention": (
        "lib/Compiler/Input/Attention/Match.cpp",
        "!isFloat(sum->initial, 0)",
        "false",
    ),
    "a tensor keeps a memref that is written": (
        "lib/Compiler/Kernels/ElideCopies.cpp",
        "!mayTouch(after, last, memref, /*onlyWrites=*/true)",
        "true",
    ),
}
# The same, for faults that need `check_networks.py --constants`.
FAULTS_IN_WEIGHTS = {
    "a word of a panel repeats one weight": (
        "lib/Compiler/Kernels/Panels.cpp",
        "source[packed] = source[packed] + 1;",
        "",
    ),
    "a block load gives all lanes the last element": (
        "lib/Compiler/Emit/BlockLoads.cpp",
        "isOwn, element, own)",
        "isOwn, element, element)",
    ),
}
FAULTS = FAULTS_IN_CORE | FAULTS_IN_OWN_OPS | FAULTS_IN_WEIGHTS


def plant(fault):
    file, right, wrong = FAULTS[fault]
    source = (ROOT / file).read_text()
    if source.count(right) != 1:
        sys.exit(f"error: {file} does not have '{right}' exactly once")
    return source.replace(right, wrong)


def build_compiler(build, fault, scratch):
    """The linker takes an object that it is given over the one in a library."""
    original = str(ROOT / FAULTS[fault][0])
    source, compiler = scratch / "Faulty.cpp", scratch / "tospirv-compile"
    source.write_text(plant(fault))
    entries = json.loads((build / "compile_commands.json").read_text())
    command = shlex.split(next(e["command"] for e in entries if e["file"] == original))
    command[command.index(original)] = source
    command[command.index("-o") + 1] = scratch / "Faulty.o"
    subprocess.run(
        [*command, "-w", "-iquote", pathlib.Path(original).parent], cwd=build, check=True
    )
    target = f"bin/{compiler.name}"
    link = subprocess.check_output(["ninja", "-t", "commands", "-s", target], cwd=build, text=True)
    before, after = link.split(f"-o {target}")
    command = before + shlex.join(map(str, [scratch / "Faulty.o", "-o", compiler])) + after
    subprocess.run(command, shell=True, cwd=build, check=True)
    return compiler


def find_failure(fault, compiler, count):
    """Returns the first failure, as the generator prints it."""
    command = [FUZZ, "--keep=0", f"--compiler={shlex.quote(str(compiler))}"]
    command += ["--own-ops"] * (fault in FAULTS_IN_OWN_OPS)
    pattern, step = r"^(wrong|invalid|crash|hang) +\d+", ROUND
    if fault in FAULTS_IN_WEIGHTS:
        command = [NETWORKS, "--constants", f"--out={compiler.parent}"]
        pattern, step = r"^\d+: .* are wrong", NETWORKS_ROUND
    path = f"{compiler.parent}{os.pathsep}{os.environ['PATH']}"
    for first in range(0, count * step // ROUND, step):
        done = subprocess.run(
            [sys.executable, *command, f"--first={first}", f"--count={step}"],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PATH": path},
        )
        if failure := re.search(pattern, done.stdout, re.M):
            return failure[0]
        if " right of " not in done.stdout:
            sys.exit(f"error: {command[0].name} did not finish")
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--build", type=pathlib.Path, default=ROOT / "build", help="a folder built with Ninja")
    add(
        "--count",
        type=int,
        default=2000,
        help="programs for each fault (default 2000), or a tenth as many networks",
    )
    add("--only", default="", metavar="REGEX", help="keep the faults that match")
    add("--list", action="store_true", help="only check that each fault fits the source")
    options = parser.parse_args()
    faults = [fault for fault in FAULTS if re.search(options.only, fault) and plant(fault)]
    if options.list:
        print(*faults, sep="\n")
        return 0
    found = 0
    for fault in faults:
        with tempfile.TemporaryDirectory() as scratch:
            compiler = build_compiler(options.build, fault, pathlib.Path(scratch))
            failure = find_failure(fault, compiler, options.count)
        found += failure is not None
        print(f"{fault:48}{failure or 'missed'}", flush=True)
    print(f"{found} found of {len(faults)}")
    return 0 if faults and found == len(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
