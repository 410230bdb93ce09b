"""Options, devices, and how the compiler is called."""

import json
import os
import pathlib
import shutil
import subprocess
import sys
import unittest

from bundles import Bundle, TestCase, identity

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
if text == "bad":
    sys.exit("the compiler's message")
target = options[0].removeprefix("--target=")
json.dump([source, os.path.exists(target) and json.load(open(target)), options], open("log", "w"))
shutil.copytree("bundle", output)
"""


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
        self.refuses("apt install libvulkan1 mesa-vulkan-drivers", "--list-devices", env=without)

    def test_compiler(self):
        for name in ("bin", "path", "tmp"):
            os.mkdir(name)
        path = os.path.abspath("path")
        options = {
            "executable": shutil.copy(shutil.which("tospirv-run"), "bin"),
            "env": os.environ | {"PATH": path, "TMPDIR": os.path.abspath("tmp")},
        }

        def run(*arguments, **more):
            self.assertEqual(self.lines("--input=i8=1", *arguments, **options, **more), ["i8=1"])
            return json.loads(pathlib.Path("log").read_text())

        Bundle(identity("i8")).write(pathlib.Path("bundle"))
        odd = "@a b;$(c).mlir"
        pathlib.Path(odd).touch()
        self.refuses("cannot run tospirv-compile", odd, **options)

        compiler = pathlib.Path(path, "tospirv-compile")
        compiler.write_text(f"#!{sys.executable}{COMPILER}")
        compiler.chmod(0o755)
        device = json.loads(self.tool("--dump-target").stdout)
        self.assertEqual(run(odd)[:2], [f"./{odd}", device])

        compiler.rename("bin/tospirv-compile")
        given = run("-", "--target=t", "--compile-arg=--a=b c", "--compile-arg=-d", input="")
        self.assertEqual(given, ["-", False, ["--target=t", "--function=main", "--a=b c", "-d"]])
        self.refuses("the compiler's message", "-", input="bad", **options)
        self.refuses("tospirv-compile was ended by signal 9", "-", input="killed", **options)
        self.assertEqual(self.tool("-", input="interrupted", **options).returncode, -15)
        self.assertEqual(os.listdir("tmp"), [])

    def test_an_interruption_while_loading(self):
        # A pipe that stays empty holds the tool where a driver that compiles would.
        for name in ("bin", "tmp"):
            os.mkdir(name)
        os.mkfifo("input.npy")
        Bundle(identity("i8")).write(pathlib.Path("bundle"))
        compiler = pathlib.Path("bin/tospirv-compile")
        compiler.write_text(f"#!{sys.executable}{COMPILER}")
        compiler.chmod(0o755)
        command = [
            shutil.copy(shutil.which("tospirv-run"), "bin"),
            "/dev/null",
            "--input=input.npy",
        ]
        environment = os.environ | {"TMPDIR": os.path.abspath("tmp")}
        with (
            subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as process,
            open("input.npy", "wb"),
        ):
            self.assertEqual(len(os.listdir("tmp")), 1)
            process.terminate()
            self.assertEqual((process.wait(timeout=10), process.stderr.read()), (-15, b""))
        self.assertEqual(os.listdir("tmp"), [])


unittest.main()
