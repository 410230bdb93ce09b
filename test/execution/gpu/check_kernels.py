#!/usr/bin/python3
"""Checks that programs compile to kernels that can be fast on AMD's GPUs. It needs no GPU.

RADV compiles each kernel, and its figures and machine code are held to limits.py. The faults must
be just those in known_faults.txt. See docs/gpus.md.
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
import known_faults  # noqa: E402
import limits  # noqa: E402
import reports  # noqa: E402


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
    add("--update-known-faults", action="store_true", help="accept the faults that are found")
    add("-v", "--verbose", action="store_true", help="print the figures of each kernel")
    add("-j", "--jobs", type=int, default=1, help="programs to check at a time (default 1)")
    return parser.parse_args()


def measure_all(options, folder):
    """Yields each program and chip, with its kernels or else the exception that says why not."""
    driver = kernels.fetch_driver()
    chips = [kernels.CHIPS[name] for name in options.chip or kernels.CHIPS]
    compilers = [kernels.Compiler(options.bin, driver, chip, folder) for chip in chips]
    paths = [p for x in options.programs for p in (sorted(x.glob("*.mlir")) if x.is_dir() else [x])]
    cases = [
        (path, compiler)
        for i, path in enumerate(paths)
        for j, compiler in enumerate(compilers)
        if options.deal is None or (i + options.deal) % len(compilers) == j
    ]
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        futures = [pool.submit(c.measure, path, options.compile_arg) for path, c in cases]
        for (path, compiler), future in zip(cases, futures):
            yield path, compiler.chip, future.exception() or future.result()


def print_table(results):
    reports.print_table_heading()
    for path, chip, measured in results:
        if isinstance(measured, Exception):
            raise measured
        reports.print_table_row(path.stem, chip.name, measured)
    return True


def check(results, options):
    """Prints the faults, and returns whether they are just the known ones."""
    known = known_faults.read()
    passed = total = 0
    for path, chip, measured in results:
        total += 1
        if isinstance(measured, Exception):
            print(f"FAILED  {path.stem} {chip.name}: {measured!r}")
            continue
        if options.verbose:
            print(f"{path.stem} on {chip.name}")
            for kernel in measured:
                reports.print_details(kernel)
        found = {
            (path.stem, chip.name, kernel.name, name): message
            for kernel, name, message in limits.find_faults(path.read_text(), measured, chip)
        }
        expected = {fault for fault in known if fault[:2] == (path.stem, chip.name)}
        for fault, message in found.items():
            print(f"{'known ' if fault in expected else 'FAILED'}  {' '.join(fault)}: {message}")
        for fault in sorted(expected - found.keys()):
            print(f"MENDED  {' '.join(fault)}: run this with --update-known-faults")
        passed += options.update_known_faults or found.keys() == expected
        known = (known - expected) | found.keys()
    if options.update_known_faults:
        known_faults.write(known)
    print(f"{passed} as expected of {total}")
    return 0 < passed == total


def main():
    options = parse_options()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            results = measure_all(options, options.keep or pathlib.Path(scratch))
            return 0 if (print_table(results) if options.table else check(results, options)) else 1
    except (kernels.ToolFailed, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    sys.exit(main())
