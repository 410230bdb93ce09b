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

ROOT = pathlib.Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
# A larger batch saves little more, and is more likely to hold a clash.
BATCH_SIZE = 12

Flags = tuple[str, ...]


def read_flags(build: pathlib.Path) -> dict[str, Flags]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[entry["file"]] = tuple(words[1 : words.index("-o")])
    return flags


def flags_outside_build(file: str) -> Flags:
    """A file that is built apart, as a user's would be, sees only public headers."""
    llvm = subprocess.check_output(["llvm-config-22", "--includedir"], text=True).strip()
    standard = "-std=c11" if file.endswith(".c") else "-std=c++20"
    return standard, f"-I{ROOT / 'include'}", "-isystem", llvm


def clang_tidy(*arguments: str) -> str:
    """Returns the findings, or nothing if there are none."""
    # Compiler warnings are the build's to report.
    command = ["clang-tidy-22", "--quiet", f"--config-file={CONFIG}", "--extra-arg=-w", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    if not done.returncode:
        return ""
    return f"{done.stdout}{done.stderr}clang-tidy ended with status {done.returncode}\n"


def check(flags: Flags, files: list[str]) -> str:
    if len(files) == 1:
        return clang_tidy(*files, "--", *flags)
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
    return "".join(check(flags, part) for part in parts)


def main() -> int:
    known = read_flags(pathlib.Path(sys.argv[1]))
    groups = collections.defaultdict(list)
    for file in sorted(map(os.path.abspath, sys.argv[2:])):
        groups[known.get(file) or flags_outside_build(file)].append(file)
    batches = [
        (flags, files[start : start + BATCH_SIZE])
        for flags, files in groups.items()
        for start in range(0, len(files), BATCH_SIZE)
    ]
    batches.sort(key=lambda batch: -len(batch[1]))
    failed = False
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for findings in pool.map(lambda batch: check(*batch), batches):
            print(findings, end="", flush=True)
            failed |= bool(findings)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
