"""Runs the commands in the `sh` blocks of the manual, each page in a new folder.

A command must succeed, and print what a comment `# prints TEXT` on it says. Each line of a
`text` block that follows a `sh` block must occur, in order, in the output of that block.
"""

import argparse
import itertools
import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys
import tempfile

from pages import ROOT, code_blocks, every_page

# The tests themselves, and commands that download, take many minutes or change the system.
NOT_RUN = re.compile(
    r"(\w+=\S+ )*(scripts/|\.ci/|benchmarks/(run|pack|dynamic|calls)|\S*/lit |sudo |micromamba "
    r"|python3 -m venv|python3 \S+\.pyz|build/torch/|.*build-fuzz|.*fetch-radv|test/execution/gpu/)"
)
PROJECT_FILE = re.compile(r"(?<![\w/])(?:scripts|benchmarks|examples)/[\w./-]+")
ASSIGNMENT = re.compile(r"(export )?\w+=\S*$")
SOURCES = ("CMakeLists.txt", "benchmarks", "cmake", "examples", "include", "lib", "test", "tools")


class Failure(Exception):
    pass


def use_prebuilt(command):
    """Returns what stands for a build: links to the examples that the tests have built."""
    if match := re.match(r"cmake --install build .*--prefix (\S+)", command):
        return f"ln -sfn $PWD/build {match[1]}"
    if match := re.match(r"cmake -S \S+ -B (\S+)", command):
        return f"mkdir -p {match[1]} && ln -sf $PWD/build/bin/* $PWD/build/lib/*.so {match[1]}"
    return "true" if command.startswith(("cmake ", "cpack ")) else command


class Shell:
    def __init__(self, folder, builds):
        self.folder, self.builds = folder, builds
        # The first python3 on the path may lack numpy.
        self.assignments = [f'python3() {{ {shlex.quote(sys.executable)} "$@"; }}']

    def run(self, command):
        if NOT_RUN.match(command):
            for name in PROJECT_FILE.findall(command):
                if not (ROOT / name).exists():
                    raise Failure(f"there is no file {name}")
            return ""
        script = [*self.assignments, command if self.builds else use_prebuilt(command)]
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", "\n".join(script)],
            cwd=self.folder,
            env=os.environ | {"HOME": str(self.folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if done.returncode:
            raise Failure(f"status {done.returncode} from: {command}\n{done.stdout}")
        if ASSIGNMENT.match(command):
            self.assignments.append(command)
        expect(re.findall(r"# prints (.*)", command), done.stdout)
        return done.stdout


def expect(lines, output):
    rest = output
    for line in lines:
        _, found, rest = rest.partition(line)
        if not found:
            raise Failure(f"the output lacks: {line}\n{output}")


def run_page(page, shell):
    """Returns what went wrong, or nothing."""
    for block, following in itertools.pairwise([*code_blocks(page), None]):
        if block.language != "sh":
            continue
        try:
            commands = block.text.replace("\\\n", "").splitlines()
            output = "".join(shell.run(command) for command in commands if command)
            if following and following.language == "text":
                expect([line.strip() for line in following.text.splitlines()], output)
        except Failure as failure:
            return f"{block.place}: {failure}"
    return None


def make_checkout(folder, build):
    for name in SOURCES:
        (folder / name).symlink_to(ROOT / name)
    (folder / "build").symlink_to(build.resolve())
    # The names that stand for a reader's own program.
    for name in ("model.mlir", "program.mlir"):
        (folder / name).symlink_to(ROOT / "examples/dense_layer.mlir")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=pathlib.Path, nargs="*", help="by default, all")
    parser.add_argument("--builds", action="store_true", help="really run cmake and cpack")
    options = parser.parse_args()
    build = pathlib.Path(shutil.which("tospirv-run")).parents[1]
    faults = []
    for page in options.pages or every_page():
        with tempfile.TemporaryDirectory() as name:
            make_checkout(pathlib.Path(name), build)
            faults.append(run_page(page, Shell(name, options.builds)))
    return "\n".join(filter(None, faults)) or None


if __name__ == "__main__":
    sys.exit(main())
