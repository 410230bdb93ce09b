"""Configures lit. Run it on the build folder: lit -v build/test/lit[/Folder/file.mlir]"""

import json
import os
import pathlib
import shlex
import subprocess
import sys

import lit.formats

source, build = pathlib.Path(config.source_dir), pathlib.Path(config.build_dir)
harness = source / "test/harness"
sys.path.insert(0, str(harness))

import vulkan_env

config.name = "ConvertToSPIRV"
config.test_format = lit.formats.ShTest()
config.test_source_root = str(source / "test/lit")
config.test_exec_root = str(build / "test/lit")
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]

config.environment = vulkan_env.environment()
config.environment["LLVM_BIN"] = config.llvm_bin
config.environment["TOSPIRV_BUILD_DIR"] = str(build)
config.environment["PYTHONPATH"] = str(harness)
config.environment["PATH"] = os.pathsep.join(
    [
        str(build / "bin"),
        config.llvm_bin,
        os.path.dirname(config.filecheck),
        config.environment["PATH"],
    ]
)
# scripts/test-windows puts the programs for Windows in place of the build's.
if wine_tools := os.environ.get("TOSPIRV_WINE_TOOLS"):
    vulkan_env.prepend(config.environment, "PATH", pathlib.Path(wine_tools))
    config.available_features.add("wine")
    config.substitutions.append(("%wine_tools", shlex.quote(wine_tools)))

python = shlex.quote(config.python)
check_strategies = f"{python} {shlex.quote(str(harness / 'check_strategies.py'))}"
check_products = f"{python} {shlex.quote(str(harness / 'check_products.py'))}"
# These kernels are large, and take several times as long to compile with the layer's bounds checks.
if "validate" not in lit_config.params:
    check_strategies = f"env -u VK_INSTANCE_LAYERS {check_strategies}"
    check_products = f"env -u VK_INSTANCE_LAYERS {check_products}"
llvm_lib = pathlib.Path(config.llvm_bin).parent / "lib"
runner_libraries = [
    path
    for kind in ("", "c_")
    for path in sorted(llvm_lib.glob(f"libmlir_{kind}runner_utils.so*"))[:1]
]
config.substitutions += [
    ("%python", python),
    ("%plugin", shlex.quote(str(build / "lib/ConvertToSPIRVPlugin.so"))),
    ("%check_program", f"{python} {shlex.quote(str(harness / 'check.py'))}"),
    ("%check_products", check_products),
    ("%check_strategies", check_strategies),
    ("%runner_libraries", shlex.quote(",".join(map(str, runner_libraries)))),
    ("%source_dir", shlex.quote(str(source))),
    ("%build_dir", shlex.quote(str(build))),
]

# conda-forge's driver, layer and validator know newer extensions than Debian's.
if os.environ.get("TOSPIRV_VULKAN_PREFIX"):
    config.available_features.add("recent-vulkan")

# The header of the SPIRV-Tools that is linked shows whether that knows cooperative matrices.
headers = (
    folder / "include/spirv-tools/libspirv.h"
    for folder in pathlib.Path(config.spirv_tools_dir).resolve().parents
)
if "COOPERATIVE_MATRIX" not in next(filter(pathlib.Path.exists, headers)).read_text():
    config.available_features.add("old-validator")
elif "recent-vulkan" in config.available_features:
    config.available_features.add("matrices")


def has_loop_limit():
    """Without the runtime or a device, the tests that need neither can still run."""
    command = [build / "bin/tospirv-run", "--dump-target"]
    try:
        target = subprocess.check_output(command, env=vulkan_env.environment(validate=False))
    except (OSError, subprocess.CalledProcessError):
        return False
    return json.loads(target)["quirks"]["max_loop_iterations"] != 0


if has_loop_limit():
    config.available_features.add("loop-limit")

if "libclang_rt.asan" in os.environ.get("LD_PRELOAD", ""):
    config.available_features.add("asan")
