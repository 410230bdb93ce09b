#!/usr/bin/python3
"""Checks that programs compile to kernels that can be fast on AMD's GPUs. It needs no GPU.

RADV compiles each kernel, and its figures and machine code are held to limits.py. A fault that is
in known_faults.txt passes. See docs/gpus.md.
"""

import argparse
import concurrent.futures
import os
import pathlib
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "harness"))

import kernels  # noqa: E402
import limits  # noqa: E402

KNOWN_FAULTS = HERE / "known_faults.txt"
# How many lanes' offsets show the pattern of an access.
SHOWN_LANES = 12


def parse_options():
    build = pathlib.Path(os.environ.get("TOSPIRV_BUILD_DIR", kernels.ROOT / "build"))
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add(
        "programs",
        nargs="*",
        type=pathlib.Path,
        default=[kernels.ROOT / "benchmarks/programs/gpu"],
        metavar="FILE_OR_DIR",
        help="default: benchmarks/programs/gpu",
    )
    add("--chip", action="append", choices=kernels.CHIPS, help="may be repeated (default: all)")
    add("--deal", type=int, metavar="N", help="give each program one chip; each N gives another")
    add("--bin", type=pathlib.Path, default=build / "bin", metavar="DIR", help="the tools' folder")
    add("--compile-arg", action="append", default=[], metavar="ARG", help="for tospirv-compile")
    add("--keep", type=pathlib.Path, metavar="DIR", help="keep bundles and machine code there")
    add("--table", action="store_true", help="print a Markdown table of the figures instead")
    add("-v", "--verbose", action="store_true", help="print the figures of each kernel")
    add("-j", "--jobs", type=int, default=1, help="programs to check at a time (default 1)")
    return parser.parse_args()


def read_known_faults():
    """Each is the names of a program, a chip, a kernel and a check."""
    lines = (line.partition("#")[0].split() for line in KNOWN_FAULTS.read_text().splitlines())
    return {
        (program, chip, kernel, check)
        for program, chips, kernel, check in filter(None, lines)
        for chip in chips.split(",")
    }


def format_counts(counts):
    return " ".join(f"{kind}={count}" for kind, count in counts.most_common())


def print_details(kernel):
    statistics = kernel.statistics
    print(f"  {kernel.name} {kernel.strategy}")
    print(
        f"    {kernel.workgroups} workgroups of {kernel.invocations}, "
        f"subgroups of {kernel.subgroup_size}, {statistics['VGPRs']} VGPRs, "
        f"{statistics['LDS size']} bytes of LDS, {statistics[limits.WAVES]} waves, "
        f"{kernel.barriers} barriers, {statistics['Instructions']} instructions"
    )
    for loop in kernel.code.loops:
        print(f"    loop: {format_counts(loop)}")
    for (binding, is_store), lines in kernel.arrays.items():
        text = (
            f"    {limits.name_access(binding, is_store)}: {lines.ratio:.2f} times the least lines"
        )
        if binding in kernel.source.strided:
            text += " (not contiguous)"
        elif (binding, is_store) not in limits.get_contiguous_arrays(kernel):
            text += " (minor)"
        if lines.ratio > limits.MAX_LINE_RATIO:
            offsets = (offset - lines.worst[0] for offset in lines.worst[:SHOWN_LANES])
            text += f"; lanes at bytes {' '.join(map(str, offsets))} ..."
        print(text)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def print_table_row(program, chip, measured):
    """Describes the kernel that moves the most bytes, but gives the worst ratio of any."""
    kernel = max(measured, key=lambda each: each.bytes_per_subgroup * each.subgroups)
    arrays = (limits.get_contiguous_arrays(each).values() for each in measured)
    if loads := limits.get_loads_per_wmma(kernel):
        loop = f"{loads:.1f} LDS loads for each WMMA"
    elif dots := kernel.code.find_loop("dot4"):
        loop = f"{dots['dot4'] / dots.total():.0%} dot products"
    else:
        loop = f"{limits.get_fma_share(kernel):.0%} FMA" if kernel.source.is_product else ""
    print_row(
        f"`{program}`",
        chip,
        len(measured),
        f"{kernel.workgroups} x {kernel.invocations}",
        *(kernel.statistics[name] for name in ["VGPRs", "LDS size", limits.WAVES]),
        kernel.barriers,
        f"{max((lines.ratio for each in arrays for lines in each), default=1):.2f}",
        loop,
    )


def report(path, chip, measured, known, options):
    """Prints the faults of one program on one chip. Returns whether they are the known ones."""
    if options.verbose:
        print(f"{path.stem} on {chip.name}")
        for kernel in measured:
            print_details(kernel)
    found = {
        (path.stem, chip.name, kernel.name, check): message
        for kernel, check, message in limits.find_faults(path.read_text(), measured, chip)
    }
    expected = {fault for fault in known if fault[:2] == (path.stem, chip.name)}
    for fault, message in found.items():
        print(f"{'known ' if fault in expected else 'FAILED'}  {' '.join(fault)}: {message}")
    for fault in sorted(expected - found.keys()):
        print(f"mended  {' '.join(fault)}: remove it from {KNOWN_FAULTS.name}")
    return found.keys() <= expected


def check(options, folder):
    driver, known = kernels.fetch_driver(), read_known_faults()
    chips = [kernels.CHIPS[name] for name in options.chip or kernels.CHIPS]
    compilers = [kernels.Compiler(options.bin, driver, chip, folder) for chip in chips]
    paths = [p for x in options.programs for p in (sorted(x.glob("*.mlir")) if x.is_dir() else [x])]
    cases = [
        (path, compiler)
        for i, path in enumerate(paths)
        for j, compiler in enumerate(compilers)
        if options.deal is None or (i + options.deal) % len(compilers) == j
    ]
    if options.table:
        headings = ["Program", "Chip", "Kernels", "Launch", "VGPRs", "LDS", "Waves", "Barriers"]
        headings += ["Lines", "Inner loop"]
        print_row(*headings)
        print_row(*["---"] * len(headings))

    passed = 0
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        futures = [pool.submit(c.measure, path, options.compile_arg) for path, c in cases]
        for (path, compiler), future in zip(cases, futures):
            try:
                if options.table:
                    print_table_row(path.stem, compiler.chip.name, future.result())
                passed += options.table or report(
                    path, compiler.chip, future.result(), known, options
                )
            except (kernels.ToolFailed, NotImplementedError, OSError, ValueError) as error:
                print(f"FAILED  {path.stem} {compiler.chip.name}: {error}")
    if not options.table:
        print(f"{passed} passed of {len(cases)}")
    return bool(cases) and passed == len(cases)


def main():
    options = parse_options()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return 0 if check(options, options.keep or pathlib.Path(scratch)) else 1
    except (kernels.ToolFailed, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    sys.exit(main())
