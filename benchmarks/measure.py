"""Times programs and exported models beside IREE or another build, on one Vulkan device.

Every result is checked. The exit status is 1 if one of ours is missing or wrong.
For whole models beside ncnn, ONNX Runtime and llama.cpp, see --models --help.
"""

import argparse
import dataclasses
import json
import pathlib
import re
import sys
import tempfile

import report
import spec
import workloads
from contenders import IREE_RUN, Contender, Failure, Iree, Ours, Setup, execute
from handwritten import BASELINES

ROOT = pathlib.Path(__file__).resolve().parent.parent

# A contender's turn in a round lasts about this long, within the bounds on calls.
TURN_MS = 400
MIN_CALLS, MAX_CALLS = 3, 200


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__)
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        type=pathlib.Path,
        default=[ROOT / "benchmarks/programs/core"],
        metavar="PATH",
        help="a program, a model's folder, or a folder of those (default: the suite)",
    )
    add("--only", type=re.compile, default="", metavar="REGEX", help="keep the names that match")
    add("--rounds", type=int, default=3, help="interleaved rounds (default: 3)")
    add("--generic", action="store_true", help="also time our generic strategy")
    add("--baselines", action="store_true", help="also time the hand-written kernels")
    add("--no-iree", action="store_true", help="leave IREE out")
    add(
        "--against",
        type=pathlib.Path,
        metavar="FOLDER",
        help="time the tools in this folder, such as the last release's, in place of IREE",
    )
    add("--iree-target", help="IREE's name for the device, such as ampere; needed for a GPU")
    add("--device", type=int, help="a number from tospirv-run --list-devices")
    add("--bin", type=pathlib.Path, default=ROOT / "build/bin", help="the folder of our tools")
    add("--json", type=pathlib.Path, metavar="FILE", help="also write every figure here")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    options.no_iree |= options.against is not None
    runners = (folder / "tospirv-run" for folder in (options.bin, options.against) if folder)
    for path in [*options.paths, *runners]:
        if not path.exists():
            parser.error(f"{path} does not exist")
    found = (found for path in options.paths for found in workloads.find(path))
    options.paths = [path for path in found if options.only.search(path.stem)]
    if not options.paths:
        parser.error("nothing is selected")
    return options


def find_iree_device(name: str) -> str:
    """IREE numbers devices in its own way, so find ours by name."""
    listing = execute(IREE_RUN, "--dump_devices=vulkan").output
    devices = re.findall(r"^# --device=(\S+)\n#\s+(.*)$", listing, re.M)
    matches = [str(device) for device, title in devices if title.startswith(name)]
    if len(matches) != 1:
        raise Failure(f"IREE has {len(matches)} devices named '{name}'; set VK_DRIVER_FILES")
    return matches[0]


def find_tools(folder: pathlib.Path, device: int | None, target_file: pathlib.Path) -> Setup:
    runner = [str(folder / "tospirv-run")]
    if device is not None:
        runner.append(f"--device={device}")
    target_file.write_text(execute(*runner, "--dump-target").output)
    return Setup(folder / "tospirv-compile", runner, target_file)


def make_setup(options: argparse.Namespace, work: pathlib.Path) -> Setup:
    setup = find_tools(options.bin, options.device, work / "target.json")
    name = json.loads(setup.target_file.read_text())["name"]
    print(f"Device: {name}", flush=True)
    if options.against:
        setup.other = find_tools(options.against, options.device, work / "other-target.json")
    if not options.no_iree:
        if not options.iree_target and "llvmpipe" not in name:
            raise Failure("give --iree-target: IREE's default target is a slow one")
        setup.iree_target = options.iree_target or "llvmpipe"
        setup.iree_device = find_iree_device(name)
    return setup


def best_iree(setup: Setup, workload: workloads.Workload, work: pathlib.Path) -> Iree:
    """The fastest variant that is right, compiled; if none is, one that failed."""
    variants = [Iree(setup, workload, work, *flags) for flags in Iree.COMPILE_VARIANTS]
    distinct: list[Iree] = []
    for variant in variants:
        with variant.result.recording_failure():
            variant.compile()
            if all(variant.module.read_bytes() != v.module.read_bytes() for v in distinct):
                variant.check()
                distinct.append(variant)
    times: dict[Iree, float] = {}
    for variant in distinct * 2 if len(distinct) > 1 else []:
        with variant.result.recording_failure():
            ms = variant.median_ms(MIN_CALLS)
            times[variant] = min(ms, times.get(variant, ms))
    return min(times, key=times.__getitem__, default=(distinct or variants)[0])


def measure(
    options: argparse.Namespace, setup: Setup, workload: workloads.Workload, work: pathlib.Path
) -> report.Row:
    field: dict[str, Contender] = {report.OURS: Ours(setup, workload, work)}
    if not options.no_iree:
        field[report.IREE] = best_iree(setup, workload, work)
    if setup.other:
        field[report.OTHER] = Ours(setup.other, workload, work)
    if options.generic:
        field["generic"] = Ours(setup, workload, work, "--generic-strategy")
    if options.baselines and workload.baseline:
        field["hand-written"] = BASELINES[workload.baseline](setup, workload, work)

    for round_ in range(options.rounds):
        for contender in field.values():
            result = contender.result
            if result.failure:
                continue
            with result.recording_failure():
                # A model takes too long to compile in every round.
                if result.compile_s is None or not workload.is_model:
                    contender.compile()
                if round_ == 0:
                    contender.check(cold=True)
                    result.run_ms = contender.median_ms(1)
                calls = round(TURN_MS / (result.run_ms or TURN_MS))
                result.rounds_ms.append(contender.median_ms(min(max(calls, MIN_CALLS), MAX_CALLS)))
                result.run_ms = min(result.rounds_ms)

    results = {name: contender.result for name, contender in field.items()}
    return report.Row(
        workload.name, workload.is_model, workload.flops, workload.bytes_moved, results
    )


def main() -> int:
    options = parse_options()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        setup = make_setup(options, pathlib.Path(folder))
        target = json.loads(setup.target_file.read_text())
        for number, path in enumerate(options.paths, 1):
            print(f"[{number}/{len(options.paths)}] {path.stem}", file=sys.stderr, flush=True)
            with tempfile.TemporaryDirectory(dir=folder) as name:
                work = pathlib.Path(name)
                rows.append(measure(options, setup, workloads.load(path, work), work))
    report.print_report(rows)
    if options.json:
        figures = {"target": target, "workloads": [dataclasses.asdict(row) for row in rows]}
        options.json.write_text(json.dumps(figures, indent=2) + "\n")
    theirs = report.IREE, report.OTHER
    ours = (result for row in rows for name, result in row.results.items() if name not in theirs)
    return int(any(result.failure for result in ours))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, spec.BrokenProgram) as error:
        sys.exit(f"error: {error}")
