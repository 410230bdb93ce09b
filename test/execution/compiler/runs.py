"""Compiles programs and runs their functions on numpy arrays."""

import json
import pathlib
import shutil
import subprocess

import numpy as np


def plugin(name):
    """The flag that loads a plugin of the build."""
    build = pathlib.Path(shutil.which("tospirv-compile")).parents[1]
    return f"--load-dialect-plugin={build}/lib/{name}.so"


def dump_target():
    return json.loads(subprocess.check_output(["tospirv-run", "--dump-target"]))


def describe(name, limits=(), **fields):
    """Describes the device, with some limits and fields replaced, and returns the flag for that."""
    target = dump_target() | fields
    target["limits"].update(limits)
    pathlib.Path(name).write_text(json.dumps(target))
    return f"--target={name}"


def write_target(path, **limits):
    """Describes the device, with some of its limits replaced."""
    describe(path, limits)
    return path


def error_of(command, stdin=None):
    """Runs a command that must refuse its input, and returns what it says."""
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    assert done.returncode == 1, (command, done.returncode, done.stderr)
    return done.stderr


def input_flags(inputs):
    for n, array in enumerate(inputs):
        np.save(f"in{n}.npy", array)
    return [f"--input=in{n}.npy" for n in range(len(inputs))]


class Bundle:
    """The program `text`, compiled into the folder `name`."""

    def __init__(self, name, text, *flags):
        self.name = name
        command = ["tospirv-compile", "-", "-o", name, *flags]
        subprocess.run(command, input=text, text=True, check=True)
        manifest = json.loads(pathlib.Path(name, "manifest.json").read_text())
        # Fallbacks are copies of other kernels, and have a word after their number.
        self.kernels = [k for k in manifest["variants"][0]["kernels"] if k["name"][-1].isdigit()]

    def command(self, function, inputs):
        return ["tospirv-run", self.name, f"--function={function}", *input_flags(inputs)]

    def count_launches(self, function, inputs):
        command = [*self.command(function, inputs), "--benchmark=1"]
        return json.loads(subprocess.check_output(command).splitlines()[-1])["launches"]

    def check(self, function, inputs, wanted, tolerance=1e-5):
        """Compares the results of a call with `wanted`."""
        outputs = [f"--output=out{n}.npy" for n in range(len(wanted))]
        subprocess.run([*self.command(function, inputs), *outputs], check=True)
        for n, want in enumerate(wanted):
            got, where = np.load(f"out{n}.npy"), f"result {n} of {function} in {self.name}"
            assert got.shape == np.shape(want), (where, got.shape)
            if got.dtype.kind == "f":
                np.testing.assert_allclose(got, want, tolerance, err_msg=where)
            else:
                np.testing.assert_array_equal(got, want, err_msg=where)
