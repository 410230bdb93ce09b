"""Configures lit. Run it on the build folder: lit -v build/test[/Folder/file.mlir]"""

import os
import pathlib
import shlex
import sys

import lit.formats

source, build = pathlib.Path(config.source_dir), pathlib.Path(config.build_dir)
sys.path.insert(0, str(source / "test"))

import vulkan_env

config.name = "ConvertToSPIRV"
config.test_format = lit.formats.ShTest()
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")
config.suffixes = [".mlir", ".test"]
# All but the first have runners of their own; see scripts/test.
config.excludes = ["Inputs", "backends", "fuzzing", "opmatrix", "programs", "reports"]

config.environment = vulkan_env.environment()
config.environment["LLVM_BIN"] = config.llvm_bin
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_bin, config.environment["PATH"]]
)

python = shlex.quote(config.python)
config.substitutions += [
    ("%python", python),
    ("%plugin", shlex.quote(str(build / "lib/ConvertToSPIRVPlugin.so"))),
    ("%check_program", f"{python} {shlex.quote(str(source / 'test/programs/check.py'))}"),
    ("%source_dir", shlex.quote(str(source))),
    ("%build_dir", shlex.quote(str(build))),
]

# conda-forge's driver, layer and validator know newer extensions than Debian's.
if os.environ.get("TOSPIRV_VULKAN_PREFIX"):
    config.available_features.add("recent-vulkan")
    # Cooperative matrices also need the compiler to be linked to that validator.
    prefix = pathlib.Path(os.environ["TOSPIRV_VULKAN_PREFIX"]).resolve()
    if pathlib.Path(config.spirv_tools_dir).resolve().is_relative_to(prefix):
        config.available_features.add("matrices")

if "libclang_rt.asan" in os.environ.get("LD_PRELOAD", ""):
    config.available_features.add("asan")
