#!/usr/bin/python3
"""Runs tests that are Python scripts: the given files, and each test_*.py in the given folders.

A script passes if it exits with 0. It starts in an empty folder, in the Vulkan environment of the
tests, and can import the modules of this folder. The tools must be on PATH.
"""

import argparse
import concurrent.futures
import pathlib
import subprocess
import sys
import tempfile

import vulkan_env

HARNESS = pathlib.Path(__file__).resolve().parent


def run(script, validate):
    env = vulkan_env.environment(validate) | {"PYTHONPATH": str(HARNESS)}
    with tempfile.TemporaryDirectory() as scratch:
        return subprocess.run(
            [sys.executable, script.resolve()],
            cwd=scratch,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="*", type=pathlib.Path, metavar="FILE_OR_DIR")
    add("-j", "--jobs", type=int, default=2, help="scripts to run at a time (default 2)")
    add(
        "--unvalidated",
        action="append",
        default=[],
        type=pathlib.Path,
        metavar="FILE_OR_DIR",
        help="also run these, without the validation layer; may be repeated",
    )
    options = parser.parse_args()
    if not options.paths + options.unvalidated:
        parser.error("name a file or a folder")

    scripts = {}  # Whether each runs under the layer.
    for path in options.paths + options.unvalidated:
        found = [path] if path.is_file() else sorted(path.glob("test_*.py"))
        if not found:
            parser.error(f"there is no test in {path}")
        scripts |= dict.fromkeys(found, path in options.paths)

    passed = 0
    with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
        for script, done in zip(scripts, pool.map(run, scripts, scripts.values())):
            if done.returncode:
                print(f"failed  {script}  exit {done.returncode}\n{done.stdout}", flush=True)
            else:
                print(f"passed  {script}", flush=True)
                passed += 1
    print(f"{passed} passed of {len(scripts)}")
    return 0 if passed == len(scripts) else 1


if __name__ == "__main__":
    sys.exit(main())
