"""Options, devices, and how the compiler is called."""

import json
import os
import pathlib
import shutil
import signal
import subprocess
import sys
import unittest

import numpy as np

from bundles import WINDOWS, Bundle, TestCase, copy_tool, identity, npy, posix_only

# Stands in for tospirv-compile: logs what it was given, and copies a bundle.
COMPILER = """
import json, os, shutil, sys
source, _, output, *options = sys.argv[1:]
text = sys.stdin.read() if source == "-" else open(source).read()
if text == "killed":
    os.kill(os.getpid(), 9)
if text == "interrupted":
    os.kill(os.getppid(), 15)
    sys.exit()
if text.isspace():
    sys.exit()
if text == "bad":
    sys.exit("the compiler's message")
target = options[0].removeprefix("--target=")
json.dump([source, os.path.exists(target) and json.load(open(target)), options], open("log", "w"))
shutil.copytree("bundle", output)
"""


def write_compiler(directory):
    compiler = pathlib.Path(directory, "tospirv-compile")
    compiler.write_text(f"#!{sys.executable}{COMPILER}")
    compiler.chmod(0o755)
    if WINDOWS:
        shutil.copy(shutil.which("tospirv-compile.exe"), directory)


class CommandLine(TestCase):
    def test_options(self):
        self.assertRegex(self.lines("--version")[0], r"^tospirv-run \d+\.\d+")
        self.assertIn("--benchmark N", "".join(self.lines("--help")))
        self.refuses("give a bundle or an MLIR file")
        self.refuses("--nonsense; see --help", "--nonsense")
        self.refuses("--benchmark: Value 0 not in range", ".", "--benchmark=0")
        self.refuses("cannot read 'no.mlir': No such file", "no.mlir")
        pathlib.Path("a.mlir").touch()
        self.refuses("cannot write 'a.mlir': it is the program", "a.mlir", "--tune=a.mlir")
        self.refuses("--compile-arg is for a source file", ".", "--compile-arg=--x")
        self.refuses("--demote-f64 is for a source file", ".", "--demote-f64")
        self.refuses("--fast-math is for a source file", ".", "--fast-math")

    def test_devices(self):
        name = json.loads(self.tool("--dump-target").stdout)["name"]
        self.assertTrue(self.lines("--list-devices")[0].startswith(f"0: {name} ("))
        self.refuses(f"no device 99; the devices are 0: {name}", "--device=99", "--dump-target")
        without = os.environ | {"VK_DRIVER_FILES": "/nonexistent.json"}
        advice = (
            "from your GPU's maker" if WINDOWS else "apt install libvulkan1 mesa-vulkan-drivers"
        )
        self.refuses(advice, "--list-devices", env=without)

    @posix_only
    def test_a_portability_driver(self):
        """The loader hides such a driver from an instance that does not ask for it."""
        manifest = pathlib.Path(os.environ["VK_DRIVER_FILES"])
        driver = json.loads(manifest.read_text())
        if "/" in (library := driver["ICD"]["library_path"]):
            driver["ICD"]["library_path"] = str(manifest.parent / library)
        driver["file_format_version"] = "1.0.1"
        driver["ICD"]["is_portability_driver"] = True
        pathlib.Path("driver.json").write_text(json.dumps(driver))
        environment = os.environ | {"VK_DRIVER_FILES": os.path.abspath("driver.json")}
        self.assertEqual(self.lines(identity("i8"), "--input=1", env=environment), ["i8=1"])

    def test_compiler(self):
        for name in ("bin", "path", "tmp"):
            os.mkdir(name)
        path = os.path.abspath("path")
        options = {
            "executable": copy_tool("tospirv-run", "bin"),
            "env": os.environ | {"PATH": path, "TMPDIR": os.path.abspath("tmp")},
        }

        def run(*arguments, **more):
            self.assertEqual(self.lines("--input=i8=1", *arguments, **options, **more), ["i8=1"])
            return json.loads(pathlib.Path("log").read_text())

        Bundle(identity("i8")).write(pathlib.Path("bundle"))
        odd = "@a b;$(c)&%PATH%模型.mlir"
        pathlib.Path(odd).touch()
        write_compiler(".")
        self.refuses("cannot run tospirv-compile", odd, **options)

        write_compiler(path)
        device = json.loads(self.tool("--dump-target").stdout)
        self.assertEqual(run(odd)[:2], [f"./{odd}", device])

        shutil.rmtree(path)
        write_compiler("bin")
        given = run("-", "--target=t", "--compile-arg=--a=b c", "--compile-arg=-d", input="")
        self.assertEqual(given, ["-", False, ["--target=t", "--function=main", "--a=b c", "-d"]])
        texts = ['"', 'a" "b', "\\", '\\"', 'a\\\\" b\\\\', "\\a\\\\b", "\t^|*\n", "é😀"]
        given = run(odd, *(f"--compile-arg={text}" for text in texts))
        self.assertEqual(given[2][2:], texts)
        self.refuses("the compiler's message", "-", input="bad", **options)
        cause = "exception 0xc0000005" if WINDOWS else "signal 9"
        self.refuses(f"tospirv-compile was ended by {cause}", "-", input="killed", **options)
        if not WINDOWS:
            self.assertEqual(self.tool("-", input="interrupted", **options).returncode, -15)
        self.assertEqual(os.listdir("tmp"), [])

    def test_an_interruption(self):
        for name in ("bin", "tmp"):
            os.mkdir(name)
        Bundle(identity("?xi8")).write(pathlib.Path("bundle"))
        pathlib.Path("a.mlir").touch()
        write_compiler("bin")
        tool = copy_tool("tospirv-run", "bin")
        options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        options["env"] = os.environ | {"TMPDIR": os.path.abspath("tmp")}
        # Wine makes Ctrl-C of SIGINT, and keeps the last byte of STATUS_CONTROL_C_EXIT.
        number, status = (signal.SIGINT, 0x3A) if WINDOWS else (signal.SIGTERM, -signal.SIGTERM)
        # Input that never ends holds the compiler, or the tool where a driver that compiles would.
        for arguments, start in [
            (["-"], b" " * 2**20),
            (["a.mlir", "--input=/dev/stdin"], npy(np.zeros(2**20, "i1"))[:-1]),
        ]:
            with subprocess.Popen([tool, *arguments], **options) as process:
                # This is more than a pipe holds, so it returns only once there is a reader.
                process.stdin.write(start)
                process.stdin.flush()
                self.assertEqual(len(os.listdir("tmp")), 1)
                process.send_signal(number)
                self.assertEqual(process.wait(timeout=10), status)
                self.assertEqual(os.listdir("tmp"), [])
                self.assertEqual(process.communicate()[1], b"")


unittest.main()
