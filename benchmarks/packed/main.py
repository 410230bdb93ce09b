"""Checks and times ConvertToSPIRV on this machine's Vulkan device, beside PyTorch if it is there.

The most valuable work comes first, and the report is saved after each program. The exit status is
1 if a program fails or none is run. See docs/gpu-package.md.
"""

from __future__ import annotations

import argparse
import concurrent.futures
import json
import os
import pathlib
import platform
import re
import signal
import sys
import tarfile
import tempfile
import time
import traceback
import zipfile

from packed import drivers, jobs, processes, summary
from packed.arrays import Json
from packed.processes import Clock, Failure, OutOfTime
from packed.session import HOME, PyTorch, Session

JOBS = {"goals": jobs.measure, "suites": jobs.check, "benchmarks": jobs.measure, "tune": jobs.tune}
# More would only wait for each other on the GPU, and a few programs take a gigabyte each.
MOST_JOBS = 8


def positive(text: str) -> int:
    if not text.isdigit() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add, path = parser.add_argument, pathlib.Path
    add("--out", type=path, default=path(), metavar="DIR", help="for report.md and report.json")
    add("--budget", type=positive, default=540, metavar="S", help="seconds in all (default: 540)")
    add("--timeout", type=positive, default=60, metavar="S", help="for a process (default: 60)")
    add("--stages", nargs="+", choices=list(JOBS), default=list(JOBS), help="(default: all)")
    add("--only", type=pattern, default="", metavar="REGEX", help="keep the names that match")
    add("--resume", action="store_true", help="keep the results in --out, and run the others")
    add("--rounds", type=positive, default=2, metavar="N", help="of each benchmark (default: 2)")
    cores = min(len(os.sched_getaffinity(0)), MOST_JOBS)
    add("--jobs", type=positive, default=cores, metavar="N", help="programs of a suite at a time")
    add("--device", type=int, default=0, metavar="N", help="as tospirv-run numbers it")
    add("--target", metavar="PRESET|FILE", help="to compile for, in place of the device")
    add("--compile-arg", action="append", default=[], metavar="ARG", help="for tospirv-compile")
    add("--no-torch", action="store_true", help="leave PyTorch out")
    add("--bin", type=path, metavar="DIR", help="use the tools there, and not the package's")
    add("--unpack", type=path, metavar="DIR", help="only put the tools and the programs there")
    return parser.parse_args()


def unpack_tools(package: zipfile.ZipFile, folder: pathlib.Path) -> None:
    if "tools.tar.xz" not in package.namelist():
        raise Failure("refused", "this package has no tools; give --bin")
    with package.open("tools.tar.xz") as file, tarfile.open(fileobj=file, mode="r|xz") as tools:
        if hasattr(tarfile, "data_filter"):
            tools.extraction_filter = tarfile.data_filter
        tools.extractall(folder)


def open_session(
    options: argparse.Namespace, work: pathlib.Path, clock: Clock, report: Json
) -> Session:
    with zipfile.ZipFile(HOME) as package:
        if not options.bin:
            unpack_tools(package, work)
        copy_kernel = package.read("copy.spv")
    tools = (options.bin or work / "bin").absolute()
    runner, target_file = str(tools / "tospirv-run"), work / "device.json"
    env = drivers.find_driver(
        runner, work / "loader", work / "lent", clock, report["driver_search"]
    )
    # A tool that is killed cannot remove its own scratch files.
    env["TMPDIR"] = str(work)
    session = Session(
        clock,
        env,
        [str(tools / "tospirv-compile"), f"--target={options.target or target_file}"]
        + options.compile_arg,
        [runner, f"--device={options.device}"],
        copy_kernel,
        options.rounds,
    )
    target_file.write_text(session.run("--dump-target"), encoding="utf-8")
    target = report["target"] = json.loads(target_file.read_bytes())
    session.is_cpu = target["device_kind"] == "cpu"
    about = report["about"]
    about["Device"] = f"{target['name']}, a {target['device_kind'].upper()}"
    about["Compiled for"] = " ".join([options.target or "the device", *options.compile_arg])
    about["PyTorch"] = "not used"
    if not options.no_torch and options.stages != ["suites"]:
        try:
            session.torch = PyTorch(clock, work / "torch.log", target)
            about["PyTorch"] = session.torch.title
        except Failure as failure:
            about["PyTorch"] = f"not used: {failure}"
    return session


def list_stages(plan: Json, options: argparse.Namespace) -> dict[str, list[Json]]:
    programs = [program for program in plan["programs"] if options.only.search(program["name"])]
    benchmarks = {program["name"]: program for program in programs if "bytes" in program}
    goals = [benchmarks.pop(name) for name in summary.GOALS if name in benchmarks]
    stages = {
        "goals": goals,
        "suites": [program for program in programs if "bytes" not in program],
        "benchmarks": list(benchmarks.values()),
        "tune": [*goals, *benchmarks.values()],
    }
    return {name: stage for name, stage in stages.items() if stage and name in options.stages}


def run_job(session: Session, stage: str, program: Json, work: pathlib.Path, end: float) -> Json:
    """Starts the job, unless it is past `end`."""
    result: Json = {"outcome": summary.NOT_REACHED}
    start = time.monotonic()
    if start >= min(end, session.clock.end):
        return result
    try:
        with tempfile.TemporaryDirectory(dir=work) as folder:
            JOBS[stage](session, program, pathlib.Path(folder), result)
        is_checked = result.get("reference") != summary.NO_REFERENCE
        result["outcome"] = "right" if is_checked else "unchecked"
    except OutOfTime:
        pass
    except Failure as failure:
        result.update(outcome=failure.outcome, reason=str(failure))
    except Exception:
        # Such as a full disk, or an output that is no .npy file. Other programs may still run.
        result.update(outcome="broken", reason=traceback.format_exc(limit=-1))
    result["seconds"] = round(time.monotonic() - start, 1)
    return result


def run_stages(
    session: Session,
    stages: dict[str, list[Json]],
    options: argparse.Namespace,
    work: pathlib.Path,
    report: Json,
) -> None:
    # So that a slow stage cannot starve the later ones, each first gets half of the time that is
    # left. Then they are finished in order. Tuning has what remains.
    turns = [(stage, 0.5) for stage in stages if stage != "tune"]
    for stage, share in turns + [(stage, 1.0) for stage in stages]:
        results = report["stages"][stage]
        todo = [p for p in stages[stage] if results[p["name"]]["outcome"] == summary.NOT_REACHED]
        end = time.monotonic() + share * session.clock.left()
        with concurrent.futures.ThreadPoolExecutor(
            options.jobs if stage == "suites" else 1
        ) as pool:
            names = {pool.submit(run_job, session, stage, p, work, end): p["name"] for p in todo}
            for future in concurrent.futures.as_completed(names):
                result = future.result()
                if "seconds" in result:
                    results[names[future]] = result
                    summary.save(report, options.out)
                    print(f"{result['outcome']:12}{stage:11}{names[future]}", flush=True)


def start_report(plan: Json, stages: dict[str, list[Json]], options: argparse.Namespace) -> Json:
    about = {"Package": plan["version"], "Machine": platform.platform()}
    about["Python"] = platform.python_version()
    report: Json = {"about": about, "driver_search": [], "stages": {}}
    earlier = options.out / "report.json"
    if options.resume and earlier.exists():
        report["stages"] = json.loads(earlier.read_bytes())["stages"]
    for stage, programs in stages.items():
        results = report["stages"].setdefault(stage, {})
        for program in programs:
            results.setdefault(program["name"], {"outcome": summary.NOT_REACHED})
    return report


def unpack(plan: Json, folder: pathlib.Path) -> None:
    with zipfile.ZipFile(HOME) as package:
        unpack_tools(package, folder)
    (folder / "programs").mkdir(exist_ok=True)
    for program in plan["programs"]:
        (folder / f"programs/{program['name']}.mlir").write_text(program["text"], encoding="utf-8")


def run(options: argparse.Namespace) -> bool:
    clock = Clock(options.timeout, time.monotonic() + options.budget)

    def interrupt(*_: object) -> None:
        clock.end = 0
        for process in list(processes.running):
            processes.stop(process)

    with zipfile.ZipFile(HOME) as package:
        plan = json.loads(package.read("plan.json"))
    if options.unpack:
        unpack(plan, options.unpack)
        return True
    stages = list_stages(plan, options)
    if not stages:
        raise Failure("refused", "no program is selected")
    report = start_report(plan, stages, options)
    options.out.mkdir(parents=True, exist_ok=True)
    summary.save(report, options.out)
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, interrupt)
    with tempfile.TemporaryDirectory(prefix="tospirv-") as work:
        try:
            session = open_session(options, pathlib.Path(work), clock, report)
            print(f"Device: {report['about']['Device']}", flush=True)
            run_stages(session, stages, options, pathlib.Path(work), report)
        except (Failure, OutOfTime) as failure:
            report["about"]["Error"] = str(failure) or "the time ran out before the first program"
        finally:
            interrupt()
    summary.save(report, options.out)
    results = [result for stage in report["stages"].values() for result in stage.values()]
    print(f"\n{summary.format_report(report)}\n{summary.count_outcomes(results)}")
    outcomes = {result["outcome"] for result in results} - {summary.NOT_REACHED, "unchecked"}
    return outcomes == {"right"} and "Error" not in report["about"]


def main() -> None:
    try:
        sys.exit(0 if run(parse_options()) else 1)
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
