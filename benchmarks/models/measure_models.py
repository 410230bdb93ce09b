"""Times whole models beside ncnn, ONNX Runtime and llama.cpp, on one Vulkan device.

Every result is checked. The exit status is 1 if any contender fails or is wrong.
"""

import argparse
import dataclasses
import functools
import json
import pathlib
import re
import subprocess
import sys
import tempfile

import model_report
import suite
import turns
from contenders import Failure, Finished, Result, execute
from report import OURS, Row
from worker import TIMEOUT_SECONDS, Job


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run --models", description=__doc__)
    add = parser.add_argument
    add("--models", action="store_true", help=argparse.SUPPRESS)
    add("--only", type=re.compile, default="", metavar="REGEX", help="keep the names that match")
    add("--rounds", type=int, default=5, help="interleaved rounds (default: 5)")
    add("--tune-peers", action="store_true", help="search their settings on lavapipe too")
    add("--bin", type=pathlib.Path, default=suite.BUILD / "bin", help="the folder of our tools")
    add("--json", type=pathlib.Path, metavar="FILE", help="also write every figure here")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    options.runtime = options.bin.resolve().parent / "lib/libConvertToSPIRVRuntime.so"
    for path in options.bin / "tospirv-run", options.runtime:
        if not path.exists():
            parser.error(f"{path} does not exist")
    options.benchmarks = [b for b in suite.BENCHMARKS if options.only.search(b.name)]
    if not options.benchmarks:
        parser.error(f"nothing is selected of {', '.join(b.name for b in suite.BENCHMARKS)}")
    return options


def describe_only_device(tools: pathlib.Path) -> str:
    """ONNX Runtime cannot be told which device to take, so there must be no other."""
    devices = execute(tools / "tospirv-run", "--list-devices").output
    if len(devices.splitlines()) != 1:
        raise Failure(f"set VK_DRIVER_FILES so that only one of these devices is left:\n{devices}")
    return execute(tools / "tospirv-run", "--dump-target").output


def make_models(benchmarks: list[suite.Benchmark]) -> None:
    """In another process, since a child's peak memory is never below its parent's."""
    names = dict.fromkeys(benchmark.folder for benchmark in benchmarks)
    script = pathlib.Path(__file__).with_name("make_models.py")
    if subprocess.run([sys.executable, script, *names], stdout=sys.stderr).returncode:
        raise Failure("the models could not be made")


@functools.cache
def compile_once(tools: pathlib.Path, source: pathlib.Path, work: pathlib.Path) -> Finished:
    arguments = source, "-o", work / source.parent.name, f"--target={work / 'target.json'}"
    return execute(tools / "tospirv-compile", *arguments, timeout=TIMEOUT_SECONDS)


def make_peer_job(entry: suite.Entry, folder: pathlib.Path, device: str, tune: bool) -> Job:
    """The suite's switches are for lavapipe. Elsewhere, a search starts from the defaults."""
    is_lavapipe = "llvmpipe" in device
    switches = frozenset(name for name, on in entry.switches.items() if on and is_lavapipe)
    library = suite.LLAMA_CPP_PREFIX / "lib/libllama.so"
    job = Job(
        entry.engine, folder / entry.model, entry.load_case(folder), device, switches, library
    )
    return turns.tune(job, entry.switches) if tune or not is_lavapipe else job


def measure(
    options: argparse.Namespace, benchmark: suite.Benchmark, device: str, work: pathlib.Path
) -> Row:
    folder = suite.MODELS / benchmark.folder
    try:
        compiled = compile_once(options.bin, folder / benchmark.entries[OURS].model, work)
    except Failure as failure:
        return Row(benchmark.name, True, 0, 0, {OURS: Result(str(failure))})
    jobs = {}
    for name, entry in benchmark.entries.items():
        if name in suite.PEERS:
            jobs[name] = make_peer_job(entry, folder, device, options.tune_peers)
        else:
            bundle, case = work / benchmark.folder, entry.load_case(folder)
            jobs[name] = Job(entry.engine, bundle, case, device, library=options.runtime)
    results = turns.race(jobs, options.rounds)
    results[OURS].compile_s = compiled.seconds
    results[OURS].compiler_peak_bytes = compiled.peak_bytes
    return Row(benchmark.name, True, 0, 0, results)


def main() -> int:
    options = parse_options()
    description = describe_only_device(options.bin)
    target = json.loads(description)
    make_models(options.benchmarks)
    print(f"Device: {target['name']}", flush=True)
    rows = []
    with tempfile.TemporaryDirectory() as name:
        work = pathlib.Path(name)
        (work / "target.json").write_text(description)
        for number, benchmark in enumerate(options.benchmarks, 1):
            print(f"[{number}/{len(options.benchmarks)}] {benchmark.name}", file=sys.stderr)
            rows.append(measure(options, benchmark, target["name"], work))
    model_report.print_report(rows)
    if options.json:
        figures = {"target": target, "workloads": [dataclasses.asdict(row) for row in rows]}
        options.json.write_text(json.dumps(figures, indent=2) + "\n")
    return int(any(result.failure for row in rows for result in row.results.values()))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as error:
        sys.exit(f"error: {error}")
