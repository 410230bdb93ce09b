#!/usr/bin/python3
"""Like tospirv-run, for the back ends that write source. For test/harness/check.py --runner."""

import argparse
import json
import pathlib
import subprocess
import sys
import tempfile

import numpy as np

import engine
import glslang
import metal
import opengl

# For each way to run: the target.
TARGETS = {
    "glsl": {"backend": "glsl"},
    # Debian's lavapipe cuts loops short.
    "hlsl": {"backend": "hlsl", "quirks": {"max_loop_iterations": 65535}},
    "metal": {"backend": "metal"},
    "opengl": {"backend": "glsl"},
}
# The ways that do not go through tospirv-run: how each loads a kernel.
KERNELS = {"metal": metal.Kernel, "opengl": opengl.Kernel}


def run_in_engine(bundle, options):
    manifest = json.loads((bundle / "manifest.json").read_text())
    call = engine.Engine(bundle, manifest, KERNELS[options.on]).call
    try:
        outputs = list(call(options.function, map(np.load, options.input)))
    except engine.CallFailed as error:
        sys.exit(f"error: {error}")
    for path, array in zip(options.output, outputs, strict=True):
        np.save(path, array)
    return 0


def run_on_vulkan(bundle, options):
    glslang.compile_bundle(bundle)
    command = ["tospirv-run", bundle, f"--function={options.function}"]
    command += [f"--input={value}" for value in options.input]
    command += [f"--output={path}" for path in options.output]
    return subprocess.run(command).returncode


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--on", choices=TARGETS, required=True)
    parser.add_argument("--target", help="a target in place of the back end's preset")
    parser.add_argument("--function", default="main")
    parser.add_argument("--input", action="append", default=[])
    parser.add_argument("--output", action="append", default=[])
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        target, bundle = pathlib.Path(scratch, "target.json"), pathlib.Path(scratch, "bundle")
        target.write_text(json.dumps(TARGETS[options.on]))
        command = ["tospirv-compile", options.program, "-o", bundle]
        if status := subprocess.run([*command, f"--target={options.target or target}"]).returncode:
            return status
        run = run_in_engine if options.on in KERNELS else run_on_vulkan
        try:
            return run(bundle, options)
        except RuntimeError as error:
            sys.exit("error: " + " ".join(str(error).split()))


if __name__ == "__main__":
    sys.exit(main())
