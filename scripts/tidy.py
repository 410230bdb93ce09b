"""Usage: tidy.py BUILD FILE...  Runs clang-tidy, many files to a process.

clang-tidy walks all of MLIR's headers in each run, precompiled or not, which takes
several times as long as a file of ours. So files with the same flags are included
into one. Files can clash there, say by a static function's name: a batch that fails
is split, and only what a file does on its own counts.
"""

import collections
import concurrent.futures
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys
import tempfile

CONFIG = pathlib.Path(__file__).resolve().parent.parent / ".clang-tidy"
# A larger batch saves little more, and is more likely to hold a clash.
BATCH_SIZE = 12

Flags = tuple[str, ...]


def read_flags(build: pathlib.Path) -> dict[str, Flags]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[entry["file"]] = tuple(words[1 : words.index("-o")])
    return flags


def clang_tidy(*arguments: str) -> str:
    """Returns the findings, or nothing if there are none."""
    command = ["clang-tidy-22", "--quiet", f"--config-file={CONFIG}", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if not done.returncode:
        return ""
    return f"{done.stdout}{done.stderr}clang-tidy ended with status {done.returncode}\n"


def check(build: pathlib.Path, flags: Flags, files: list[str]) -> str:
    if len(files) == 1:
        return clang_tidy("-p", str(build), *files)
    with tempfile.NamedTemporaryFile("w", suffix=pathlib.Path(files[0]).suffix) as batch:
        batch.writelines(f'#include "{file}"\n' for file in files)
        batch.flush()
        findings = clang_tidy(batch.name, "--", *flags)
    if not findings:
        return ""
    blamed = set(re.findall(r"^(.+?):\d+:\d+: error:", findings, re.M))
    parts = [[f for f in files if f in blamed], [f for f in files if f not in blamed]]
    if not all(parts):
        parts = [[file] for file in files]
    return "".join(check(build, flags, part) for part in parts)


def main() -> int:
    build = pathlib.Path(sys.argv[1])
    known = read_flags(build)
    groups = collections.defaultdict(list)
    for file in sorted(map(os.path.abspath, sys.argv[2:])):
        # A file outside the build stands alone; clang-tidy infers its flags.
        groups[known.get(file, (file,))].append(file)
    batches = [
        (flags, files[start : start + BATCH_SIZE])
        for flags, files in groups.items()
        for start in range(0, len(files), BATCH_SIZE)
    ]
    batches.sort(key=lambda batch: -len(batch[1]))
    failed = False
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(lambda batch: check(build, *batch), batches):
            print(findings, end="", flush=True)
            failed |= bool(findings)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
